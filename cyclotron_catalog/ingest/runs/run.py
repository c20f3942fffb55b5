"""A run directory's protocol, card and results. The structs name what is needed, so the bulk is never built."""

from pathlib import Path
from typing import Any

from msgspec import Struct, field

from cyclotron_catalog.domain.encoding import parsing
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.privacy import deployment_secret, public_model
from cyclotron_catalog.errors import InputError, NotFoundError
from cyclotron_catalog.ingest.text import engine_json, read_document
from cyclotron_catalog.store.files import MIB, read_input

MAX_RESULTS_BYTES = 16 * 1024 * MIB
RESULTS = "results.json"


class Trigger(Struct):
    every: Any = None
    basis: Any = None
    max_attempts: Any = None


class Protocol(Struct):
    operational_sha256: str | None = None
    modes: list[str] = []
    decision_provider: str | None = None
    decision_model: str | None = None
    optimizer_model: str | None = None
    selection_policy: Document | None = None
    rubric_trigger: Trigger | None = None
    baseline_rubric: str | None = None
    idea_screening: Document | None = None
    engine_commit: str | None = None
    item_fields: Any = None
    rubric_gate: Any = None
    optimize_every: Any = None
    retrain_every: Any = None

    @property
    def model(self) -> str | None:
        return public_model(self.decision_provider, self.decision_model)

    @property
    def secrets(self) -> dict[str, str]:
        return deployment_secret(self.decision_model) if self.decision_provider == "foundry" else {}


class Calibration(Struct):
    ece: Any = None


class Metrics(Struct):
    count: Any = None
    accuracy: Any = None
    brier: Any = None
    calibration: Calibration | None = None
    per_class: Any = None
    confusion_matrix: Any = None


class StepResult(Struct):
    stage: str | None = None
    promoted: bool | None = None
    validation_status: str | None = None


class Outcome(Struct):
    result: StepResult | None = None


class ResultCycle(Struct):
    cycle_number: int
    item_id: str | int
    predicted_label: str
    human_label: str | None = None
    feedback_propensity: int | float | None = None
    role: str | None = None
    requests: Any = None
    metrics: Metrics | None = None
    outcomes: list[Outcome] | None = None


class Task(Struct):
    task: Any = None


class Disclosure(Struct):
    operational_items: int | None = None


class Results(Struct):
    cycles: list[ResultCycle]
    protocol: Task = field(default_factory=Task)
    disclosure: Disclosure = field(default_factory=Disclosure)
    feedback_policy: Document | None = None


class _Card(Struct):
    argv: list[Any] = []


def read_protocol(run_dir: Path) -> Protocol:
    if not run_dir.is_dir():
        raise NotFoundError(f"the run directory {run_dir} does not exist")
    return read_document(run_dir / "protocol.json", Protocol)


def read_revision(run_dir: Path) -> str | None:
    """What follows the last --decision-revision on the run's card, which lies beside the run or a link to it."""
    cards = [
        path for run in (run_dir, run_dir.resolve()) if (path := Path(f"{run}.card.json")).exists()
    ]
    argv, revision = (
        [str(word) for word in read_document(cards[0], _Card).argv] if cards else [],
        None,
    )
    for word, following in zip(argv, [*argv[1:], None], strict=False):
        flag, equals, value = word.partition("=")
        if flag == "--decision-revision":
            revision = value if equals else following
    return revision


def modes(run_dir: Path) -> list[str]:
    return sorted(folder.name for folder in run_dir.iterdir() if (folder / RESULTS).is_file())


def choose_mode(run_dir: Path, wanted: str | None) -> str:
    """The mode folder to read. A phased mode may be named with hyphens, as its policy is."""
    found = modes(run_dir)
    if not found:
        raise InputError(f"{run_dir} has no mode folder with a {RESULTS}")
    if wanted is None and len(found) == 1:
        return found[0]
    for mode in found:
        if mode.replace("-", "_") == (wanted or "all").replace("-", "_"):
            return mode
    problem = f"has no mode {wanted!r}" if wanted else "has several modes"
    raise InputError(f"{run_dir} {problem}; choose one with --mode: {', '.join(found)}")


def read_results(folder: Path) -> Results:
    path = folder / RESULTS
    data = read_input(path, MAX_RESULTS_BYTES)
    with parsing(str(path)):
        results = engine_json(data, Results)
    numbers = [cycle.cycle_number for cycle in results.cycles]
    if not numbers:
        raise InputError(f"{path} holds no cycles")
    if numbers[0] != 1:
        raise InputError(
            f"{path} starts at cycle {numbers[0]}: the run was resumed and lost its early cycles, so it cannot be added"
        )
    for expected, number in enumerate(numbers, 1):
        if number != expected:
            raise InputError(f"{path} has cycle {number} where cycle {expected} belongs")
    return results
