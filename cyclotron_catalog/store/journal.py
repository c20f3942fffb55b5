"""Changing several files as one. The caller holds the lock.

New contents are staged and synced first, and then a plan is renamed into place. Until a file has
moved, the catalog is wholly old, and the plan of a killed command is dropped: git may have changed
branches since. Once one has moved, any command finishes the plan, so the catalog is wholly new.
"""

import errno
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

import msgspec

from cyclotron_catalog.domain.encoding import parsing, sha256
from cyclotron_catalog.domain.names import RECORDING
from cyclotron_catalog.errors import RefusedError, StorageError
from cyclotron_catalog.store import layout
from cyclotron_catalog.store.files import Changes, Snapshot, sync_folder, write_durably


class Move(msgspec.Struct, omit_defaults=True):
    """One rename of a plan, with the file's hash before and after. None is an absent file.

    New contents move in from the journal, and a deleted file moves out to it. So the journal
    shows which moves were made, whatever has happened to the catalog since.
    """

    path: str
    before: str | None
    after: str | None
    to: str | None = None
    """The new name, where `path` is a folder that moves whole."""


def plan(root: str, changes: Changes) -> list[Move]:
    """The moves that change something: writes and then deletions, with recording.json last."""
    moves = [
        Move(path, _hash(root, path), None if data is None else sha256(data))
        for path, data in changes.items()
    ]
    needed = [move for move in moves if move.before != move.after]
    return sorted(needed, key=lambda move: (move.after is None, move.path.endswith(RECORDING)))


def commit(root: str, moves: list[Move], changes: Changes) -> None:
    """Make all the moves, or none. A `StorageError` says which of the two it will be."""
    journal = Path(root, layout.JOURNAL)
    try:
        _stage(root, moves, changes)
    except OSError as error:
        _clear(root, moves)
        raise _nothing_changed(root, error) from None
    try:
        _finish(root, moves, made=0)
    except OSError as error:
        if not _count_made(root, moves):
            _clear(root, moves)
            raise _nothing_changed(root, error) from None
        raise _unfinished(journal, error) from None


def recover(root: str, warn: Callable[[str], None]) -> None:
    """Finish or drop the change of a command that was interrupted, and say which."""
    journal = Path(root, layout.JOURNAL)
    if not Path(root, layout.PLAN).exists():
        if journal.exists():
            shutil.rmtree(journal)
        return
    moves = _read_plan(root)
    made = _count_made(root, moves)
    folders = ", ".join(dict.fromkeys(move.path.partition("/")[0] for move in moves))
    try:
        # Once every move is made, an edit is an ordinary edit.
        if made < len(moves):
            if _take_back(root, moves[:made]):
                _clear(root, moves)
                warn(f"an interrupted change to {folders} is dropped; run its command again")
                return
            _require_unedited(root, moves, made)
        _finish(root, moves, made)
    except OSError as error:
        raise _unfinished(journal, error) from None
    warn(f"finished an interrupted change to {folders}")


def _stage(root: str, moves: list[Move], changes: Changes) -> None:
    """Write the new contents and then the plan, and see that they would outlast a power cut."""
    journal = Path(root, layout.JOURNAL)
    journal.mkdir()
    for number, move in enumerate(moves):
        target = Path(root, move.path)
        _require_replaceable(Path(root, move.to or move.path), journal)
        if (data := changes.get(move.path)) is not None:
            write_durably(f"{journal}/{number}", data)
            if move.before:
                shutil.copymode(target, f"{journal}/{number}")
    write_durably(f"{journal}/draft", msgspec.json.encode(moves))
    sync_folder(str(journal))
    sync_folder(str(journal.parent), flush_drive=True)
    os.replace(journal / "draft", Path(root, layout.PLAN))
    sync_folder(str(journal), flush_drive=True)


def _finish(root: str, moves: list[Move], made: int) -> None:
    """Make the moves after the first `made`, sync them, and clear the journal."""
    journal = Path(root, layout.JOURNAL)
    for number, move in enumerate(moves[made:], made):
        target = Path(root, move.path)
        if move.to:
            os.rename(target, Path(root, move.to))
        elif move.after:
            target.parent.mkdir(parents=True, exist_ok=True)
            os.replace(journal / str(number), target)
        else:
            os.replace(target, journal / str(number))
    for folder in {Path(root, parent) for move in moves for parent in Path(move.path).parents}:
        if folder.is_dir():
            sync_folder(str(folder))
    sync_folder(str(journal), flush_drive=True)
    _clear(root, moves)


def _clear(root: str, moves: list[Move]) -> None:
    """Remove the folders that the plan leaves empty, and then the journal.

    The plan goes before the staged files, since one that is gone counts as moved.
    """
    for folder in {Path(move.path).parent for move in moves} - {Path()}:
        with suppress(OSError):  # any file in it keeps it
            Path(root, folder).rmdir()
    with suppress(OSError):
        Path(root, layout.PLAN).unlink(missing_ok=True)
        shutil.rmtree(Path(root, layout.JOURNAL))


def _read_plan(root: str) -> list[Move]:
    path = Path(root, layout.PLAN)
    with parsing(str(path)):
        moves = msgspec.json.decode(path.read_bytes(), type=list[Move])
        named = [Path(name) for move in moves for name in (move.path, move.to) if name]
        if any(name.is_absolute() or ".." in name.parts for name in named):
            raise ValueError("it names a file outside the catalog")
    return moves


def _count_made(root: str, moves: list[Move]) -> int:
    """How many moves were made. They are made in order."""

    def was_made(number: int) -> bool:
        move = moves[number]
        if move.to:
            return not os.path.lexists(f"{root}/{move.path}")
        in_journal = os.path.lexists(f"{root}/{layout.JOURNAL}/{number}")
        return not in_journal if move.after else in_journal

    return len(list(takewhile(was_made, range(len(moves)))))


def _take_back(root: str, made: list[Move]) -> bool:
    """Say whether nothing is left of the moves that were made, as after `git restore`.

    Git leaves new files behind when it puts the old ones back, so those are deleted here.
    """
    standing = [move for move in made if _hash(root, move.path) == move.after]
    if not standing:
        return True
    replaced = [move for move in made if move.before]
    if not replaced or any(_hash(root, move.path) != move.before for move in replaced):
        return False
    for move in standing:
        Path(root, move.path).unlink()
    return True


def _require_unedited(root: str, moves: list[Move], made: int) -> None:
    """Refuse to finish a plan over somebody's later work."""
    for number, move in enumerate(moves):
        if move.to:
            edited = os.path.lexists(f"{root}/{move.to}")
        else:
            edited = _hash(root, move.path) != (move.after if number < made else move.before)
        if edited:
            raise RefusedError(
                f"an interrupted change cannot be finished, because {root}/{move.to or move.path} "
                "was edited since. Undo that edit to let it finish, or delete "
                f"{root}/{layout.JOURNAL} to keep the files as they are and run `check`"
            )


def _hash(root: str, path: str) -> str | None:
    file = Snapshot(root).get(path)
    return file.sha256 if file else None


def _require_replaceable(target: Path, journal: Path) -> None:
    """Fail now for whatever would make the rename fail once other files have moved."""
    folder = next(parent for parent in target.parents if os.path.lexists(parent))
    for code, failed, path in [
        (errno.ENOTDIR, not folder.is_dir(), folder),
        (errno.EACCES, not os.access(folder, os.W_OK), folder),
        (errno.EISDIR, target.is_dir(), target),
        (errno.EXDEV, folder.stat().st_dev != journal.stat().st_dev, folder),
    ]:
        if failed:
            raise OSError(code, os.strerror(code), str(path))


def _nothing_changed(root: str, error: OSError) -> StorageError:
    where = error.filename or f"in {root}"
    return StorageError(f"cannot write {where}: {error.strerror}. Nothing was changed")


def _unfinished(journal: Path, error: OSError) -> StorageError:
    return StorageError(
        f"{error}. The change is saved in {journal}, and the next command finishes it"
    )
