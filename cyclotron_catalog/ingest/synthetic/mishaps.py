"""What the engine leaves when something goes wrong. Each function alters a finished mode's folder.

A `cycle` is a story's position, as in results.json. Kill a run last, and compress it after that.
"""

import gzip
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.ingest.runs.directory import LOG, PROTOCOL, RESULTS
from cyclotron_catalog.ingest.synthetic.event_log import edited_events


def kill(mode_folder: Path, cycle: int) -> None:
    """The process died just after this cycle's prediction, and so wrote no results.json."""
    with edited_events(mode_folder) as events:
        prediction = next(i for i in _span(events, cycle) if events[i]["kind"] == "prediction")
        del events[prediction + 1 :]
    (mode_folder / RESULTS).unlink()


def fail(mode_folder: Path, cycle: int, *, paid: bool = False) -> None:
    """This cycle failed once, which used up a number in the log.

    With `paid` it failed at its very end, after its calls, its prediction and any label.
    """
    with edited_events(mode_folder) as events:
        span = _span(events, cycle)
        kinds = ["cycle-started"]
        if paid:
            kinds += ["decision-response", "prediction", "human-feedback"]
        attempt = [events[i] for i in span if events[i]["kind"] in kinds]
        where = {key: attempt[-1][key] for key in ("created_at", "cycle_number", "cycle_item_id")}
        attempt.append(where | {"kind": "cycle-failed"})
        failed = [event | {"cycle_id": f"failed-{where['cycle_number']}"} for event in attempt]
        for event in events[span.start :]:
            event["cycle_number"] += 1
        events[span.start : span.start] = failed


def resume(mode_folder: Path, cycle: int) -> None:
    """The run was started again at this cycle, so results.json lacks the earlier ones."""
    with _edited_json(mode_folder / RESULTS) as results:
        results["cycles"] = [c for c in results["cycles"] if c["cycle_number"] >= cycle]
        results["resumed_from_cycles"] = cycle - 1


def seed_answers(mode_folder: Path, cycles: int) -> None:
    """The answers of the first cycles came from an earlier run's cache, and cost nothing."""
    with edited_events(mode_folder) as events:
        for event in events[: _span(events, cycles).stop]:
            if event["kind"] == "decision-response":
                event["kind"] = "features-cached"
                del event["usage"]
    with _edited_json(mode_folder.parent / PROTOCOL) as protocol:
        protocol["seeded_answers"] = {"source": f"/synthetic/earlier-run/all/{LOG}"}


def reject_rubric(mode_folder: Path, cycle: int) -> None:
    """The gate rejected this cycle's rubric, which the engine calls provisional all the same."""
    verdict = {"promoted": False, "activated": False, "validation_status": "provisional"}
    with edited_events(mode_folder) as events:
        activation, step = (
            events[i] for i in _span(events, cycle) if events[i].get("step_stage") == "rubric"
        )
        events.remove(activation)
        step["result"] |= verdict
    with _edited_json(mode_folder / RESULTS) as results:
        for entry in results["cycles"]:
            if entry["cycle_number"] == cycle:
                entry["outcomes"][0]["result"] |= verdict


def compress(mode_folder: Path, name: str = LOG) -> None:
    """Somebody ran gzip on one of the mode's files."""
    path = mode_folder / name
    path.with_name(f"{name}.gz").write_bytes(gzip.compress(path.read_bytes(), 1, mtime=0))
    path.unlink()


def _span(events: list[Document], cycle: int) -> range:
    """The positions of the events of the attempt that completed this cycle."""
    completed = [event["cycle_id"] for event in events if event["kind"] == "cycle-completed"]
    own = [i for i, event in enumerate(events) if event["cycle_id"] == completed[cycle - 1]]
    return range(own[0], own[-1] + 1)


@contextmanager
def _edited_json(path: Path) -> Iterator[Document]:
    document = json.loads(path.read_bytes())
    yield document
    path.write_text(json.dumps(document, indent=2))
