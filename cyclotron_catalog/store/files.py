"""Reading files within limits, noticing that they changed, and writing them so that they last."""

import io
import os
import stat
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property

from cyclotron_catalog.domain.names import RECORDING
from cyclotron_catalog.errors import InputError

MIB = 2**20
MAX_DOCUMENT_BYTES = 64 * MIB
MAX_FILE_BYTES = 1024 * MIB
MAX_ROWS = 1_000_000
SETTLING_NS = 2 * 10**9
"""The coarsest clock of a common file system. A second edit within one tick could keep the
signature."""

_BLOCK_BYTES = MIB // 16
_LARGE_BYTES = 8 * MIB

StrPath = str | os.PathLike[str]

Changes = Mapping[str, bytes | None]
"""New contents by path inside the catalog. None deletes the file."""


def absolute(path: StrPath) -> str:
    """The path that the user means, with `~` expanded."""
    return os.path.abspath(os.path.expanduser(path))


def read_input(path: StrPath, limit: int = MAX_FILE_BYTES) -> bytes:
    """Read a file that the user named."""
    try:
        return _read(path, limit)
    except OSError as error:
        raise InputError(f"cannot read {os.fspath(path)}: {error.strerror}") from None


def _read(path: StrPath, limit: int) -> bytes:
    with open(path, "rb") as file:
        status = os.fstat(file.fileno())
        if status.st_size <= limit:
            data = file.read() if stat.S_ISREG(status.st_mode) else file.read(limit + 1)
            if len(data) <= limit:
                return data
    raise OSError(0, f"it is larger than the limit of {limit // MIB:,} MiB")


def signatures(root: str, paths: Iterable[str]) -> dict[str, int]:
    """Fold the size, mtime, ctime and inode of each file that exists into an integer.

    Tuples of integers hash alike in every process. Only ctime betrays an edit whose mtime was
    restored. A file behind a permission or a broken link gets 0: it is unreadable, not absent.
    """
    found = {}
    root += "/"
    for path in paths:
        try:
            s = os.stat(root + path)
            found[path] = hash((s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino))
        except (FileNotFoundError, NotADirectoryError):
            if os.path.islink(root + path):
                found[path] = 0
        except OSError:
            found[path] = 0
    return found


class File:
    """A file of the catalog as it was at one moment."""

    def __init__(self, data: bytes, signature: int | None = None) -> None:
        self._data = data
        self.signature = signature
        """None while the file is too young for its signature to be trusted."""

    @cached_property
    def sha256(self) -> str:
        import hashlib  # not needed while signatures match

        return hashlib.sha256(self._data).hexdigest()

    @property
    def data(self) -> bytes:
        return self._data

    def blocks(self) -> Iterator[bytes]:
        """The contents in pieces of whole lines, for a reader that need not hold them all."""
        return _blocks(io.BytesIO(self.data))


class _UnreadableFile(File):
    """Its hash is the reason, so that the index notices when that changes."""

    def __init__(self, reason: str) -> None:
        super().__init__(b"")
        self.sha256 = reason

    @property
    def data(self) -> bytes:
        raise InputError(f"cannot be read: {self.sha256}")


class _LargeFile(File):
    """It stays on disk, so each reading makes sure that it saw the bytes that were hashed."""

    def __init__(self, path: str, signature: int | None) -> None:
        import hashlib

        super().__init__(b"", signature)
        self._path = path
        with open(path, "rb") as file:
            self._version = _version(file)
            self.sha256 = hashlib.file_digest(file, "sha256").hexdigest()

    @property
    def data(self) -> bytes:
        (whole,) = self._reread(whole=True)
        return whole

    def blocks(self) -> Iterator[bytes]:
        return self._reread(whole=False)

    def _reread(self, *, whole: bool) -> Iterator[bytes]:
        try:
            with open(self._path, "rb") as file:
                yield from [file.read()] if whole else _blocks(file)
                if _version(file) != self._version:
                    raise OSError(0, "it changed while it was read")
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}") from None


def _version(file: io.BufferedReader) -> tuple[int, ...]:
    status = os.fstat(file.fileno())
    return status.st_ino, status.st_size, status.st_mtime_ns


def _blocks(stream: io.BufferedIOBase) -> Iterator[bytes]:
    while block := stream.read(_BLOCK_BYTES):
        yield block + stream.readline()


class Snapshot:
    """The catalog's files, each taken at most once, as they will be after the `pending` changes."""

    def __init__(self, root: str, pending: Changes | None = None) -> None:
        self.root = root
        self._pending = pending or {}
        self._files: dict[str, File | None] = {}

    def get(self, path: str) -> File | None:
        """The file, or None if there is none."""
        if path not in self._files:
            self._files[path] = self._take(path)
        return self._files[path]

    def exists(self, path: str) -> bool:
        """Whether there is such a file, without reading it."""
        if path in self._pending:
            return self._pending[path] is not None
        return os.path.exists(f"{self.root}/{path}")

    def _take(self, path: str) -> File | None:
        if path in self._pending:
            data = self._pending[path]
            return None if data is None else File(data)
        now_ns = time.time_ns()
        # The signature is taken before reading, so that a later edit shows as a change.
        signature = signatures(self.root, [path]).get(path)
        if signature is None:
            return None
        full_path = f"{self.root}/{path}"
        limit = MAX_DOCUMENT_BYTES if path.endswith(RECORDING) else MAX_FILE_BYTES
        try:
            status = os.stat(full_path)
            if now_ns - status.st_ctime_ns <= SETTLING_NS:
                signature = None
            if _LARGE_BYTES < status.st_size <= limit:
                return _LargeFile(full_path, signature)
            return File(_read(full_path, limit), signature)
        except OSError as error:
            return _UnreadableFile(error.strerror or str(error))


def write_durably(path: str, data: bytes) -> None:
    """Write a file, and hand it to the drive."""
    with open(path, "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def sync_folder(path: str, *, flush_drive: bool = False) -> None:
    """Make the renames in a folder last. Windows has no such call.

    On macOS, `fsync` only hands data to the drive, which may keep it in its cache or reorder it.
    With `flush_drive`, the drive stores all that it was handed. That is slow, so it is for the
    points on which a change's safety turns.
    """
    if os.name != "posix":
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
        if flush_drive and sys.platform == "darwin":
            import fcntl

            with suppress(OSError):  # a network share may not offer it
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)
