"""Collections, trials and worker runs, in words and tables. A trial's table names no winner."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.trials import Run
from cyclotron_catalog.presentation import blocks as say
from cyclotron_catalog.presentation.blocks import MISSING, Block, Table


def configuration(settings: Mapping[str, Any]) -> str:
    """As --config takes it."""
    leading = ("engine", "preset")
    ordered = sorted(settings, key=lambda field: (field not in leading, field == "floor", field))
    fields = {
        field: "+".join(settings[field]) if field == "columns" else settings[field]
        for field in ordered
    }
    return ",".join(f"{field}={say.text(value)}" for field, value in fields.items() if value != "")


def provenance(counts: Mapping[str, int]) -> str:
    return "\n".join(f"Labels of {count} verdicts: {source}" for source, count in counts.items())


def duration(seconds: float | None) -> str:
    if seconds is None:
        return MISSING
    for unit, size in [("h", 3600), ("min", 60), ("s", 1)]:
        if seconds >= size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds * 1000:.3g} ms"


def ledger_table(runs: Sequence[Run]) -> Table:
    rows = [
        [
            r.id,
            r.kind,
            r.collection,
            r.trigger,
            r.status,
            progress(r),
            duration(r.duration_ms and r.duration_ms / 1000),
        ]
        for r in runs
    ]
    return Table(
        "", ["id", "kind", "collection", "trigger", "status", "progress", "took"], rows, "<<<<<>"
    )


def progress(run: Run) -> str:
    return MISSING if run.total is None else f"{run.done}/{run.total}"


def run_blocks(run: Run) -> Iterator[Block]:
    yield f"{run.kind} {run.id} on {run.collection}: {run.status}"
    if run.status == "queued":
        yield "It waits for `runner`."
    elif run.status == "running":
        yield f"Answered so far: {progress(run)}"
    yield from outcome(run)
    if run.trial and run.result:
        yield f"To choose configuration N: `trial use {run.id} N`."


def outcome(run: Run) -> Iterator[Block]:
    if run.error:
        yield run.error + (
            f" (fingerprint {run.error_fingerprint})" if run.error_fingerprint else ""
        )
    if run.result and run.trial:
        yield from _trial(run.result)
    elif not run.result and not run.trial and run.done and run.finished_at:
        yield "The decisions that it made are kept; `worker run` decides the rest."
    elif run.result:
        yield (
            f"{run.result['decided']} stories decided under {configuration(run.result['settings'])}; "
            f"it abstained on {run.result['abstained']}, which go to the review queue."
        )


def _trial(result: Document) -> Iterator[Block]:
    measured = result["configurations"]
    numbered = [[str(c["number"]), configuration(c["settings"])] for c in measured]
    yield Table("Configurations", ["N", "settings"], numbered, "><")
    if result["verdict_ids"]:
        yield from _on_verdicts(result)
    else:
        yield "There are no verdicts yet, so there is no agreement to measure."
    if result["sample_ids"]:
        yield from _on_sample(result)
    else:
        yield "No undecided story was sampled, so there is nothing to project."
    if reasons := [f"Configuration {c['number']}: {c['reason']}." for c in measured if c["reason"]]:
        yield "\n".join(reasons)


def _on_verdicts(result: Document) -> Iterator[Block]:
    measured, drawn = result["configurations"], len(result["verdict_ids"])
    rows = [
        [
            str(c["number"]),
            say.rate((c["agreed"], c["verdicts"], c["agreement"], c["agreement_interval"])),
            say.percent(c["coverage"]),
            say.percent(c["answered_agreement"]),
            say.decimal(c["macro_f1"]),
            str(c["lacking"]),
        ]
        for c in measured
    ]
    headings = [
        "N",
        "agreement (95% interval)",
        "coverage",
        "among the answered",
        "macro F1",
        "not read",
    ]
    most = max(c["verdicts"] for c in measured) or drawn
    up_to = "up to " * any(0 < c["verdicts"] < most for c in measured)
    yield Table(
        f"On the verdicts: agreement on {up_to}{most} recorded decisions", headings, rows, ">"
    )
    notes = [
        "These are the stories that people happened to decide, not a random sample of the collection."
    ]
    baseline = say.percent(result["majority_baseline"])
    notes.append(f"Always giving the commonest verdict would agree on {baseline} of all {drawn}.")
    if drawn < result["verdicts_total"]:
        notes.append(
            f"They were drawn from {result['verdicts_total']} verdicts (seed {result['seed']})."
        )
    notes.append(provenance(result["provenance"]))
    if result["conflicts"]:
        notes.append(
            f"Sources conflict on {result['conflicts']} verdicts; the column wins, then the newest recording."
        )
    if result["outside_labels"]:
        notes.append(
            f"{result['outside_labels']} verdicts are outside the active labels, and count as misses."
        )
    if len({c["settings"]["floor"] for c in measured}) > 1:
        notes.append(
            "Different floors are not tested: weigh coverage against agreement among the answered."
        )
    yield "\n".join(notes)
    if result["tests"]:
        tests = [
            [
                *(str(t[key]) for key in ("a", "b", "scored", "only_a", "only_b")),
                say.points(t["difference"]),
                say.point_range(t["interval"]),
                say.p_value(t["p"]),
                say.p_value(t["p_holm"]),
            ]
            for t in result["tests"]
        ]
        headings = ["a", "b", "scored", "only a", "only b", "a - b", "95% interval", "p", "Holm p"]
        yield Table("Exact McNemar tests between equal floors, in points", headings, tests, ">")


def _on_sample(result: Document) -> Iterator[Block]:
    rows = [
        [
            str(c["number"]),
            say.percent(c["abstention_rate"]),
            say.percent(c["largest_share"]),
            say.decimal(c["entropy_bits"]),
            duration(c["seconds_per_story"]),
            str(c["pending"]),
            duration(c["projected_hours"] and c["projected_hours"] * 3600),
            ", ".join(f"{label} {count}" for label, count in c["distribution"].items()) or MISSING,
        ]
        for c in result["configurations"]
    ]
    title = f"On {len(result['sample_ids'])} of the {result['scope']} undecided stories (seed {result['seed']})"
    headings = [
        "N",
        "abstains",
        "largest share",
        "entropy, bits",
        "a story",
        "pending",
        "projected",
        "distribution",
    ]
    yield Table(title, headings, rows, ">>>>>>><")
    unread = [
        f"{c['lacking_undecided']} for {c['number']}"
        for c in result["configurations"]
        if c["lacking_undecided"]
    ]
    if unread:
        yield f"Undecided stories that a configuration cannot read, and would leave to people: {', '.join(unread)}."
    if any(c["seconds_per_story"] for c in result["configurations"]):
        yield f"Projections leave out fitting, and the {duration(result['load_seconds'])} that loading took."
