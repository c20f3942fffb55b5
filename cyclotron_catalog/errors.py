"""Every failure that a user can cause or mend. A message says what, where, and what to do.

A message names no flag. It names a parameter as Python does, between backticks: `window_size=`,
`force=True`, or within a command, `upgrade first corpus=FILE`. Each shell words those its own way.
What stands between quotes, as `repr` puts it, is the user's text, and no shell touches it.
"""

import re
import warnings
from collections.abc import Callable, Iterable

_USERS_TEXT_OR_CODE = r"""(?x)
    (?<!\w) (?: '(?:\\.|[^'\\\n])*' | "(?:\\.|[^"\\\n])*" ) (?!\w)
    | (?<![\w/]) (?P<code> `[^`\n]+` )
"""
_QUOTED_OR_PARAMETER = r"""'[^']*'|"[^"]*"|(?<=[` ])(?P<name>[a-z_]+)=(?P<true>True\b)?"""


class CatalogError(Exception):
    """The base of all expected failures. The command line exits with `exit_code`."""

    exit_code = 1


class InputError(CatalogError):
    """A file, flag or query is malformed, or past a limit."""


class NotFoundError(CatalogError):
    """The catalog, or something named in it, does not exist."""


class RefusedError(CatalogError):
    """The request is well formed, but a rule of the catalog forbids it. Nothing was changed."""


class BusyError(CatalogError):
    """Another process holds what the request needs."""


class StorageError(CatalogError):
    """The disk or the index failed. No recording is left half written."""


class CatalogWarning(UserWarning):
    """Something worth knowing that did not stop the request."""


def issue_warning(message: str) -> None:
    """Warn as Python does, where the caller gave no way of their own."""
    warnings.warn(message, CatalogWarning, stacklevel=2)


def bullets(heading: str, items: Iterable[object]) -> str:
    """A heading with a list under it."""
    return "\n  - ".join([f"{heading}:", *map(str, items)])


def suggestion(word: str, choices: Iterable[str], otherwise: str = "") -> str:
    """The end of a message about an unknown `word`: the nearest choices, or else `otherwise`."""
    from difflib import get_close_matches

    choices = list(choices)
    near = get_close_matches(word.lower(), choices)
    if not near:
        near = [choice for choice in choices if word.lower() in choice][:3]
    if near:
        return f"; did you mean {' or '.join(near)}?"
    return f"; {otherwise}" if otherwise else ""


def split_at_code(message: str) -> list[str]:
    """The message in pieces. Every second one is our own code, with its backticks."""
    pieces = []
    start = 0
    for match in re.finditer(_USERS_TEXT_OR_CODE, message):
        if match["code"]:
            pieces += [message[start : match.start()], match["code"]]
            start = match.end()
    return [*pieces, message[start:]]


def reworded(message: str, word: Callable[[str], str]) -> str:
    """The message with each parameter that it names replaced by a shell's own `word` for it."""

    def parameter(match: re.Match[str]) -> str:
        if not match["name"]:
            return match[0]
        has_value = not match["true"] and match.string[match.end()] not in " `"
        return word(match["name"]) + (" " if has_value else "")

    pieces = split_at_code(message)
    pieces[1::2] = [re.sub(_QUOTED_OR_PARAMETER, parameter, code) for code in pieces[1::2]]
    return "".join(pieces)
