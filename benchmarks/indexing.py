"""Cost follows the job: editing, and the first or a warm query, whatever the stories number."""

import itertools
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.timing import CLI, FLOOR, Cost, process, race, table
from cyclotron_catalog import Catalog
from cyclotron_catalog.domain.encoding import pretty
from cyclotron_catalog.domain.names import PINNED_FILES, RECORDING
from cyclotron_catalog.ingest.synthetic import write_run
from cyclotron_catalog.store.files import SETTLING_NS

_QUERY = "SELECT decision_model, avg(accuracy) FROM recording_summary GROUP BY 1"
_LIST = ("list", "--status", "published")


def _one_run(scratch: Path, stories: int) -> Catalog:
    """A catalog of the one recording `a`."""
    run = write_run(scratch / f"runs-{stories}", count=stories)
    catalog = Catalog(scratch / f"one-of-{stories}")
    catalog.add(**run._asdict(), id="a", title="Synthetic")
    shutil.rmtree(run.run_dir.parent)
    return catalog


def _copies(source: Catalog, count: int) -> Path:
    """A catalog of copies of `a`, whose pinned files are links, so that they take no room."""
    root = Path(f"{source.path}-times-{count}")
    document = source.show("a")
    for number in range(count):
        folder = root / f"r{number}"
        folder.mkdir(parents=True)
        (folder / RECORDING).write_bytes(pretty(document | {"id": folder.name}))
        for name in PINNED_FILES:
            (folder / name).symlink_to(Path(source.path, "a", name))
    return root


def _row(job: str, yardstick: str, ours: Cost, theirs: Cost) -> list[str]:
    memory = f"{ours.mib:.0f}", f"{theirs.mib:.0f}"
    return [job, yardstick, ours.ms, theirs.ms, f"{ours.seconds / theirs.seconds:.2f}", *memory]


def _changes(large: Catalog, small: Catalog) -> Iterator[list[str]]:
    titles = itertools.count()

    def editing(catalog: Catalog) -> Callable[[], Cost]:
        return process(CLI, "edit", "a", "--title", titles.__next__, "--catalog", catalog.path)

    def retiring(catalog: Catalog) -> Callable[[], Cost]:
        command = CLI, "retire", "a", "--catalog", catalog.path
        return process(*command, before=lambda: catalog.unpublish("a"))

    for name, probe in [("edit", editing), ("retire", retiring)]:
        costs = race(probe(large), probe(small), budget_s=5)
        yield _row(f"`{name}` of 100,000 stories", "of 100", *costs)


def _after_a_clone(root: Path, *command: str) -> Callable[[], Cost]:
    def forget() -> None:
        shutil.rmtree(root / ".cyclotron", ignore_errors=True)

    return process(CLI, *command, "--catalog", root, before=forget)


def _queries(large: Catalog, small: Catalog) -> Iterator[list[str]]:
    first_lists = [_after_a_clone(_copies(source, 20), *_LIST) for source in (large, small)]
    costs = race(*first_lists, budget_s=5)
    yield _row("first `list` of 20 recordings of 100,000 stories", "of 100 stories", *costs)

    many = _copies(small, 5000)
    costs = race(_after_a_clone(many, "sql", _QUERY), _after_a_clone(many, *_LIST), budget_s=10)
    yield _row("first `sql` on `recording_summary` at 5,000", "first `list`", *costs)

    time.sleep(SETTLING_NS / 1e9)
    warm = [process(CLI, *command, "--catalog", many) for command in [("sql", _QUERY), _LIST]]
    sql, listing, floor = race(*warm, process(*FLOOR), budget_s=5)
    yield _row("warm `sql` on `recording_summary` at 5,000", "the floor", sql, floor)
    yield _row("warm, filtered `list` at 5,000", "the floor", listing, floor)


def run(scratch: Path) -> None:
    large = _one_run(scratch, 100_000)
    small = _one_run(scratch, 100)
    headings = ["Job", "Yardstick", "Ours, ms", "Yardstick, ms", "Ratio", "Ours, MiB", "Its MiB"]
    table("Cost follows the job", headings, [*_changes(large, small), *_queries(large, small)])
