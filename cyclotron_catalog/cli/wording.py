"""Wording the parameters that a message names as the flags that set them."""

from cyclotron_catalog.errors import reworded

_IRREGULAR = {"time_limit_s": "time-limit", "lock_timeout_s": "lock-timeout"}
_REPEATABLE = (
    "tags",
    "notices",
    "configs",
    "corpus_ids",
    "label_columns",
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
