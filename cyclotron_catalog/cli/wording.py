"""Wording the parameters that a message names as the flags that set them."""

from typing import Any, TypeVar

from cyclotron_catalog.errors import reworded

Result = TypeVar("Result")

_SENTENCES = ("headline", "advice", "notes", "forced", "untested")
"""The fields of a result that hold our own sentences, and not the user's text."""
_SENTENCE_HOLDERS = {*_SENTENCES, "contrast"}
"""A record with none of these fields has no sentence in it, at any depth."""
_IRREGULAR = {"time_limit_s": "time-limit", "lock_timeout_s": "lock-timeout"}
_REPEATABLE = (
    "tags",
    "notices",
    "configs",
    "corpus_ids",
    "keep_columns",
    "probability_columns",
)


def flag(parameter: str) -> str:
    """The flag of a parameter. A repeatable flag is singular where its parameter is plural."""
    if parameter == "labels" or parameter.endswith(_REPEATABLE):
        parameter = parameter.removesuffix("s")
    return "--" + _IRREGULAR.get(parameter, parameter.replace("_", "-"))


def worded(message: str) -> str:
    """The message as a user of the command line should read it."""
    return reworded(message, flag) if "`" in message else message


def worded_result(result: Result) -> Result:
    """The result with its own sentences worded for the command line."""
    changed: Result = _worded_value(result, is_sentence=False)
    return changed


def _worded_value(value: Any, is_sentence: bool) -> Any:
    if isinstance(value, str):
        return worded(value) if is_sentence else value
    if isinstance(value, list):
        return [_worded_value(item, is_sentence) for item in value]
    if _SENTENCE_HOLDERS.isdisjoint(getattr(value, "_fields", ())):
        return value
    fields = value._asdict().items()
    return value._make(_worded_value(item, name in _SENTENCES) for name, item in fields)
