"""Every command, as a process and as its Python call, on each catalog."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from benchmarks.catalogs import Bench
from benchmarks.timing import CLI, FLOOR, call, process, race, table
from cyclotron_catalog.web.report import write_report

_fresh = count()


class Case(NamedTuple):
    name: str
    arguments: Sequence[object]
    python: Callable[[], object]
    before: Callable[[], object] | None = None


def reads(bench: Bench) -> Iterator[Case]:
    api, wanted = bench.api, ["--status", "published", "--tag", "wanted"]
    yield Case(
        "`list`, filtered", ["list", *wanted], lambda: api.list(status="published", tags=["wanted"])
    )
    yield Case("`list`, all", ["list"], api.list)
    yield Case(
        "`list --search`", ["list", "--search", "number 42"], lambda: api.list(search="number 42")
    )
    where = ["list", "--where", "accuracy > 0.7", "--sort", "cost:desc", "--limit", 20]
    yield Case(
        "`list --where --sort`",
        where,
        lambda: api.list(where="accuracy > 0.7", sort=["cost:desc"], limit=20),
    )
    yield Case("`show`", ["show", "r1"], lambda: api.show("r1"))
    for name, query in {
        "simple": "SELECT status, count(*) FROM recordings GROUP BY 1",
        "`window_summary`": "SELECT * FROM window_summary WHERE recording_id = 'r1'",
        "`outcomes`": "SELECT * FROM outcomes WHERE recording_id = 'r1'",
        "`leaderboard`": f"SELECT * FROM leaderboard WHERE benchmark_id = '{bench.benchmark}'",
        "`story_difficulty`": f"SELECT * FROM story_difficulty WHERE benchmark_id = '{bench.benchmark}'",
    }.items():
        yield Case(f"`sql`, {name}", ["sql", query], lambda query=query: list(api.sql(query)))
    yield Case("`schema`", ["schema"], api.schema)
    yield Case("`index-path`", ["index-path"], api.index_path)
    yield Case("`compare`, two", ["compare", "r1", "r2"], lambda: api.compare("r1", "r2"))
    yield Case(
        "`compare`, 50",
        ["compare", "--benchmark", bench.benchmark],
        lambda: api.compare(benchmark=bench.benchmark),
    )
    yield Case("`stats`", ["stats", "r1"], lambda: api.stats("r1"))
    yield Case(
        "`replicates`", ["replicates", "set-1", "set-2"], lambda: api.replicates("set-1", "set-2")
    )
    page = bench.folder / "report.html"
    yield Case(
        "`report`, two",
        ["report", "r1", "r2", "-o", page],
        lambda: write_report(api, "r1", "r2", output=page),
    )
    yield Case("`collection list`", ["collection", "list"], api.trials.collections)
    yield Case(
        "`worker preview`", ["worker", "preview", "backlog"], lambda: api.trials.preview("backlog")
    )
    yield Case("`ledger list`", ["ledger", "list"], api.trials.ledger)
    yield Case(
        "`ledger show`", ["ledger", "show", bench.trial], lambda: api.trials.run(bench.trial)
    )


def writes(bench: Bench) -> Iterator[Case]:
    api, run, site = bench.api, bench.run, bench.folder / "site"

    def retitle() -> None:
        api.edit("r3", title=f"Title {next(_fresh)}")

    def remove(name: str) -> Callable[[], object]:
        return lambda: (shutil.rmtree(bench.path / name, ignore_errors=True), api.list(limit=0))

    flags = [
        "--id",
        "new",
        "--title",
        "New",
        "--corpus",
        run.corpus,
        "--corpus-manifest",
        run.corpus_manifest,
    ]
    yield Case(
        "`add`",
        ["add", run.run_dir, *flags],
        lambda: api.add(**run._asdict(), id="new", title="New"),
        remove("new"),
    )
    imported = ["import", bench.predictions, *flags[:4]]
    yield Case(
        "`import`",
        imported,
        lambda: api.import_predictions(bench.predictions, id="new", title="New"),
        remove("new"),
    )
    yield Case(
        "`edit`",
        ["edit", "r3", "--title", "Edited"],
        lambda: api.edit("r3", title="Edited"),
        retitle,
    )
    feature = ["publish", "r0", "--featured"]
    yield Case(
        "`publish --featured`",
        feature,
        lambda: api.publish("r0", featured=True),
        lambda: api.publish("r10", featured=True),
    )
    for name in ("unfeature", "unpublish", "retire"):
        undo = lambda: (api.unpublish("r3"), api.publish("r3", featured=True))  # noqa: E731
        yield Case(f"`{name}`", [name, "r3"], lambda name=name: getattr(api, name)("r3"), undo)
    yield Case("`upgrade`, nothing to do", ["upgrade", "r3"], lambda: api.upgrade("r3"))
    export = ["export-published", "--to", site]
    yield Case(
        "`export-published`, all new",
        export,
        lambda: api.export_published(site),
        lambda: shutil.rmtree(site, True),
    )
    yield Case("`export-published`, unchanged", export, lambda: api.export_published(site))
    yield from _trial_writes(bench)

    def hand_edit() -> None:
        with (bench.path / "r4" / "recording.json").open("a") as file:
            file.write("\n")

    def clone() -> None:
        shutil.rmtree(bench.path / ".cyclotron")

    first, listed = ["list", "--tag", "wanted"], lambda: api.list(tags=["wanted"])
    yield Case("first `list` after a write", first, listed, retitle)
    yield Case("first `list` after a hand edit", first, listed, hand_edit)
    yield Case("first `list` after a fresh clone", first, listed, clone)
    yield Case(
        "first `sql` after a fresh clone",
        ["sql", "VALUES (1)"],
        lambda: list(api.sql("VALUES (1)")),
        clone,
    )
    yield Case("`reindex`", ["reindex"], api.reindex)
    yield Case("`reindex --rebuild`", ["reindex", "--rebuild"], lambda: api.reindex(rebuild=True))
    yield Case("`check`", ["check"], api.check)


def _trial_writes(bench: Bench) -> Iterator[Case]:
    trials, backlog = bench.api.trials, next(bench.folder.glob("backlog-*"))

    def unsettle() -> None:
        trials.save_settings("backlog", f"floor=0.{next(_fresh):09}1")

    again = ["collection", "add", backlog, "--name", "backlog"]
    yield Case(
        "`collection add`, again", again, lambda: trials.add_collection(backlog, name="backlog")
    )
    yield Case(
        "`trial run`, replay", ["trial", "run", "backlog"], lambda: trials.run_trial("backlog")
    )
    yield Case(
        "`trial use`",
        ["trial", "use", bench.trial, 1],
        lambda: trials.use(bench.trial, 1),
        unsettle,
    )
    change = ["worker", "settings", "backlog", "--config", "floor=0.5"]
    yield Case(
        "`worker settings`", change, lambda: trials.save_settings("backlog", "floor=0.5"), unsettle
    )
    yield Case(
        "`worker run`, replay",
        ["worker", "run", "backlog"],
        lambda: trials.run_worker("backlog"),
        unsettle,
    )

    def enqueue() -> None:
        trials.run_trial("backlog", queue=True)

    def newest() -> str:
        return trials.ledger(limit=1)[0].id

    yield Case("`runner --once`", ["runner", "--once"], trials.run_next, enqueue)
    yield Case(
        "`ledger cancel`", ["ledger", "cancel", newest], lambda: trials.cancel(newest()), enqueue
    )


def run(benches: Sequence[Bench]) -> None:
    headings = ["Recordings, of so many stories", *(bench.name for bench in benches)]
    title = "{}: process ms (times the floor), peak MiB; then the Python call in ms"
    for name, cases in [("Reads", reads), ("Writes and upkeep", writes)]:
        for bench in benches:
            bench.settle()
        rows = zip(*map(cases, benches), strict=True)
        table(
            title.format(name), headings, ([row[0].name, *map(_cell, benches, row)] for row in rows)
        )


def _cell(bench: Bench, case: Case) -> str:
    command = process(CLI, *case.arguments, "--catalog", bench.path, before=case.before)
    whole, floor = race(command, process(*FLOOR))
    (inside,) = race(call(case.python, case.before), budget_s=0.2)
    return f"{whole.ms} ({whole.seconds / floor.seconds:.2f}), {whole.mib:.0f}; {inside.ms}"
