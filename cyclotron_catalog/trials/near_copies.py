"""Finding texts that are nearly the same, in time that grows in step with their number.

Each text's words get a MinHash signature, which is cut into bands. Only texts that agree on a whole
band are compared. Two texts at the limit of nearness agree on some band 999 times in 1,000.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import shake_128
from struct import Struct

WordSet = frozenset[str]

_NEAR = 0.7
_BANDS = 18
_HASHES_PER_BAND = 3
_HASHES = Struct(f"<{_BANDS * _HASHES_PER_BAND}H")
_COMPARED_IN_A_BAND = 3
"""A band that many texts share says little, and near copies meet in a rarer one."""
_WORD = re.compile(r"[^\W\u3040-\u9fff]+|\w")
"""Chinese and Japanese have no spaces, so each of their characters counts as a word."""


def word_set(text: str) -> WordSet:
    """The words of a text in lower case or, if it has none, its signs."""
    return frozenset(_WORD.findall(text.casefold()) or text.split())


def are_near(a: WordSet, b: WordSet) -> bool:
    """Whether the two share enough of all their words, by Jaccard's index."""
    shared = len(a & b)
    return shared / (len(a) + len(b) - shared) >= _NEAR


def near_pairs(word_sets: Sequence[WordSet]) -> Iterator[tuple[int, int]]:
    """The positions of near copies, among sets that are not empty. A pair may come repeatedly."""
    signatures = list(map(_signature, word_sets))
    for band in range(_BANDS):
        start = band * _HASHES_PER_BAND
        sharing: defaultdict[bytes, list[int]] = defaultdict(list)
        for position, signature in enumerate(signatures):
            earlier = sharing[signature[start : start + _HASHES_PER_BAND].tobytes()]
            for other in earlier[-_COMPARED_IN_A_BAND:]:
                if are_near(word_sets[other], word_sets[position]):
                    yield other, position
            earlier.append(position)


def _signature(words: WordSet) -> "array[int]":
    """For each hash function, the least hash of any word."""
    return array("H", map(min, zip(*map(_hashes, words), strict=True)))


@lru_cache(maxsize=4096)
def _hashes(word: str) -> tuple[int, ...]:
    return _HASHES.unpack(shake_128(word.encode()).digest(_HASHES.size))
