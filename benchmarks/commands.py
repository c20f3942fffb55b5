"""Each command as a process and as its Python call, on a usual catalog and on two larger ones."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from benchmarks.catalogs import Bench, write_backlog
from benchmarks.timing import CLI, FLOOR, call, process, race, table

_SIZES = [(500, 280), (5000, 280), (50, 2800)]
_fresh = count()


class Case(NamedTuple):
    """One job in its two forms. `before` sets the scene for each turn."""

    name: str
    arguments: Sequence[object]
    python: Callable[[], object]
    before: Callable[[], object] | None = None


def run(scratch: Path) -> None:
    benches = [Bench(scratch, *size) for size in _SIZES]
    headings = ["Recordings, of so many stories", *(f"{n:,} of {count:,}" for n, count in _SIZES)]
    title = "{}: process ms (times the floor), peak MiB; then the Python call in ms"
    groups = {"Reading": _reads, "Deciding": _deciding, "Changing": _changes, "Upkeep": _upkeep}
    for name, cases in groups.items():
        rows = zip(*map(cases, benches), strict=True)
        cells = ([row[0].name, *map(_cell, benches, row)] for row in rows)
        table(title.format(name), headings, cells)


def _cell(bench: Bench, case: Case) -> str:
    command = process(CLI, *case.arguments, "--catalog", bench.path, before=case.before)
    whole, floor = race(command, process(*FLOOR), budget_s=1)
    (inside,) = race(call(case.python, case.before), budget_s=0.2)
    return f"{whole.ms} ({whole.seconds / floor.seconds:.2f}), {whole.mib:.0f}; {inside.ms}"


def _typed(line: str, python: Callable[[], object], before=None) -> Case:
    """A case that is named after its command line."""
    return Case(f"`{line}`", line.split(), python, before)


def _reads(bench: Bench) -> Iterator[Case]:
    api = bench.api
    benchmark = bench.benchmark
    yield _typed("list", api.list)
    yield _typed("list --tag wanted", partial(api.list, tags="wanted"))
    yield _typed("list --search 42", partial(api.list, search="42"))
    yield _typed("show r1", partial(api.show, "r1"))
    yield _typed("schema", api.schema)
    for view in ("window_summary", "outcomes", "rubrics"):
        query = f"SELECT * FROM {view} WHERE recording_id = 'r1'"
        yield Case(f"`sql` on `{view}`", ["sql", query], lambda query=query: list(api.sql(query)))
    for view in ("leaderboard", "story_difficulty"):
        query = f"SELECT * FROM {view} WHERE benchmark_id = '{benchmark}'"
        yield Case(f"`sql` on `{view}`", ["sql", query], lambda query=query: list(api.sql(query)))
    yield _typed("compare r1 r7", partial(api.compare, "r1", "r7"))
    yield _typed("compare r1 r7 --metric f1", partial(api.compare, "r1", "r7", metric="f1"))
    yield _typed("compare r1 r7 --slice place", partial(api.compare, "r1", "r7", slice="place"))
    whole = ["--benchmark", benchmark]
    yield Case("`compare` of 50", ["compare", *whole], partial(api.compare, benchmark=benchmark))
    yield _typed("stats r1", partial(api.stats, "r1"))
    yield _typed("stats r1 --target 0.9", partial(api.stats, "r1", target=0.9))
    yield _typed("replicates set-1 set-2", partial(api.replicates, "set-1", "set-2"))
    arms = partial(api.replicates, benchmark=benchmark, metric="accuracy")
    yield Case("`replicates` of 10 arms", ["replicates", *whole, "--metric", "accuracy"], arms)
    page = bench.folder / "report.html"
    report = partial(api.report, "r1", "r7", output=page)
    yield Case("`report r1 r7`", ["report", "r1", "r7", "--output", page], report)


def _deciding(bench: Bench) -> Iterator[Case]:
    trials = bench.api.trials
    backlog = write_backlog(bench.folder, bench.count)
    trials.add_collection(backlog, name="backlog", decision_column="decision")

    def change_settings() -> None:
        trials.save_settings("backlog", f"engine=replay,recording=r0,floor=0.7{next(_fresh):09}1")

    change_settings()
    yield _typed("trial run backlog", partial(trials.run_trial, "backlog"))
    yield _typed("worker run backlog", partial(trials.run_worker, "backlog"), change_settings)
    bench.settle()
    yield _typed("worker preview backlog", partial(trials.preview, "backlog"))
    yield _typed("collection list", trials.collections)
    yield _typed("collection queue backlog", partial(trials.queue, "backlog"))
    yield _typed("ledger list", partial(trials.ledger, results=False))


def _changes(bench: Bench) -> Iterator[Case]:
    api = bench.api
    run = bench.run

    def remove_new() -> None:
        if (bench.path / "new").exists():
            api.remove("new")

    def add_new() -> None:
        api.add(**run._asdict(), id="new", replace=True)

    def retitle() -> None:
        api.edit("r3", title=f"Title {next(_fresh)}")

    def feature() -> None:
        api.unpublish("r3")
        api.publish("r3", featured=True)

    corpus = ["--corpus", run.corpus, "--corpus-manifest", run.corpus_manifest]
    yield Case("`add`", ["add", run.run_dir, "--id", "new", *corpus], add_new, remove_new)
    yield _typed("remove new", partial(api.remove, "new"), add_new)
    yield _typed("edit r3 --title New", partial(api.edit, "r3", title="New"), retitle)
    yield _typed("publish r0 --featured", partial(api.publish, "r0", featured=True), feature)
    yield _typed("retire r3", partial(api.retire, "r3"), feature)


def _upkeep(bench: Bench) -> Iterator[Case]:
    api = bench.api
    site = bench.folder / "site"

    def edit_by_hand() -> None:
        with (bench.path / "r4" / "recording.json").open("a") as file:
            file.write("\n")

    export = ["export-published", "--to", site]
    exporting = partial(api.export_published, site)
    yield Case("`export-published`, all new", export, exporting, partial(shutil.rmtree, site, True))
    yield Case("`export-published`, unchanged", export, exporting)
    yield _typed("check", api.check)
    listing = partial(api.list, tags="wanted")
    first = ["list", "--tag", "wanted"]
    yield Case("first `list` after a hand edit", first, listing, edit_by_hand)
    clone = partial(shutil.rmtree, bench.path / ".cyclotron")
    yield Case("first `list` after a clone", first, listing, clone)
