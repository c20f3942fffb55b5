"""The apostrophe that keeps a spreadsheet from running a CSV cell as a formula, and its inverse."""

import re

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+@-])")
_SIGNED_NUMBER = re.compile(r"'*[+-][0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")


def guarded(text: str) -> str:
    """The text, behind an apostrophe if it could be a formula. Labels such as -1 and +1 cannot.

    A text that only looks guarded gets one more apostrophe, so that `unguarded` gives it back.
    """
    return f"'{text}" if _needs_guard(text) else text


def unguarded(cell: str) -> str:
    """The text that `guarded` was given. Any other cell is left as it is."""
    return cell[1:] if cell.startswith("'") and _needs_guard(cell) else cell


def _needs_guard(text: str) -> bool:
    return _FORMULA.match(text) is not None and _SIGNED_NUMBER.fullmatch(text) is None
