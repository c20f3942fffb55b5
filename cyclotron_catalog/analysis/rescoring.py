"""Taking the gold labels of runs from a corpus file."""

from collections.abc import Sequence
from pathlib import Path

from cyclotron_catalog.analysis.subject import Labels, Subject
from cyclotron_catalog.errors import InputError, RefusedError
from cyclotron_catalog.ingest.runs.corpus import CorpusFile
from cyclotron_catalog.store.files import StrPath, absolute

_RESCORE = "If it holds corrected labels, give `rescore=True`"


def score_against(subjects: Sequence[Subject], corpus: StrPath, *, rescore: bool) -> int | None:
    """Give every story its label in the corpus, and with `rescore` count those that changed.

    Without `rescore`, the file must be the one that each recording names.
    """
    for subject in subjects:
        _require_run(subject, rescore)
    path = Path(absolute(corpus))
    file = CorpusFile(path)
    if not rescore:
        _require_hashes(file, subjects)
    stories = file.stories
    changed = set()
    for subject in subjects:
        labels = subject.labels
        gold: Labels = []
        for id, known in zip(subject.column("story_id"), subject.gold, strict=True):
            if id not in stories:
                raise InputError(f"{path} lacks the story {id}, which {subject.id} decided")
            label = stories[id].gold
            if label not in labels:
                raise InputError(f"{path} labels {id} {label!r}, and not {' or '.join(labels)}")
            if known not in (None, label):
                if not rescore:
                    raise RefusedError(f"{subject.id} and {path} conflict on {id}. {_RESCORE}")
                changed.add(id)
            gold.append(label)
        subject.replace_gold(gold)
    return len(changed) if rescore else None


def _require_hashes(file: CorpusFile, subjects: Sequence[Subject]) -> None:
    try:
        for subject in subjects:
            file.require_hash(subject.setup.summary["corpus_sha256"], subject.id)
    except InputError as error:
        raise InputError(f"{error}. {_RESCORE}") from None


def _require_run(subject: Subject, rescore: bool) -> None:
    if subject.setup.imported:
        raise RefusedError(
            f"{subject.id} is imported, so it has no corpus; import it again with every gold label"
        )
    has_hash = subject.setup.summary["corpus_sha256"]
    if None in subject.column("story_id") or not (has_hash or rescore):
        raise RefusedError(
            f"{subject.id} lacks its corpus hash or story ids; "
            f"run `upgrade {subject.id} run_dir=RUN`"
        )
