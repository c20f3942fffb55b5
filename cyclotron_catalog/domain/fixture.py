"""The parts of fixture.json that the catalog reads back, and the predictions derived from them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct, field

from cyclotron_catalog.domain.encoding import lines, parsing
from cyclotron_catalog.domain.names import LABELS
from cyclotron_catalog.domain.recording import Count

Probabilities = dict[str, Count | float]  # 1 stays 1, so that derived files keep their bytes


class PlayedArticle(Struct, gc=False):
    id: str | None = None
    title: str | None = None


class Event(Struct, gc=False):
    type: str
    stage: str | None = None
    outcome: str | None = None


class CycleOutline(Struct, gc=False):
    """What a cycle of the fixture says that predictions.jsonl does not."""

    n: Count
    article: PlayedArticle = field(default_factory=PlayedArticle)
    feedback_propensity: float | None = None
    events: tuple[Event, ...] = ()


class Cycle(CycleOutline, gc=False):
    predicted: str | None = None
    probabilities: Probabilities | None = None
    decision_model_probabilities: Probabilities | None = None
    actual: str | None = None
    feedback_revealed: bool | None = None


class ClassCounts(Struct, gc=False):
    predicted: Count | None = None
    actual: Count | None = None
    recall: float | None = None

    @property
    def hits(self) -> int | None:
        """Right answers with this label. The fixture's recall is unrounded, so this is exact."""
        if self.actual == 0:
            return 0
        if self.actual is None or self.recall is None or not 0 <= self.recall <= 1:
            return None
        return round(self.recall * self.actual)


class Scores(Struct):
    brier: float | None = None
    ece: float | None = None
    mean_confidence: float | None = None
    per_class: dict[str, ClassCounts] = {}


class ModelUsage(Struct):
    requests: Count | None = None
    usd: float | None = None


class Usage(Struct):
    usd: float | None = None
    decision_model: ModelUsage = field(default_factory=ModelUsage)
    optimizer: ModelUsage = field(default_factory=ModelUsage)
    wall_clock_seconds: float | None = None
    """Only in the total of a run."""


class FixtureWindow(Struct):
    first_cycle: Count
    cyclotron: Scores = field(default_factory=Scores)
    decision_model: Scores = field(default_factory=Scores)
    feedback_revealed: Count | None = None
    wall_clock_seconds: float | None = None
    usage: Usage | None = None


class Policy(Struct):
    mode: str | None = None


class Outline(Struct):
    """A scenario without the answers of its cycles, which is quicker to read."""

    cycles: Sequence[CycleOutline]
    windows: list[FixtureWindow] = []
    usage_total: Usage | None = None
    feedback_policy: Policy | None = None


class Scenario(Outline):
    cycles: Sequence[Cycle]


Played = TypeVar("Played", bound=Outline)


class _Fixture(Struct, Generic[Played]):
    scenarios: dict[str, Played]


class Prediction(Struct, gc=False):
    """One row of predictions.jsonl."""

    n: Count
    id: str | None
    gold: str | None
    final_label: str | None
    final_probs: Probabilities | None = None
    raw_label: str | None = None
    raw_probs: Probabilities | None = None
    reviewed: bool = True


_decode_scenario = msgspec.json.Decoder(_Fixture[Scenario]).decode
_decode_outline = msgspec.json.Decoder(_Fixture[Outline]).decode
_decode_predictions = msgspec.json.Decoder(Prediction).decode_lines


def parse_fixture(data: bytes) -> Scenario:
    """The fixture's one scenario."""
    with parsing(data=data):
        return _only_scenario(_decode_scenario(data))


def parse_outline(data: bytes) -> Outline:
    """The outline of the fixture's one scenario."""
    with parsing(data=data):
        return _only_scenario(_decode_outline(data))


def _only_scenario(fixture: _Fixture[Played]) -> Played:
    if len(fixture.scenarios) != 1:
        raise ValueError(f"expected one scenario, found {len(fixture.scenarios)}")
    (scenario,) = fixture.scenarios.values()
    _require_order(scenario.cycles, after=0)
    return scenario


def parse_predictions(blocks: Iterable[bytes]) -> Iterator[list[Prediction]]:
    """The rows of predictions.jsonl, a list for each block of whole lines."""
    last = 0
    for block in blocks:
        with parsing(data=block):
            predictions = _decode_predictions(block)
            last = _require_order(predictions, after=last)
        yield predictions


def _require_order(rows: Sequence[CycleOutline] | Sequence[Prediction], after: int) -> int:
    """Refuse cycles that do not count upwards from `after`, and return the last."""
    for row in rows:
        if row.n <= after:
            raise ValueError(f"the cycle number {row.n} appears twice, or out of order")
        after = row.n
    return after


def encode_predictions(predictions: Sequence[Prediction]) -> bytes:
    return lines(map(msgspec.structs.asdict, predictions))


def most_probable(probabilities: Mapping[str, float], labels: Sequence[str] = LABELS) -> str:
    """The label with the highest probability. A tie goes to the one declared first."""
    return max(labels, key=lambda label: probabilities.get(label, 0))


def derive_predictions(scenario: Scenario) -> list[Prediction]:
    """The rows of predictions.jsonl that a fixture's cycles imply."""
    predictions = []
    for cycle in scenario.cycles:
        raw = cycle.decision_model_probabilities or None
        reviewed = cycle.feedback_revealed
        if reviewed is None:
            reviewed = cycle.actual is not None
        predictions.append(
            Prediction(
                n=cycle.n,
                id=cycle.article.id,
                gold=cycle.actual,
                final_label=cycle.predicted,
                final_probs=cycle.probabilities,
                raw_label=most_probable(raw) if raw else None,
                raw_probs=raw,
                reviewed=reviewed,
            )
        )
    return predictions
