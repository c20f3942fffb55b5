"""What the words of a heading say about its column, in any case and however they are joined."""

import re
import unicodedata
from functools import lru_cache

from cyclotron_catalog.domain.labels import tidied
from cyclotron_catalog.ingest.sheet import UNNAMED

STRONG = 2
"""The heading names the column's part."""
WEAK = 1
"""The column may have that part, if no other is named for it."""


def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


GOLD = _vocabulary(
    "true truth truths actual actuals gold golds golden target targets expected ground gt real "
    "reference references ref observed obs human annotated annotation manual solution ideal"
)
ANSWER = _vocabulary(
    "pred preds predict predicted prediction predictions hat guess guessed estimate estimated "
    "inferred forecast"
)
PROBABILITY = _vocabulary("prob probs proba probas probability probabilities softmax sigmoid")
LOGIT = _vocabulary("logit logits")
LOG_PROBABILITY = _vocabulary("logprob logprobs")
CONFIDENCE = _vocabulary("confidence confidences conf certainty max top")
SCORE = _vocabulary("score scores")
MODEL = _vocabulary("model arm system classifier method algorithm variant run seed judge epoch")

_LABEL = _vocabulary("label labels lbl")
_NOUN = _LABEL | _vocabulary("class cls category y answer outcome sentiment intent verdict")
_OUTPUT = _vocabulary("output outputs response decision judgment judgement choice classification")
_AUTHOR = _vocabulary("model llm judge ai classifier system")
_CODING = _vocabulary("id ids idx index text name names str num int code encoded value")
_SPLIT = _vocabulary("test val valid validation dev eval")
_NO_LABEL = _vocabulary(
    "match matches error loss time latency tokens count length reason reasoning rationale "
    "explanation"
)
_ID = _vocabulary("id uid uuid guid qid")
_LOCATOR = _vocabulary("key file filename fname path filepath image img url")
_ROW = _vocabulary("index idx row rownum number no")

NUMBERS = PROBABILITY | LOGIT | LOG_PROBABILITY | CONFIDENCE | SCORE
"""The words that say that a column holds probabilities, or something like them."""
AROUND_A_LABEL = (NUMBERS - {"max", "top"}) | ANSWER | _LABEL | _vocabulary("p class y of is for x")
"""The words that may stand beside a label's name in the heading of its probability."""

_KNOWN = GOLD | ANSWER | NUMBERS | _NOUN | _SPLIT | {"correct", "id", "idx"}
_WORD = re.compile(
    r"""(?<![^\W_])-\d+(?:\.\d+)? | \d+(?:\.\d+)?  # the hyphen of prob_-1 is a minus sign
    | [A-Z]+(?![a-z]) | [A-Z]?[^\W\d_A-Z]+         # camelCase
    | [^\w\s.\-()\[\]:/'",=]""",
    re.VERBOSE,
)
_LONGEST_RUN_OF_WORDS = 40


@lru_cache(maxsize=8192)
def words(heading: str) -> tuple[str, ...]:
    """The words of a heading in lower case: `yTrue`, `Y TRUE` and `ytrue` have the same."""
    found: list[str] = []
    for match in _WORD.findall(unicodedata.normalize("NFKC", heading)):
        word = tidied(match).casefold() if "." in match else match.casefold()
        found += _known_parts(word) or [word]
    return tuple(found)


def _known_parts(word: str) -> list[str] | None:
    """The known words that were run together to make this one, if any were."""
    if word in _KNOWN:
        return [word]
    if len(word) <= _LONGEST_RUN_OF_WORDS:
        for cut in range(len(word) - 1, 0, -1):
            if word[:cut] in _KNOWN and (rest := _known_parts(word[cut:])):
                return [word[:cut], *rest]
    return None


def is_bare(heading: str) -> bool:
    """Whether a heading says `label`, and not whose."""
    found = set(words(heading))
    return bool(found & _LABEL) and found <= _LABEL | _CODING


def gold_rank(heading: str) -> int:
    """How surely a heading names the true labels: `STRONG`, `WEAK` or 0."""
    found = set(words(heading))
    if found & ANSWER or _holds_no_labels(found):
        return 0
    if found & SCORE:
        return WEAK if found & GOLD else 0
    if is_bare(heading) or found & GOLD:
        return STRONG
    if found & _NOUN and found & {"correct", *_SPLIT} and not found & _AUTHOR:
        return STRONG
    return WEAK if found & _NOUN and found <= _NOUN | _CODING else 0


def answer_rank(heading: str) -> int:
    """How surely a heading names the predictions: `STRONG`, `WEAK` or 0."""
    found = set(words(heading))
    if _holds_no_labels(found) or "correct" in found:
        return 0
    if found & ANSWER:
        return WEAK if found & SCORE else STRONG
    if is_bare(heading):
        return STRONG
    if gold_rank(heading) == STRONG or found & GOLD:
        return 0
    return WEAK if found & (_NOUN | _OUTPUT | _AUTHOR) else 0


def _holds_no_labels(found: set[str]) -> bool:
    if found & (NUMBERS - SCORE - {"max", "top"}):
        return True
    return bool(found & _NO_LABEL)


def id_rank(heading: str) -> int:
    """How surely a heading names the stories' ids, from 4 for `id` itself down to 0."""
    found = words(heading)
    if heading == UNNAMED or heading in ("X", "...1"):
        return 1
    if not found or set(found) & (GOLD | ANSWER | NUMBERS | _NOUN):
        return 0
    if found == ("id",):
        return 4
    if set(found) & _ID:
        return 3
    return 2 if set(found) <= _LOCATOR | _ROW | {"name"} or found[-1] in ("idx", "index") else 0


def own_words(heading: str) -> tuple[str, ...]:
    """The words that say what a column of labels is about or whose it is: `old` in `pred_old`."""
    common = GOLD | ANSWER | _LABEL | _CODING | {"y", "class"}
    return tuple(word for word in words(heading) if word not in common)


def header_score(headings: list[str]) -> int:
    """How much a row looks like the header of a table of predictions."""
    named = [
        heading
        for heading in set(headings)
        if len(words(heading)) <= 4 and heading.casefold() not in ("y", "x") and has_part(heading)
    ]
    return 1 if len(named) > 1 else 0


def has_part(heading: str) -> bool:
    """Whether a heading may name ids, labels or probabilities."""
    if gold_rank(heading) or answer_rank(heading) or id_rank(heading):
        return True
    return not NUMBERS.isdisjoint(words(heading))
