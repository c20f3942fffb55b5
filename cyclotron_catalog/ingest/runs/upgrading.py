"""Upgrading recordings of the catalog: some, or all."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from cyclotron_catalog.domain.options import require_declared
from cyclotron_catalog.errors import InputError, NotFoundError, RefusedError, bullets
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.ingest.runs.corpus import CorpusFile
from cyclotron_catalog.ingest.runs.options import UpgradeOptions
from cyclotron_catalog.ingest.runs.upgrade import RecordingUpgrade
from cyclotron_catalog.store import layout
from cyclotron_catalog.store.files import Snapshot, absolute
from cyclotron_catalog.store.folder import Folder

if TYPE_CHECKING:
    from cyclotron_catalog.index.session import Session


def upgrade(index: Index, *ids: str, **options: Unpack[UpgradeOptions]) -> bool:
    """Give older recordings what they lack, and say whether any file changed.

    Each recording is one change. Those that fail are named in one error, once the rest are done.
    """
    require_declared(options, UpgradeOptions)
    chosen = _chosen(index, ids, options)
    corpus = options.get("corpus", ())
    paths = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
    keep_columns = options.get("keep_columns", ())
    corpora = [CorpusFile(Path(absolute(path)), keep_columns) for path in paths]
    if keep_columns and not corpora:
        raise InputError("`keep_columns=` names a column of the corpus; give `corpus=` too")
    any_changed = False
    failures: dict[str, Exception] = {}
    for id in chosen:
        work = partial(_upgrade_one, index, id, options, corpora)
        try:
            changed = index.write(f"upgrade {id}", index.documents_of(id), work)
        except (InputError, NotFoundError, RefusedError) as error:
            if len(chosen) == 1:
                raise
            failures[id] = error
            continue
        any_changed = any_changed or changed
        if on_done := options.get("on_done"):
            on_done(id, changed)
    if failures:
        heading = f"{len(failures)} of the {len(chosen)} recordings could not be upgraded"
        raise InputError(bullets(heading, [f"{id}: {error}" for id, error in failures.items()]))
    return any_changed


def _chosen(index: Index, ids: tuple[str, ...], options: UpgradeOptions) -> list[str]:
    if bool(ids) == options.get("all", False):
        raise InputError("name the recordings to upgrade, or give `all=True`, but not both")
    if options.get("run_dir") and len(set(ids)) != 1:
        raise InputError("`run_dir=` is the run of one recording; name only that one")
    with index.explained():
        layout.require_catalog(index.root)
        known = [layout.existing(index.root, id) for id in dict.fromkeys(ids)]
        return known or layout.recording_ids(index.root)


def _upgrade_one(
    index: Index, id: str, options: UpgradeOptions, corpora: list[CorpusFile], session: "Session"
) -> bool:
    folder = Folder(Snapshot(index.root), id)
    if folder.recording.imported:
        return False
    named = options.get("run_dir")
    run_dir = Path(absolute(named)) if named else None
    plan = RecordingUpgrade(folder, run_dir, index.warn)
    digest = plan.corpus_sha256
    corpus = next((file for file in corpora if digest and file.has_hash(digest)), None)
    if corpus is None and not plan.has_corpus:
        review = folder.recording.review
        if corpora and not options.get("all"):
            raise RefusedError(_why_no_corpus(id, digest))
        if corpora:
            index.warn(_why_no_corpus(id, digest))
        elif review.stories_reviewed != review.stories_total:
            index.warn(f"{id} still lacks its unrevealed labels; run `upgrade {id} corpus=FILE`")
    return session.commit(plan.changes(corpus))


def _why_no_corpus(id: str, digest: str | None) -> str:
    if digest:
        return f"no file that was given is the corpus of {id}, whose sha256 starts {digest[:12]}"
    return f"{id} does not know the hash of its corpus; run `upgrade {id} run_dir=RUN corpus=FILE`"
