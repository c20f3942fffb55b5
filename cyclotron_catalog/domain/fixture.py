"""The parts of fixture.json that the catalog reads back, and the predictions that derive from them."""

from collections.abc import Mapping, Sequence

import msgspec
from msgspec import Struct, field

from cyclotron_catalog.domain.encoding import lines, parsing
from cyclotron_catalog.domain.names import LABELS
from cyclotron_catalog.domain.recording import Count

Probabilities = dict[str, Count | float]  # 1 stays 1, so that derived files keep their bytes


class Article(Struct, gc=False):
    id: str | None = None
    title: str | None = None


class Event(Struct, gc=False):
    type: str
    stage: str | None = None
    outcome: str | None = None


class Cycle(Struct, gc=False):
    n: Count
    predicted: str | None = None
    probabilities: Probabilities | None = None
    decision_model_probabilities: Probabilities | None = None
    article: Article = field(default_factory=Article)
    actual: str | None = None
    feedback_revealed: bool | None = None
    feedback_propensity: float | None = None
    events: tuple[Event, ...] = ()


class ClassCounts(Struct):
    predicted: Count | None = None
    actual: Count | None = None


class Scores(Struct):
    brier: float | None = None
    ece: float | None = None
    per_class: dict[str, ClassCounts] = {}


class Usage(Struct):
    usd: float | None = None


class Window(Struct):
    first_cycle: Count
    cyclotron: Scores = field(default_factory=Scores)
    decision_model: Scores = field(default_factory=Scores)
    feedback_revealed: Count | None = None
    wall_clock_seconds: float | None = None
    usage: Usage | None = None


class Policy(Struct):
    mode: str | None = None


class Scenario(Struct):
    cycles: list[Cycle]
    windows: list[Window] = []
    feedback_policy: Policy | None = None


class _Fixture(Struct):
    scenarios: dict[str, Scenario]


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


_decode_fixture = msgspec.json.Decoder(_Fixture).decode
_decode_predictions = msgspec.json.Decoder(Prediction).decode_lines


def parse_fixture(data: bytes) -> Scenario:
    """The fixture's one scenario."""
    with parsing(data=data):
        scenarios = list(_decode_fixture(data).scenarios.values())
        if len(scenarios) != 1:
            raise ValueError(f"expected one scenario, found {len(scenarios)}")
        _require_unique_cycles(scenarios[0].cycles)
        return scenarios[0]


def parse_predictions(data: bytes) -> list[Prediction]:
    with parsing(data=data):
        predictions = _decode_predictions(data)
        _require_unique_cycles(predictions)
        return predictions


def _require_unique_cycles(rows: Sequence[Cycle] | Sequence[Prediction]) -> None:
    if len({row.n for row in rows}) < len(rows):
        raise ValueError("a cycle number appears twice")


def encode_predictions(predictions: Sequence[Prediction]) -> bytes:
    return lines(map(msgspec.structs.asdict, predictions))


def most_probable(probabilities: Mapping[str, float], labels: Sequence[str] = LABELS) -> str:
    """A tie goes to the label declared first."""
    return max(labels, key=lambda label: probabilities.get(label, 0))


def derive_predictions(scenario: Scenario) -> list[Prediction]:
    predictions = []
    for cycle in scenario.cycles:
        raw = cycle.decision_model_probabilities or None
        predictions.append(
            Prediction(
                n=cycle.n,
                id=cycle.article.id,
                gold=cycle.actual,
                final_label=cycle.predicted,
                final_probs=cycle.probabilities,
                raw_label=most_probable(raw) if raw else None,
                raw_probs=raw,
                reviewed=cycle.actual is not None
                if cycle.feedback_revealed is None
                else cycle.feedback_revealed,
            )
        )
    return predictions
