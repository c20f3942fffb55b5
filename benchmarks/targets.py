"""The jobs that are judged against something other than the floor."""

import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.catalogs import Bench, write_backlog, write_predictions
from benchmarks.timing import CLI, FLOOR, WRITE_FLOOR, Cost, process, race, table
from cyclotron_catalog import Catalog
from cyclotron_catalog.ingest.synthetic import write_run

PLAIN = (sys.executable, Path(__file__).with_name("plain.py"))
_STORIES = 100_000


def _row(job: str, yardstick: str, ours: Cost, theirs: Cost) -> list[str]:
    ratios = f"{ours.seconds / theirs.seconds:.2f}", f"{ours.mib / theirs.mib:.2f}"
    return [job, yardstick, ours.ms, theirs.ms, *ratios]


def _against_yardsticks(bench: Bench, scratch: Path) -> Iterator[list[str]]:
    where = ("--catalog", bench.path)
    run = write_run(scratch / "heavy", count=287, heavy=True)
    mib = sum(path.stat().st_size for path in (run.run_dir / "all").iterdir()) / 2**20
    add = CLI, "add", run.run_dir, "--id", "heavy", "--title", "Heavy", "--corpus", run.corpus
    add += ("--corpus-manifest", run.corpus_manifest, *where)
    ours = process(
        *add, before=lambda: (shutil.rmtree(bench.path / "heavy", True), bench.api.list(limit=0))
    )
    costs = race(ours, process(*PLAIN, "parse-run", run.run_dir / "all"), budget_s=15)
    shutil.rmtree(bench.path / "heavy")
    yield _row(f"`add` of a {mib:.0f} MiB run", "parsing its results and events", *costs)

    costs = race(
        process(CLI, "reindex", "--rebuild", *where),
        process(*PLAIN, "parse-catalog", bench.path),
        budget_s=20,
    )
    yield _row(f"`reindex --rebuild` of {bench.size}", "parsing all their files", *costs)

    ours = process(
        CLI,
        "publish",
        "r0",
        "--featured",
        *where,
        before=lambda: bench.api.publish("r10", featured=True),
    )
    yield _row(
        f"`publish --featured` among {bench.size}",
        "`import click, sqlalchemy`",
        *race(ours, process(*WRITE_FLOOR), budget_s=10),
    )

    demo = process(
        CLI, "demo", scratch / "demo", before=lambda: shutil.rmtree(scratch / "demo", True)
    )
    yield _row("`demo`", "the floor", *race(demo, process(*FLOOR)))

    def importing(rows: int):
        catalog = scratch / f"imported-{rows}"
        command = (
            CLI,
            "import",
            write_predictions(scratch, rows),
            "--id",
            "a",
            "--title",
            "A",
            "--catalog",
            catalog,
        )
        return process(*command, before=lambda: shutil.rmtree(catalog, True))

    yield _row(
        "`import` of 200,000 rows",
        "`import` of 100,000",
        *race(importing(200_000), importing(100_000), budget_s=15),
    )


def _overheads(scratch: Path) -> Iterator[list[str]]:
    """Everything that is neither loading the model nor inside its calls, with Python already started."""
    trials = Catalog(scratch / "large").trials
    trials.add_collection(
        write_backlog(scratch, _STORIES, decided=2000), name="large", decision_column="decision"
    )
    for preset in ("words", "chars"):
        trials.save_settings("large", f"engine=tfidf,preset={preset}")
        jobs = {
            "`trial run`, sampling all": lambda: trials.run_trial("large", sample=_STORIES),
            "`worker run`": lambda: trials.run_worker("large"),
        }
        for job, start in jobs.items():
            started = time.perf_counter()
            result = start().result
            engine = result["engine_seconds"]
            rest = time.perf_counter() - started - engine - result["load_seconds"]
            yield [
                f"{job}, `tfidf` {preset}",
                f"{engine:.2f}",
                f"{rest:.2f}",
                f"{rest / engine:.0%}",
            ]


def run(benches: Sequence[Bench], scratch: Path) -> None:
    bench = min(benches, key=lambda bench: abs(bench.size - 500))
    headings = ["Job", "Yardstick", "Ours, ms", "Yardstick, ms", "Time ratio", "Memory ratio"]
    table("Against a yardstick", headings, _against_yardsticks(bench, scratch))
    table(
        f"Overhead at {_STORIES:,} stories",
        ["Job", "Engine, s", "All else, s", "Overhead"],
        _overheads(scratch),
    )
