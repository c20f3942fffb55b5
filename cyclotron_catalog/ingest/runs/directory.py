"""Finding runs on disk, and the folder of the feedback mode to read in each."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cyclotron_catalog.errors import InputError

PROTOCOL = "protocol.json"
RESULTS = "results.json"
LOG = "runtime.sqlite3"
CARD = re.compile(r"(?P<run>.*)\.card(\.\d+)?\.json")

_PHASED = re.compile(r"first_\d+_all_then_half|publish_priority_taper")


class RunPath(NamedTuple):
    """A run's directory, and the mode if the user named that mode's own folder."""

    run_dir: Path
    mode: str | None = None

    def __str__(self) -> str:
        return str(self.run_dir / (self.mode or ""))


def run_at(path: Path) -> RunPath:
    """The run that `path` names, which is its directory or the folder of one of its modes."""
    if not (path / PROTOCOL).exists() and path.is_dir():
        for mode_folder in (path, path.resolve()):
            if (mode_folder.parent / PROTOCOL).exists():
                return RunPath(mode_folder.parent, mode_folder.name)
    return RunPath(path)


def runs_at(path: Path) -> list[RunPath]:
    """The run that `path` names, or else the runs in that folder. A link to one is left out."""
    run = run_at(path)
    if run.mode or not path.is_dir() or (path / PROTOCOL).exists():
        return [run]
    folders = sorted(filter(_may_be_a_run, path.iterdir()))
    originals = {folder.resolve() for folder in folders if not folder.is_symlink()}
    found = [f for f in folders if not f.is_symlink() or f.resolve() not in originals]
    return [RunPath(folder) for folder in found] or [run]


def _may_be_a_run(path: Path) -> bool:
    """A run that lost its protocol, or that cannot be read, is still taken, so that it is named."""
    try:
        return path.is_dir() and ((path / PROTOCOL).exists() or bool(modes(path)))
    except PermissionError:
        return not path.name.startswith(".") and path.name != "lost+found"


def stored(mode_folder: Path, name: str) -> Path | None:
    """The mode's file of this name, as the engine wrote it or compressed with gzip."""
    for path in (mode_folder / name, mode_folder / f"{name}.gz"):
        if path.is_file():
            return path
    return None


def modes(run_dir: Path, planned: Sequence[str] = ()) -> list[str]:
    """The names of the modes that were started, however they ended."""
    return sorted(
        folder.name
        for folder in run_dir.iterdir()
        if folder.is_dir()
        and (folder.name in planned or stored(folder, LOG) or stored(folder, RESULTS))
    )


def same_mode(one: str, other: str) -> bool:
    """Whether two names are one mode's. Its policy may have hyphens for a folder's underscores."""
    return one.replace("-", "_") == other.replace("-", "_")


def choose_mode(run: RunPath, found: Sequence[str], wanted: str | None) -> str:
    """The name of the mode folder to read, of those `found`."""
    if run.mode and wanted and not same_mode(run.mode, wanted):
        raise InputError(f"{run} is the folder of another mode than {wanted!r}; leave out `mode=`")
    wanted = run.mode or wanted
    if not found:
        raise InputError(f"{run.run_dir} has no mode folder with an event log, {LOG}")
    if wanted is None and len(found) == 1:
        return found[0]
    for mode in found:
        if same_mode(mode, wanted or "all"):
            return mode
    problem = f"has no mode {wanted!r}" if wanted else "has several modes"
    raise InputError(f"{run.run_dir} {problem}; choose one with `mode=`: {', '.join(found)}")


def policy_name(mode: str) -> str:
    """The name that results.json gives the policy of a mode folder."""
    return mode.replace("_", "-") if _PHASED.fullmatch(mode) else mode
