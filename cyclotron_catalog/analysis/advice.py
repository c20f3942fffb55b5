"""The commands that would answer what a result cannot."""

import shlex
from collections.abc import Sequence

from cyclotron_catalog.analysis.examination import ENGINE_COMMIT, Examination
from cyclotron_catalog.analysis.options import CompareOptions, parse_cycles
from cyclotron_catalog.analysis.setups import Setup
from cyclotron_catalog.analysis.subject import Subject
from cyclotron_catalog.domain.metrics import Metric

_TESTED_OF_SETUPS = ("accuracy", "recall")


def upgrading(subjects: Sequence[Subject]) -> list[str]:
    """How to score every story of the runs that know only the labels that were reviewed."""
    ids = [subject.id for subject in subjects if subject.selective]
    if not ids:
        return []
    return [
        "Only the reviewed stories have a known label, so what is missing here cannot be told "
        f"without bias. To score every story, run:\n`upgrade {' '.join(ids)} corpus=FILE`"
    ]


def testing_setups(
    groups: Sequence[Sequence[Setup]],
    examination: Examination,
    metric: Metric,
    options: CompareOptions,
) -> list[str]:
    """How to test the setups themselves, where there are several and they can have more runs."""
    if len(groups) < 2 or not _repeatable(groups):
        return []
    command = _replicates(groups, examination, metric, options)
    return [f"To test the setups{_how(metric, options)}, run:\n{command}"]


def gate_refusal(
    groups: Sequence[Sequence[Setup]],
    examination: Examination,
    metric: Metric,
    options: CompareOptions,
) -> str:
    """Why single learning runs cannot be gated, and the command that gates their setups."""
    reason = (
        "two runs of one setup can differ by more than the margin, "
        "so single learning runs cannot be gated"
    )
    if len(groups) == 1 and ENGINE_COMMIT not in examination.differences:
        return f"{reason}. These two have one setup, and `replicates margin=POINTS` takes two"
    if not _repeatable(groups):
        return f"{reason}. `replicates margin=POINTS` gates sets of runs"
    command = _replicates(groups, examination, metric, options)
    gated = "the engine's commits" if len(groups) == 1 else "their setups"
    return f"{reason}. Gate {gated}{_how(metric, options)}:\n{command}"


def _repeatable(groups: Sequence[Sequence[Setup]]) -> bool:
    """Whether the catalog can hold more runs of each setup."""
    return all(not group[0].imported or group[0].summary["replicate_of"] for group in groups)


def _how(metric: Metric, options: CompareOptions) -> str:
    """What the command rests on, and where it cannot do as the comparison did."""
    how = ", on all the catalog's runs of each"
    if options.get("rescore"):
        how += " and on their stored labels"
    if metric.name not in _TESTED_OF_SETUPS:
        how = f" in accuracy (sets have no test of {metric.title}){how}"
    return how


def _replicates(
    groups: Sequence[Sequence[Setup]],
    examination: Examination,
    metric: Metric,
    options: CompareOptions,
) -> str:
    """The command that asks of the setups what the comparison asked of the runs."""
    words = [f"setup_of={group[0].id}" for group in groups]
    if len(groups) == 1:
        words.append(f"by={ENGINE_COMMIT}")
    words += [f"vary={shlex.quote(name)}" for name in examination.varied]
    if examination.forced:
        words.append("force=True")
    words += _measuring(metric, options, of_imports=any(group[0].imported for group in groups))
    if baseline := options.get("baseline"):
        words.append(f"baseline={baseline}")
    if (margin := options.get("margin")) is not None:
        words.append(f"margin={margin:g}")
    return f"`replicates {' '.join(words)}`"


def _measuring(metric: Metric, options: CompareOptions, *, of_imports: bool) -> list[str]:
    """The words that choose the stories and the metric.

    Naming accuracy would silence the objection of balanced accuracy. It is the default already for
    imports, and a range of cycles makes it so for runs.
    """
    is_named = options.get("metric") is not None and metric.name in _TESTED_OF_SETUPS
    words = []
    if cycles := options.get("cycles"):
        first, last = parse_cycles(cycles) if isinstance(cycles, str) else cycles
        words.append(f"cycles={first or 1}:{last or ''}")
    elif not is_named and not of_imports:
        words.append("cycles=1:")
    if is_named:
        words.append(f"metric={metric.name}")
    elif metric.needs_label:
        words.append(f"columns={metric.name}")
    if metric.needs_label:
        words.append(f"positive_label={shlex.quote(str(metric.positive_label))}")
    return words
