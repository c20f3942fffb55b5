"""The few words that a stranger needs, each explained where a report first uses it."""

import re
from typing import NamedTuple


class Term(NamedTuple):
    word: str
    pattern: str
    meaning: str


_TERMS = (
    Term("Story", "stor(y|ies)", "one item that was classified"),
    Term("Recording", "recordings?", "one run of a classifier, with its answer to each story"),
    Term("Arm", "arms?", "the repeated runs of one setup"),
    Term("Setup", "setups?", "the model and the settings that a run was made with"),
    Term("Confound", "confound", "another difference that could be the cause of a gap"),
    Term("Points", r"\d points", "percentage points"),
    Term("95% interval", "95% intervals?", "the range of true values that the data fit"),
    Term(
        "p", "p (=|&lt;)", "how often chance alone would give so large a gap; under 0.05 is clear"
    ),
    Term("Holm p", "holm p", "a p that allows for how many tests were made"),
    Term("Cycle", "cycles?", "one step of a run, in which it decides one story"),
    Term("Window", "windows?", "a block of consecutive cycles"),
    Term("Gold", "gold", "a story's true label"),
    Term("Raw", "raw", "the model's own answer, before the run's learned correction"),
    Term("Final", "final(?! window)", "the decision that counted"),
    Term("Rubric", "rubrics?", "the written instructions that the model decides by"),
    Term("Head", "head changed", "the small learned model that corrects the raw answers"),
    Term("Majority baseline", "majority baseline", "always answering the commonest label"),
    Term("Balanced accuracy", "balanced accuracy", "accuracy in which each label weighs alike"),
    Term("Precision", "precision", "of the stories given a label, the share that have it"),
    Term("Recall", "recall", "of the stories that have a label, the share given it"),
    Term("F1", "f1", "precision and recall in one figure; macro F1 is its mean over the labels"),
    Term("Revealed", "(un)?revealed", "reviewed during the run, which then saw the true label"),
    Term("Benchmark", "benchmarks?", "the same stories and settings, apart from the model"),
    Term("Brier score", "brier", "the squared error of the probabilities; lower is better"),
    Term("ECE", "ece", "the mean gap between confidence and accuracy; lower is better"),
)


class Glossary:
    """Remembers which words one report has explained."""

    def __init__(self) -> None:
        self._unexplained = list(_TERMS)

    def first_used_in(self, html: str) -> list[Term]:
        """The words in this piece of the page that no earlier piece used."""
        text = re.sub("<[^>]*>", " ", str(html)).lower()
        used = [
            term
            for term in self._unexplained
            if re.search(rf"(?<![a-z_-])(?:{term.pattern})(?![\w-])", text)
        ]
        self._unexplained = [term for term in self._unexplained if term not in used]
        return used
