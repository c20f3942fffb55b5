"""What holds for the options of every command.

A command's options are a TypedDict, so that a type checker sees each keyword. An option that is not
given is absent from it. Its default is None, False, 0 or empty, unless its docstring names another.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from cyclotron_catalog.errors import suggestion


def option_names(declared: Any) -> list[str]:
    """The names in a TypedDict of options, with those that it inherits."""
    return list(declared.__annotations__)


def require_declared(given: Mapping[str, object], declared: Any) -> None:
    """Refuse a misspelt or missing keyword, as Python does where a function lists its own."""
    known = option_names(declared)
    for name in given:
        if name not in known:
            hint = suggestion(name, known, f"the options are {', '.join(known)}")
            raise TypeError(f"unexpected keyword argument {name!r}{hint}")
    for name in known:
        if name in declared.__required_keys__ and name not in given:
            raise TypeError(f"missing the required keyword argument {name!r}")


def really_given(options: Mapping[str, object], declared: Any) -> dict[str, Any]:
    """Those of the options that `declared` names, less any that is not set."""
    return {name: options[name] for name in option_names(declared) if is_set(options.get(name))}


def is_set(value: object) -> bool:
    """Whether a value is more than None, False or no items, which stand for an untyped flag."""
    if isinstance(value, tuple | list):
        return bool(value)
    return value is not None and value is not False


def as_items(value: str | Iterable[str]) -> list[str]:
    """The items of an option that takes several. A lone string is one item, and not its letters."""
    return [value] if isinstance(value, str) else list(value)
