"""Changing several files as one. The caller holds the lock.

New contents are staged and synced first. Renaming the plan into place is the commit point: before it the catalog
is wholly old, and after it any command can finish the change, so the catalog is wholly new.
"""

import errno
import os
import shutil
from pathlib import Path

import msgspec

from cyclotron_catalog.domain.encoding import parsing, sha256
from cyclotron_catalog.domain.names import RECORDING
from cyclotron_catalog.errors import RefusedError, StorageError
from cyclotron_catalog.store import layout
from cyclotron_catalog.store.files import Changes, Snapshot, sync_folder, write_durably


class Step(msgspec.Struct):
    """One file's hash before and after. None is an absent file."""

    path: str
    before: str | None
    after: str | None


def plan(root: str, changes: Changes) -> list[Step]:
    """The steps that change something, in the order given but with each recording.json last."""
    steps = [
        Step(path, _hash(root, path), None if data is None else sha256(data))
        for path, data in changes.items()
    ]
    return sorted(
        (s for s in steps if s.before != s.after), key=lambda step: step.path.endswith(RECORDING)
    )


def commit(root: str, steps: list[Step], changes: Changes) -> None:
    journal = Path(root, layout.JOURNAL)
    recover(root)  # an earlier commit under the same lock may have left its folder
    try:
        journal.mkdir()
        for number, step in enumerate(steps):
            target = Path(root, step.path)
            _require_replaceable(target, journal)
            if (data := changes[step.path]) is not None:
                write_durably(f"{journal}/{number}", data)
                if step.before:
                    shutil.copymode(target, f"{journal}/{number}")
        write_durably(f"{journal}/draft", msgspec.json.encode(steps))
        sync_folder(str(journal))
        sync_folder(str(journal.parent))
        os.replace(journal / "draft", Path(root, layout.PLAN))
    except OSError as error:
        shutil.rmtree(journal, ignore_errors=True)
        where = f" {error.filename}" if error.filename else f" in {root}"
        raise StorageError(f"cannot write{where}: {error.strerror}. Nothing was changed") from None
    _finish(root, steps)


def recover(root: str) -> None:
    """Finish a change that was committed, and forget one that was not."""
    pending = Path(root, layout.PLAN)
    if pending.exists():
        with parsing(str(pending)):
            steps = msgspec.json.decode(pending.read_bytes(), type=list[Step])
            if any(os.path.isabs(step.path) or ".." in Path(step.path).parts for step in steps):
                raise ValueError("it names a file outside the catalog")
        _finish(root, steps)
    elif pending.parent.exists():
        shutil.rmtree(pending.parent)


def _finish(root: str, steps: list[Step]) -> None:
    journal = Path(root, layout.JOURNAL)
    left, edited = [], []
    for number, step in enumerate(steps):
        staged, found = journal / str(number), _hash(root, step.path)
        done = found == step.after or (step.after is not None and not staged.exists())
        if not done:
            left.append((staged if step.after else None, Path(root, step.path)))
        if found != (step.after if done else step.before):
            edited.append(step.path)
    if left and edited:  # once every file is in place, an edit is an ordinary edit
        raise RefusedError(
            f"an interrupted change cannot be finished, because {root}/{edited[0]} was edited since. "
            f"Undo that edit to let it finish, or delete {journal} to keep the files as they are and run `check`"
        )
    try:
        sync_folder(str(journal))  # the plan must last before any file moves
        for source, target in left:
            if source:
                target.parent.mkdir(parents=True, exist_ok=True)
                os.replace(source, target)
            else:
                target.unlink()
        for folder in {Path(root, parent) for step in steps for parent in Path(step.path).parents}:
            if folder.is_dir():
                sync_folder(str(folder))
        Path(root, layout.PLAN).unlink()
    except OSError as error:
        raise StorageError(
            f"{error}. The change is saved in {journal}, and the next command finishes it"
        ) from None
    shutil.rmtree(journal, ignore_errors=True)


def _hash(root: str, path: str) -> str | None:
    file = Snapshot(root).get(path)
    return file.sha256 if file else None


def _require_replaceable(target: Path, journal: Path) -> None:
    """Fail now for whatever would make the rename fail after the commit point."""
    folder = next(parent for parent in target.parents if os.path.lexists(parent))
    for code, failed, path in [
        (errno.ENOTDIR, not folder.is_dir(), folder),
        (errno.EACCES, not os.access(folder, os.W_OK), folder),
        (errno.EISDIR, target.is_dir(), target),
        (errno.EXDEV, folder.stat().st_dev != journal.stat().st_dev, folder),
    ]:
        if failed:
            raise OSError(code, os.strerror(code), str(path))
