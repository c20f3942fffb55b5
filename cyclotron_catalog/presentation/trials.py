"""A trial's result, in words and tables. It names no winner."""

from collections.abc import Iterator, Mapping, Sequence

from cyclotron_catalog.domain.numerals import counted
from cyclotron_catalog.domain.trials import (
    MIN_VERDICTS,
    FloorFigures,
    MeasuredConfiguration,
    StoredRate,
    TrialResult,
)
from cyclotron_catalog.presentation import blocks as say
from cyclotron_catalog.presentation.blocks import MISSING, Block, Table
from cyclotron_catalog.trials.configuration import field_text

FLOOR_AND_COVERAGE = (
    "An answer is kept only if its score is above the floor, and the other stories go to people. "
    "Coverage is the share that gets a label."
)

_LEADING_FIELDS = ("engine", "preset")
_TIME_UNITS = {"h": 3600, "min": 60, "s": 1}

RowSettings = Mapping[int, str]
"""The settings that set each configuration apart, by its number."""


def configuration(settings: Mapping[str, object]) -> str:
    """Write settings as a configuration is typed."""
    ordered = sorted(settings, key=lambda f: (f not in _LEADING_FIELDS, f == "floor", f))
    written = {field: field_text(settings[field]) for field in ordered}
    return ",".join(f"{field}={value}" for field, value in written.items() if value)


def provenance(counts: Mapping[str, int]) -> str:
    """Say where the verdicts came from, a line for each source."""
    lines = [f"Labels of {counted(n, 'verdict')}: {source}" for source, n in counts.items()]
    return "\n".join(lines)


def duration(seconds: float | None) -> str:
    """Write a time in the largest unit that it fills."""
    if seconds is None:
        return MISSING
    for unit, size in _TIME_UNITS.items():
        if seconds >= size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds * 1000:.3g} ms"


def trial_blocks(result: TrialResult) -> Iterator[Block]:
    """The conclusion, and then the figures. A row holds the settings that set it apart."""
    configurations = result["configurations"]
    shared = _shared_settings(configurations)
    apart = {}
    for measured in configurations:
        own = {field: value for field, value in measured["settings"].items() if field not in shared}
        apart[measured["number"]] = configuration(own)

    yield from (result.get("conclusion") or _without_conclusion(result)).split("\n")
    if any(measured["verdicts"] for measured in configurations):
        yield _agreement(result, apart)
        yield FLOOR_AND_COVERAGE
        yield from _per_label(result, apart)
        yield from _floors(result)
        yield from _tests(result)
    if result["sample_ids"]:
        yield _on_sample(result, apart)
    notes = [*_verdict_notes(result), *_sample_notes(result)]
    if common := configuration(shared):
        notes.insert(0, f"Every configuration has {common}.")
    yield "\n".join(notes)


def _shared_settings(configurations: Sequence[MeasuredConfiguration]) -> dict[str, object]:
    """The fields on which all agree. If that is every field, the rows keep them."""
    first, *others = [measured["settings"] for measured in configurations]
    shared = dict(first)
    for other in others:
        shared = {field: value for field, value in shared.items() if other.get(field) == value}
    return {} if shared == first else shared


def _without_conclusion(result: TrialResult) -> str:
    """Open a result that was stored without its conclusion."""
    lines = [f"The trial drew {len(result['verdict_ids']) or 'no'} verdicts."]
    for measured in result["configurations"]:
        if measured["reason"]:
            lines.append(f"Configuration {measured['number']}: {measured['reason']}.")
    return "\n".join(lines)


def _agreement(result: TrialResult, apart: RowSettings) -> Table:
    rows = []
    for measured in result["configurations"]:
        agreement = StoredRate(
            k=measured["agreed"] or 0,
            n=measured["verdicts"],
            value=measured["agreement"],
            interval=measured["agreement_interval"],
        )
        rows.append(
            [
                str(measured["number"]),
                _rate(agreement),
                say.percent(measured["coverage"]),
                say.percent(measured["answered_agreement"]),
                say.decimal(measured["macro_f1"]),
                str(measured["lacking"]),
                apart[measured["number"]],
            ]
        )
    scored = {measured["verdicts"] for measured in result["configurations"]} - {0}
    amount = f"up to {max(scored)}" if len(scored) > 1 else str(max(scored))
    headings = ["N", "agreement (95% interval)", "coverage", "among the answered"]
    headings += ["macro F1", "not read", "settings"]
    return Table(
        f"On the verdicts: agreement on {amount} recorded decisions", headings, rows, ">>>>>><"
    )


def _per_label(result: TrialResult, apart: RowSettings) -> Iterator[Table]:
    headings = ["N", "label", "recall", "precision", "mislabelled", "to people"]
    target = result.get("target")
    if target:
        headings.append(f"floor for {target * 100:g}%")
    rows = []
    for measured in result["configurations"]:
        for label, figures in measured.get("per_label", {}).items():
            row = [
                str(measured["number"]),
                label,
                _rate(figures["recall"]),
                _rate(figures["precision"]),
                str(figures["mislabelled"]),
                str(figures["left_to_people"]),
            ]
            if target:
                row.append(say.text(figures["safe_floor"]))
            rows.append([*row, apart[measured["number"]]])
    if rows:
        title = "By label: recall is of its verdicts, and precision of the answers that give it"
        yield Table(title, [*headings, "settings"], rows, "><".ljust(len(headings), ">") + "<")


def _floors(result: TrialResult) -> Iterator[Table]:
    """A table for each engine's answers, which configurations of different floors share."""
    shown = []
    for measured in result["configurations"]:
        but_for_floor = {f: value for f, value in measured["settings"].items() if f != "floor"}
        floors = _telling_floors(measured)
        if len(floors) < 2 or but_for_floor in shown:
            continue
        shown.append(but_for_floor)
        rows = [
            [
                say.text(figures["floor"]),
                say.percent(figures["coverage"]),
                _rate(figures["answered_agreement"]),
                say.percent(figures["abstention_rate"]),
                _counted(figures["mislabelled"]),
            ]
            for figures in floors
        ]
        headings = ["floor", "coverage", "among the answered", "undecided to people", "mislabelled"]
        title = f"Other floors for {measured['number']}: {configuration(but_for_floor)}"
        yield Table(title, headings, rows, ">>>><")


def _telling_floors(measured: MeasuredConfiguration) -> list[FloorFigures]:
    """The floors that answer some verdicts, and fewer than the floor before."""
    by_coverage: dict[float, FloorFigures] = {}
    for figures in measured.get("floors", []):
        if figures["coverage"]:
            by_coverage.setdefault(figures["coverage"], figures)
    return list(by_coverage.values())


def _tests(result: TrialResult) -> Iterator[Table]:
    rows = [
        [
            *map(str, (test["a"], test["b"], test["scored"], test["only_a"], test["only_b"])),
            say.points(test["difference"]),
            say.point_range(test["interval"]),
            say.p_value(test["p"]),
            say.p_value(test["p_holm"]),
        ]
        for test in result["tests"]
    ]
    if rows:
        headings = ["a", "b", "scored", "only a", "only b", "a - b", "95% interval", "p", "Holm p"]
        yield Table("Exact McNemar tests between equal floors, in points", headings, rows, ">")


def _on_sample(result: TrialResult, apart: RowSettings) -> Table:
    rows = []
    for measured in result["configurations"]:
        hours = measured["projected_hours"]
        rows.append(
            [
                str(measured["number"]),
                say.percent(measured["abstention_rate"]),
                say.percent(measured["largest_share"]),
                say.decimal(measured["entropy_bits"]),
                duration(measured["seconds_per_story"]),
                str(measured["pending"]),
                duration(None if hours is None else hours * 3600),
                _counted(measured["distribution"]),
                apart[measured["number"]],
            ]
        )
    drawn = len(result["sample_ids"])
    title = f"On {drawn} of the {result['scope']} undecided stories (seed {result['seed']})"
    headings = ["N", "abstains", "largest share", "entropy, bits", "a story"]
    headings += ["pending", "projected", "distribution", "settings"]
    return Table(title, headings, rows, ">>>>>>><")


def _verdict_notes(result: TrialResult) -> Iterator[str]:
    drawn = len(result["verdict_ids"])
    if not drawn:
        return
    yield "The verdicts are on stories that people happened to decide, and are no random sample."
    if drawn >= MIN_VERDICTS:
        baseline = say.percent(result["majority_baseline"])
        yield f"Always giving the commonest verdict would agree on {baseline} of all {drawn}."
    if drawn < result["verdicts_total"]:
        yield f"They were drawn from {result['verdicts_total']} verdicts (seed {result['seed']})."
    yield provenance(result["provenance"])
    if conflicts := result["conflicts"]:
        yield f"Sources conflict on {conflicts} verdicts; people win, then the latest recording."
    if outside := result["outside_labels"]:
        yield f"{outside} verdicts are outside the active labels, and count as misses."
    if len({str(measured["settings"].get("floor")) for measured in result["configurations"]}) > 1:
        yield "Different floors are not tested: weigh coverage against the answers' agreement."


def _sample_notes(result: TrialResult) -> Iterator[str]:
    configurations = result["configurations"]
    if not result["sample_ids"]:
        yield "No undecided story was sampled, so there is nothing to project."
    for measured in configurations:
        if unread := measured["lacking_undecided"]:
            yield f"Configuration {measured['number']} cannot read {unread} undecided stories."
    if any(measured["seconds_per_story"] for measured in configurations):
        loading = duration(result["load_seconds"])
        yield f"Projections leave out fitting, and the {loading} that loading took."


def _rate(rate: StoredRate) -> str:
    return say.rate((rate["k"], rate["n"], rate["value"], rate["interval"]))


def _counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{label} {count}" for label, count in counts.items() if count) or MISSING
