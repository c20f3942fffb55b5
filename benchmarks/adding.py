"""Adding a sweep in one command, and adding a heavy run."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import CLI, Cost, Probe, process, race, table
from cyclotron_catalog import Catalog
from cyclotron_catalog.ingest.synthetic import SyntheticRun, write_run

_RUNS = 30


def _add(path: Path, run: SyntheticRun, catalog: Path, *more: str) -> tuple[object, ...]:
    corpus = ("--corpus", run.corpus, "--corpus-manifest", run.corpus_manifest)
    return (CLI, "add", path, *corpus, "--catalog", catalog, *more)


def _row(job: str, yardstick: str, ours: Cost, theirs: Cost) -> list[str]:
    ratios = [f"{ours.seconds / theirs.seconds:.2f}", f"{ours.mib / theirs.mib:.2f}"]
    return [job, yardstick, ours.ms, theirs.ms, *ratios]


def _one_by_one(probes: list[Probe]) -> Cost:
    costs = [probe() for probe in probes]
    return Cost(sum(cost.seconds for cost in costs), max(cost.mib for cost in costs))


def _rows(scratch: Path) -> Iterator[list[str]]:
    sweep = scratch / "sweep"
    runs = [write_run(sweep, f"Rep_{seed}", seed=seed) for seed in range(_RUNS)]
    together = process(*_add(sweep, runs[0], scratch / "together"))()
    apart = _one_by_one([process(*_add(run.run_dir, run, scratch / "apart")) for run in runs])
    yield _row(f"`add` of {_RUNS} runs", f"{_RUNS} commands", together, apart)
    again = process(*_add(sweep, runs[0], scratch / "together"))()
    yield _row("The same again", "the first time", again, together)

    heavy = write_run(scratch / "heavy", count=287, heavy=True)
    mode_folder = heavy.run_dir / "all"
    mib = sum(path.stat().st_size for path in mode_folder.iterdir()) / 2**20
    catalog = scratch / "together"

    def forget() -> None:
        shutil.rmtree(catalog / "run", ignore_errors=True)
        Catalog(catalog).list(limit=0)

    ours = process(*_add(heavy.run_dir, heavy, catalog), before=forget)
    plain = process(sys.executable, Path(__file__).with_name("plain.py"), "parse-run", mode_folder)
    costs = race(ours, plain, budget_s=10)
    yield _row(f"`add` of a {mib:.0f} MiB run", "parsing its results and events", *costs)


def run(scratch: Path) -> None:
    headings = ["Job", "Yardstick", "Ours, ms", "Yardstick, ms", "Time ratio", "Memory ratio"]
    table("Adding runs", headings, _rows(scratch))
