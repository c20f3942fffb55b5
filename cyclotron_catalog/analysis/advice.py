"""The commands that would answer what a result cannot."""

import shlex
from collections.abc import Sequence

from cyclotron_catalog.analysis.examination import Examination, matching_name
from cyclotron_catalog.analysis.options import CompareOptions, parse_cycles
from cyclotron_catalog.analysis.setups import Setup
from cyclotron_catalog.analysis.subject import Subject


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
    groups: Sequence[Sequence[Setup]], examination: Examination, options: CompareOptions
) -> list[str]:
    """How to test the setups themselves, where there are several and they can have more runs."""
    firsts = [group[0] for group in groups]
    repeatable = all(not one.imported or one.summary["replicate_of"] for one in firsts)
    if len(groups) < 2 or not repeatable:
        return []
    ids = []
    for group in groups:
        members = [setup.id for setup in group]
        ids.append(options.baseline if options.baseline in members else members[0])
    command = _replicates(ids, examination, options)
    return [f"To test the setups, on all the catalog's runs of each, run:\n{command}"]


def gate_refusal(
    subjects: Sequence[Subject], examination: Examination, options: CompareOptions
) -> str:
    """Why single learning runs cannot be gated, and the command that gates their setups."""
    command = _replicates([subject.id for subject in subjects], examination, options)
    return (
        "two runs of one setup can differ by more than the margin, so single learning runs cannot "
        f"be gated. Gate their setups, on all the catalog's runs of each:\n{command}"
    )


def _replicates(ids: Sequence[str], examination: Examination, options: CompareOptions) -> str:
    words = [f"setup_of={id}" for id in ids]
    words += [f"vary={shlex.quote(name)}" for name in examination.varied]
    if examination.forced:
        words.append("force=True")
    if cycles := options.cycles:
        first, last = parse_cycles(cycles) if isinstance(cycles, str) else cycles
        words.append(f"cycles={first or ''}:{last or ''}")
    recall = matching_name(options.metric or "", ["recall"])
    words.append(f"metric={recall or 'accuracy'}")
    if recall and options.positive_label:
        words.append(f"positive_label={shlex.quote(str(options.positive_label))}")
    if options.baseline:
        words.append(f"baseline={options.baseline}")
    if options.margin is not None:
        words.append(f"margin={options.margin:g}")
    return f"`replicates {' '.join(words)}`"
