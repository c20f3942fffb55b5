"""Adding runs to the catalog."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cyclotron_catalog.domain.names import DEFAULT_WINDOW, Document
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.store.files import Snapshot, StrPath, absolute
from cyclotron_catalog.store.folder import Folder

if TYPE_CHECKING:
    from cyclotron_catalog.index.session import Session


def add(
    index: Index,
    run_dir: StrPath,
    *,
    id: str,
    title: str,
    corpus_manifest: StrPath,
    corpus: StrPath,
    summary: str = "",
    notices: Sequence[str] = (),
    tags: Sequence[str] = (),
    mode: str | None = None,
    cycles: int | None = None,
    window_size: int = DEFAULT_WINDOW,
    decision_model_price: str | None = None,
    optimizer_price: str | None = None,
    prices: StrPath | None = None,
    engine_commit: str | None = None,
    replicate_of: str | None = None,
    replace: bool = False,
) -> Document:
    """Record a run directory as a draft, and return its recording.json."""
    from cyclotron_catalog.ingest.adding import add_draft
    from cyclotron_catalog.ingest.runs.recorded import RunRequest, run_files
    from cyclotron_catalog.store.revise import description

    request = RunRequest(
        run_dir=Path(absolute(run_dir)),
        corpus_manifest=Path(absolute(corpus_manifest)),
        corpus=Path(absolute(corpus)),
        mode=mode,
        cycles=cycles,
        window_size=window_size,
        decision_model_price=decision_model_price,
        optimizer_price=optimizer_price,
        prices=Path(absolute(prices)) if prices else None,
        engine_commit=engine_commit,
        replicate_of=replicate_of,
    )
    described = {"id": id} | description(title, summary, notices, tags)
    return add_draft(index, described, replace, lambda: run_files(described, request, index.warn))


def upgrade(index: Index, id: str, *, run_dir: StrPath | None = None) -> bool:
    from cyclotron_catalog.ingest.runs import upgrade as upgrading

    def work(session: "Session") -> bool:
        folder = Folder(Snapshot(index.root), id)
        run = Path(absolute(run_dir)) if run_dir else None
        return session.commit(upgrading.upgrade(folder, run, index.warn))

    return index.write(f"upgrade {id}", index.recordings(id), work)
