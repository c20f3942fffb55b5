"""What the words of a heading say about its column, in any case and however they are joined."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from cyclotron_catalog.domain.labels import tidied
from cyclotron_catalog.ingest.sheet import UNNAMED

Words = tuple[str, ...]

STRONG = 2
"""The heading names the column's part."""
WEAK = 1
"""The column may have that part, if no other is named for it."""

# How surely a heading names the ids.
JUST_ID = 4
_SOME_ID = 3
_A_PLACE = 2
AN_INDEX = 1


def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


SURELY_GOLD = _vocabulary("true truth truths actual actuals gold golds golden")
GOLD = SURELY_GOLD | _vocabulary(
    "target targets expected ground gt real "
    "reference references ref observed obs human annotated annotation manual solution ideal "
    "expert annotator rater reviewer"
)
ANSWER = _vocabulary(
    "pred preds predict predicted prediction predictions hat guess guessed estimate estimated "
    "inferred forecast oof"
)
PROBABILITY = _vocabulary("prob probs proba probas probability probabilities softmax sigmoid")
LOGIT = _vocabulary("logit logits")
LOG_PROBABILITY = _vocabulary("logprob logprobs")
CONFIDENCE = _vocabulary("confidence confidences conf certainty max top")
PERCENT = _vocabulary("% pct percent percentage")
SCORE = _vocabulary("score scores")
NO_ANSWERS_PROBABILITY = GOLD | _vocabulary(
    "correct threshold min margin entropy std var diff gap low high"
)
"""The words that say that a lone column is some other probability than a model's own."""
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

STATING = PROBABILITY | LOGIT | LOG_PROBABILITY
"""The words that say outright that a column holds probabilities, on some scale."""
NUMBERS = STATING | (CONFIDENCE - {"max", "top"}) | SCORE
"""The words that say that a column may hold them."""
AROUND_A_LABEL = NUMBERS | PERCENT | ANSWER | _LABEL | _vocabulary("p class y of is for x")
"""The words that may stand beside a label's name in the heading of its probability."""

_KNOWN = GOLD | ANSWER | NUMBERS | _NOUN | _SPLIT | {"correct", "id", "idx", "max"}
_WORD = re.compile(
    r"""(?<![^\W_])-\d+(?:\.\d+)? | \d+(?:\.\d+)?  # the hyphen of prob_-1 is a minus sign
    | [A-Z]+(?![a-z]) | [A-Z]?[^\W\d_A-Z]+         # camelCase
    | [^\w\s.\-()\[\]:/'",=]""",
    re.VERBOSE,
)
_LONGEST_RUN_OF_WORDS = 40
_MOST_CELLS = 100


@lru_cache(maxsize=8192)
def words(heading: str) -> Words:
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
    return bool(found & (NUMBERS - SCORE) or found & _NO_LABEL)


def says_numbers(found: Iterable[str]) -> bool:
    """Whether a heading's words say that its column may hold probabilities."""
    return not NUMBERS.isdisjoint(found)


def says_logs(found: set[str]) -> bool:
    """Whether a heading's words say that its column holds the logarithms of probabilities."""
    return bool(found & LOG_PROBABILITY or ("log" in found and found & PROBABILITY))


def id_rank(heading: str) -> int:
    """How surely a heading names the stories' ids, from `JUST_ID` down to 0."""
    if heading in (UNNAMED, "...1"):  # what pandas and R call a column with no heading
        return AN_INDEX
    found = words(heading)
    if not found or set(found) & (GOLD | ANSWER | NUMBERS | _NOUN):
        return 0
    if found == ("id",):
        return JUST_ID
    if set(found) & _ID:
        return _SOME_ID
    is_place = found != ("name",) and set(found) <= _LOCATOR | _ROW | {"name"}
    return _A_PLACE if is_place or found[-1] in ("idx", "index") else 0


def own_words(heading: str) -> Words:
    """The words that say what a column of labels is about or whose it is: `old` in `pred_old`."""
    common = GOLD | ANSWER | _LABEL | _CODING | {"y", "class"}
    return tuple(word for word in words(heading) if word not in common)


def look_like_a_header(cells: list[str]) -> bool:
    """Whether two of a row's cells may be headings in a table of predictions."""
    short = {cell for cell in cells[:_MOST_CELLS] if 1 < len(cell) <= _LONGEST_RUN_OF_WORDS}
    return sum(len(words(cell)) <= 4 and has_part(cell) for cell in short) > 1


def has_part(heading: str) -> bool:
    """Whether a heading may name ids, labels or probabilities."""
    if gold_rank(heading) or answer_rank(heading) or id_rank(heading):
        return True
    return says_numbers(words(heading))
