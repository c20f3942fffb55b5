"""Reading files within limits, noticing that they changed, and writing them so that they last."""

import os
import stat
import time
from collections.abc import Mapping

from cyclotron_catalog.domain.names import RECORDING
from cyclotron_catalog.errors import InputError

MIB = 2**20
MAX_DOCUMENT_BYTES = 64 * MIB
MAX_FILE_BYTES = 1024 * MIB
MAX_ROWS = 1_000_000
SETTLING_NS = 2 * 10**9
"""The coarsest clock of a common file system. A second edit within one tick could keep the signature."""

StrPath = str | os.PathLike[str]

Changes = Mapping[str, bytes | None]
"""New contents by path inside the catalog. None deletes the file."""


def absolute(path: StrPath) -> str:
    """The path that the user means, with `~` expanded."""
    return os.path.abspath(os.path.expanduser(path))


def read_input(path: str | os.PathLike[str], limit: int = MAX_FILE_BYTES) -> bytes:
    """A file that the user named."""
    try:
        return _read(path, limit)
    except OSError as error:
        raise InputError(f"cannot read {os.fspath(path)}: {error.strerror}") from None


def _read(path: str | os.PathLike[str], limit: int) -> bytes:
    with open(path, "rb") as file:
        status = os.fstat(file.fileno())
        if status.st_size <= limit:
            data = file.read() if stat.S_ISREG(status.st_mode) else file.read(limit + 1)
            if len(data) <= limit:
                return data
    raise OSError(0, f"it is larger than the limit of {limit // MIB:,} MiB")


def signatures(root: str, paths: list[str]) -> dict[str, int]:
    """Size, mtime, ctime and inode of each file that exists, folded into an integer. Tuples of integers hash alike
    in every process. Only ctime betrays an edit whose mtime was restored. A file that may exist, but is out of reach
    behind a permission or a broken link, gets 0: it is unreadable, not absent."""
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

    def __init__(
        self, data: bytes, signature: int | None = None, failure: str | None = None
    ) -> None:
        import hashlib  # not needed while signatures match

        self._data, self._failure = data, failure
        self.sha256 = failure or hashlib.sha256(data).hexdigest()
        self.signature = signature
        """None while the file is too young for its signature to be trusted."""

    @property
    def data(self) -> bytes:
        if self._failure:
            raise InputError(f"cannot be read: {self._failure}")
        return self._data


class Snapshot:
    """The catalog's files, each read at most once, as they will be after the `pending` changes."""

    def __init__(self, root: str, pending: Changes | None = None) -> None:
        self.root = root
        self._files = {
            path: None if data is None else File(data) for path, data in (pending or {}).items()
        }

    def get(self, path: str) -> File | None:
        if path not in self._files:
            self._files[path] = self._take(path)
        return self._files[path]

    def _take(self, path: str) -> File | None:
        now_ns = time.time_ns()
        signature = signatures(self.root, [path]).get(
            path
        )  # before reading: a later edit then shows as a change
        if signature is None:
            return None
        full_path = f"{self.root}/{path}"
        try:
            data = _read(
                full_path, MAX_DOCUMENT_BYTES if path.endswith(RECORDING) else MAX_FILE_BYTES
            )
            settled = now_ns - os.stat(full_path).st_ctime_ns > SETTLING_NS
        except OSError as error:
            return File(b"", failure=error.strerror)
        return File(data, signature if settled else None)


def write_durably(path: str, data: bytes) -> None:
    with open(path, "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def sync_folder(path: str) -> None:
    """Make the renames in a folder last. Windows has no such call."""
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
