"""A mode's results.json. The structs name what is needed, so its bulk is never built."""

import gzip
import zlib
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from cyclotron_catalog.domain.encoding import parsing
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.runs.directory import RESULTS, stored
from cyclotron_catalog.ingest.text import engine_json
from cyclotron_catalog.store.files import MIB

MAX_RESULTS_BYTES = 1024 * MIB

NotAnObject = list[Any] | str | float | bool | None


class RunningCalibration(Struct):
    ece: Any = None


class RunningMetrics(Struct):
    """The engine's own figures after a cycle, over the stories revealed so far."""

    count: Any = None
    accuracy: Any = None
    brier: Any = None
    calibration: RunningCalibration | NotAnObject = None
    per_class: Any = None
    confusion_matrix: Any = None


class StepResult(Struct):
    """What came of one step of the optimizer."""

    stage: str | None = None
    promoted: bool | None = None
    activated: bool | None = None
    validation_status: str | None = None


class StepOutcome(Struct):
    result: StepResult | None = None


class ResultCycle(Struct):
    cycle_number: int
    item_id: str | int
    predicted_label: str
    cycle_id: str | int | None = None
    human_label: str | None = None
    feedback_propensity: int | float | None = None
    role: str | None = None
    requests: Any = None
    metrics: RunningMetrics | None = None
    outcomes: list[StepOutcome] | None = None


class _Task(Struct):
    task: Any = None


class _Disclosure(Struct):
    operational_items: int | None = None


class RunResults(Struct):
    """What the engine wrote when the mode ended. After a resume it has only the later cycles."""

    cycles: list[ResultCycle]
    protocol: _Task = field(default_factory=_Task)
    disclosure: _Disclosure = field(default_factory=_Disclosure)
    feedback_policy: Document | None = None


def read_results(mode_folder: Path) -> RunResults:
    """The mode's results, or an `InputError` that says why there are none to use."""
    path = stored(mode_folder, RESULTS)
    if path is None:
        raise InputError(f"there is no {RESULTS}")
    try:
        data = _read(path)
        with parsing(path.name):
            return engine_json(data, RunResults)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path.name} cannot be read ({error})") from None
    except MemoryError:
        raise InputError(f"{path.name} does not fit in memory") from None


def _read(path: Path) -> bytes:
    too_large = InputError(f"{path.name} is past the limit of {MAX_RESULTS_BYTES // MIB:,} MiB")
    if path.stat().st_size > MAX_RESULTS_BYTES:
        raise too_large
    if path.suffix != ".gz":
        return path.read_bytes()
    with gzip.open(path) as file:
        data = file.read(MAX_RESULTS_BYTES + 1)
    if len(data) > MAX_RESULTS_BYTES:
        raise too_large
    return data
