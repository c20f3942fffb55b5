"""When two spellings are one label or one id, and the order in which labels are shown."""

import re
import unicodedata
from collections.abc import Iterable

# pandas writes 1 as 1.0 in a column with blanks. A comma before three zeros marks thousands.
_WHOLE_NUMBER = r"(-?\d+)(?:\.0+|,00?)"


def id_key(spelling: str) -> str:
    """What the ids of one story share in any file: `1.0` is `1`, but `007` is not `7`."""
    if spelling.endswith(".0") and spelling[:-2].removeprefix("-").isdecimal():
        return spelling[:-2]
    return spelling


def label_key(spelling: str) -> str:
    """What the spellings of one label share. `doubtful` says whether to trust a match."""
    return tidied(spelling).casefold()


def tidied(spelling: str) -> str:
    """The spelling without what tools add: a decimal zero, a full stop, or their own TRUE."""
    label = unicodedata.normalize("NFKC", spelling)
    if number := re.fullmatch(_WHOLE_NUMBER, label):
        return number[1]
    if len(label) > 1 and label.find(".") == len(label) - 1:
        label = label[:-1]
    if label.lower() in ("true", "false"):
        return label.lower()
    return label


def doubtful(spellings: Iterable[str]) -> bool:
    """Whether spellings that share a key may be different labels, as `mW` and `MW` are.

    They are surely one only as `4` and `4.0`, or as the lower, Title and UPPER case of a word of
    two or more letters.
    """
    forms = {_as_it_looks(spelling).removesuffix(".") for spelling in spellings}
    if len(forms) < 2:
        return False
    key = label_key(min(forms))
    if re.fullmatch(r"-?\d+", key):
        return not forms <= {key, f"{key}.0", f"{key},0"}
    if sum(map(str.isalpha, key)) < 2:
        return True
    return not any(forms <= _usual_cases(form) for form in forms)


def _as_it_looks(spelling: str) -> str:
    """The spelling in one encoding of its accents, and with full-width letters as plain ones."""
    letters = [
        unicodedata.normalize("NFKC", letter)
        if letter.isspace() or _has_a_width(letter)
        else letter
        for letter in spelling
    ]
    return unicodedata.normalize("NFC", "".join(letters))


def _has_a_width(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) in ("F", "H")


def _usual_cases(word: str) -> set[str]:
    return {word.lower(), word.capitalize(), word.title(), word.upper()}


def in_order(labels: Iterable[str]) -> list[str]:
    """Numbers by value, then words, in which numbers count too: `LABEL_2` precedes `LABEL_10`."""
    return sorted(labels, key=_place)


def _place(label: str) -> tuple[bool, float, str, str]:
    if re.fullmatch(r"[-+]?\d+(\.\d+)?", label):
        return False, float(label), "", label
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(20), label)
    return True, 0, padded, label
