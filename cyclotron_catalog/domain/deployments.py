"""Finding a private deployment's name in a text, from its hash alone.

Only the name's letters and digits count, in any case, so `Acme Prod 7` is `acme-prod-7`. It is
found where it starts and ends with a word: `prod` is not in `product`.
"""

import re
from collections.abc import Iterator

from cyclotron_catalog.domain.encoding import sha256

FOUNDRY_MODEL = "microsoft-decision-1"

# Scripts without spaces set no bounds to a word, so each letter outside ASCII stands alone.
_WORD = re.compile(r"[A-Za-z0-9]+|[^\W_]")


def public_model(provider: str | None, model: str | None) -> str | None:
    """The model's name as it is recorded. Foundry's own is that of a private deployment."""
    return FOUNDRY_MODEL if provider == "foundry" else model


def deployment_hash(provider: str | None, model: object) -> str | None:
    """The value of `source.deployment_sha256`, or None where the model's name is not private.

    It is the number of letters and digits, a colon, and their sha256. The number spares a search
    from hashing every run of words.
    """
    if provider != "foundry" or not isinstance(model, str):
        return None
    letters = _letters(model)
    if letters in _letters(FOUNDRY_MODEL):
        return None
    return _hash(letters)


def mentions(text: str, deployment: str) -> Iterator[slice]:
    """Each place in the text that spells the name with this hash, from left to right."""
    stated_length = deployment.partition(":")[0]
    if not stated_length.isdecimal():
        return
    length = int(stated_length)
    words = list(_WORD.finditer(text))
    first = 0
    while first < len(words):
        letters = ""
        end = first
        while end < len(words) and len(letters) < length:
            letters += words[end][0].casefold()
            end += 1
        if end > first and len(letters) == length and _hash(letters) == deployment:
            yield slice(words[first].start(), words[end - 1].end())
            first = end
        else:
            first += 1


def _letters(name: str) -> str:
    return "".join(_WORD.findall(name)).casefold()


def _hash(letters: str) -> str:
    return f"{len(letters)}:{sha256(letters.encode())}"
