"""Answering `compare` and `stats`."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cyclotron_catalog.analysis.compare import Comparison
from cyclotron_catalog.analysis.subject import Cycles
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.index import queries
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.freshness import DOCUMENTS
from cyclotron_catalog.store.files import Snapshot, StrPath, absolute

if TYPE_CHECKING:
    from cyclotron_catalog.analysis.stats import Stats


def compare(
    index: Index,
    *ids: str,
    benchmark: str | None = None,
    baseline: str | None = None,
    vary: Sequence[str] = (),
    cycles: Cycles | str | None = None,
    corpus: StrPath | None = None,
    disagreements: int = 0,
    force: bool = False,
) -> Comparison:
    """Paired tests between the named recordings and all those of `benchmark`: every pair, or each to `baseline`."""
    from cyclotron_catalog.analysis import guard
    from cyclotron_catalog.analysis.compare import compare
    from cyclotron_catalog.analysis.subject import Subject, reveal_all

    if not all(isinstance(id, str) for id in ids):
        raise InputError("give the ids one by one, as in compare(a, b) or compare(*ids)")
    members = (
        index.survey(DOCUMENTS, lambda db: queries.benchmark_members(db, benchmark))
        if benchmark
        else []
    )
    names = [*dict.fromkeys([*ids, *members, *filter(None, [baseline])])]
    scope, varied = index.recordings(*names), guard.varied_inputs(vary)
    if len(names) < 2:
        raise InputError(
            "a comparison needs two or more different recordings; `stats ID` describes one"
        )

    def query(db: sqlite3.Connection) -> Comparison:
        subjects = [Subject(db, name, cycles, index.warn) for name in names]
        forced = guard.guard(subjects, varied, force, index.warn)
        if corpus:
            reveal_all(subjects, Path(absolute(corpus)))
        return compare(
            db,
            subjects,
            baseline=baseline,
            varied=varied,
            forced=forced,
            ranged=bool(cycles),
            most=disagreements,
        )

    return index.read(scope, query)


def stats(
    index: Index, id: str, *, cycles: Cycles | str | None = None, corpus: StrPath | None = None
) -> "Stats":
    """Accuracy, calibration and routing of one recording."""
    from cyclotron_catalog.analysis.stats import stats
    from cyclotron_catalog.analysis.subject import Subject, reveal_all
    from cyclotron_catalog.store.folder import Folder

    def query(db: sqlite3.Connection) -> "Stats":
        subject = Subject(db, id, cycles, index.warn)
        if corpus:
            reveal_all([subject], Path(absolute(corpus)))
        return stats(db, subject, Folder(Snapshot(index.root), id))

    return index.read(index.recordings(id), query)
