"""What a recording says about itself, and which recordings share a setup."""

import json
import sqlite3
from collections.abc import Iterable

from cyclotron_catalog.domain.names import LABELS, Document
from cyclotron_catalog.domain.settings import settings_of
from cyclotron_catalog.domain.setup_groups import group_by_settings
from cyclotron_catalog.errors import RefusedError, bullets
from cyclotron_catalog.index import queries, setup_queries


class Setup:
    """What a recording says about itself.

    `summary` is its row of `recording_summary`. `setup` and `benchmark` are the blocks of
    recording.json, and `kept` is `source.settings`.
    """

    def __init__(
        self, summary: Document, setup: Document, benchmark: Document, kept: Document | None
    ) -> None:
        self.id: str = summary["id"]
        self.imported: bool = summary["kind"] == "imported"
        self.summary = summary
        self.setup = setup
        self.benchmark = benchmark
        self.positive_label: str | None = setup.get("positive_label", LABELS[0])
        self.settings = settings_of(setup, benchmark, kept)


def read_setup(db: sqlite3.Connection, id: str) -> Setup:
    """Read a recording's setup from the index, or refuse with the reason why it is not there."""
    row = setup_queries.described(db, id)
    if row is None:
        reasons = queries.problems(db, unit=id).values() or ["it is gone"]
        raise RefusedError(bullets(f"cannot use {id}", reasons))
    setup = json.loads(row["setup"])
    benchmark = json.loads(row["benchmark"] or "{}")
    return Setup(row, setup, benchmark, json.loads(row.get("settings") or "null"))


def setup_from_document(document: Document) -> Setup:
    """The setup of a file that is in no catalog, from the recording.json that it would get."""
    setup = document["setup"]
    summary = {
        "id": document["id"],
        "kind": document["kind"],
        "title": document.get("title"),
        "decision_model": setup.get("decision_model"),
        "label_provenance": setup["corpus"].get("label_provenance"),
        "corpus_sha256": setup["corpus"].get("sha256"),
        "review_policy": None,
        "replicate_of": None,
        "engine_commit": None,
        "usd_total": None,
        "cost_estimated": False,
    }
    return Setup(summary, setup, document.get("benchmark") or {}, None)


def one_setup(a: Setup, b: Setup) -> bool:
    """Whether two recordings are runs of one setup, as far as is known.

    An import says too little about itself, so imports are one setup only when a set names them.
    """
    if a.imported or b.imported:
        named = a.summary["replicate_of"]
        return (
            a.imported and b.imported and named is not None and named == b.summary["replicate_of"]
        )
    return not a.settings.differ_from(b.settings)


def group_by_setup(recordings: Iterable[Setup]) -> list[list[Setup]]:
    """Gather the recordings of each setup: runs by their settings, and imports by their set."""
    runs = {}
    imports: dict[tuple[str, str], list[Setup]] = {}
    for recording in recordings:
        if not recording.imported:
            runs[recording.id] = recording
            continue
        named = recording.summary["replicate_of"]
        key = ("set", named) if named else ("alone", recording.id)
        imports.setdefault(key, []).append(recording)
    groups = group_by_settings({id: run.settings for id, run in runs.items()})
    return [[runs[id] for id in ids] for ids in groups] + list(imports.values())


def repeats(recordings: Iterable[Setup]) -> dict[str, str]:
    """Each recording whose run an earlier one already holds, with that one's id."""
    firsts: dict[str, list[Setup]] = {}
    found = {}
    for recording in recordings:
        alike = firsts.setdefault(recording.summary.get("predictions_sha256") or recording.id, [])
        first = next((other for other in alike if _one_run(recording, other)), None)
        if first:
            found[recording.id] = first.id
        else:
            alike.append(recording)
    return found


def _one_run(a: Setup, b: Setup) -> bool:
    """Whether two recordings with the same predictions are of one run, as far as is known."""
    keys = [a.summary["run_key"], b.summary["run_key"]]
    return None in keys or keys[0] == keys[1]
