"""What may not leave the catalog: the `source` block, local paths and private deployment names."""

import re
from collections.abc import Mapping
from typing import Any

from cyclotron_catalog.domain.names import Document

FOUNDRY_MODEL = "microsoft-decision-1"
_HIDDEN_PATH = "[local path]"

# Inside a sentence only the usual roots count as local: /blog/post may be a link on the site.
_ROOTS = "home|Users|root|tmp|private|var|mnt|media|Volumes|srv|opt|scratch|work|workspace|workspaces|usr|etc"
_LOCAL_PATH = re.compile(
    rf"""\A/[^/\s]+/\S+\Z
    | (?<![\w/.~-]) (?: file:// | ~/ | [A-Za-z]:[\\/] | \\\\[\w.-]+\\ | /(?:{_ROOTS})/ )
      [^\s"'<>]* [\w/\\]""",
    re.VERBOSE,
)


def public_model(provider: str | None, model: str | None) -> str | None:
    """A Foundry model goes by the name of its private deployment, which is never recorded."""
    return FOUNDRY_MODEL if provider == "foundry" else model


def secrets(document: Document) -> dict[str, str]:
    """The private strings of one recording, each with what stands in for it."""
    found = {}
    for path in (document.get("source") or {}).values():
        if isinstance(path, str) and re.match(r"/.+/.|[A-Za-z]:[\\/].", path):
            found[path] = _HIDDEN_PATH
    setup = document.get("setup") or {}
    if setup.get("decision_provider") == "foundry":
        for name in (
            setup.get("decision_model"),
            (setup.get("decision_model_detail") or {}).get("name"),
        ):
            found |= deployment_secret(name)
    return found


def deployment_secret(name: object) -> dict[str, str]:
    private = isinstance(name, str) and name.lower() not in FOUNDRY_MODEL
    return {str(name): FOUNDRY_MODEL} if private else {}


def redact(value: Any, private: Mapping[str, str]) -> Any:
    """A copy of JSON-like data without local paths, and with each `private` string replaced where it stands whole."""
    if isinstance(value, str):
        for secret, stand_in in private.items():
            value = stand_in.join(_split(value, secret))
        return _LOCAL_PATH.sub(_HIDDEN_PATH, value)
    if isinstance(value, dict):
        return {redact(key, {}): redact(item, private) for key, item in value.items()}
    if isinstance(value, list):
        return [redact(item, private) for item in value]
    return value


def mentions(text: str, private: Mapping[str, str]) -> bool:
    return any(len(_split(text, secret)) > 1 for secret in private)


def _split(text: str, secret: str) -> list[str]:
    return re.split(rf"(?<!\w){re.escape(secret)}(?!\w)", text) if secret in text else [text]


def public(document: Document) -> Document:
    """The recording as the world may see it."""
    shown: Document = redact(
        {key: value for key, value in document.items() if key != "source"}, secrets(document)
    )
    return shown
