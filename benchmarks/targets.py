"""The everyday commands that have a target, each beside its yardstick."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.catalogs import Bench
from benchmarks.timing import CLI, FLOOR, WRITE_FLOOR, Probe, process, race, table

PLAIN = (sys.executable, Path(__file__).with_name("plain.py"))
_FILTERED = ("list", "--status", "published", "--tag", "wanted")


def run(scratch: Path) -> None:
    headings = ["Job", "Yardstick", "Ours, ms", "Yardstick, ms", "Ratio", "Target"]
    table("Against a yardstick", headings, _rows(scratch))


def _rows(scratch: Path) -> Iterator[list[str]]:
    bench = Bench(scratch, 500)
    benchmark = bench.benchmark
    difficulty = f"SELECT * FROM story_difficulty WHERE benchmark_id = '{benchmark}'"
    for job, arguments, target in [
        ("filtered `list`", _FILTERED, 1.4),
        ("`compare` of two", ["compare", "r1", "r7"], 1.4),
        ("`compare` of 50", ["compare", "--benchmark", benchmark], 5),
        ("`replicates` of 10 arms of 5 runs", ["replicates", "--benchmark", benchmark], 3),
        ("a simple `sql`", ["sql", "SELECT status, count(*) FROM recordings GROUP BY 1"], 1.6),
        ("`sql` on `story_difficulty`", ["sql", difficulty], 2),
    ]:
        yield _row(f"{job}, at 500", "the floor", _on(bench, *arguments), process(*FLOOR), target)

    rebuilding = _on(bench, "reindex", "--rebuild")
    parsing = process(*PLAIN, "parse-catalog", bench.path)
    yield _row("`reindex --rebuild` of 500", "parsing their files", rebuilding, parsing, 0.8)

    def feature_another() -> None:
        bench.api.publish("r10", featured=True)

    featuring = _on(bench, "publish", "r0", "--featured", before=feature_another)
    importing = process(*WRITE_FLOOR)
    yield _row("`publish --featured`, at 500", "importing SQLAlchemy", featuring, importing, 1.3)

    bench = Bench(scratch, 5000)
    for job, arguments, target in [
        ("filtered `list`", _FILTERED, 2),
        ("`compare` of two", ["compare", "r1", "r7"], 1.4),
    ]:
        yield _row(f"{job}, at 5,000", "the floor", _on(bench, *arguments), process(*FLOOR), target)


def _on(bench: Bench, *arguments: object, before=None) -> Probe:
    return process(CLI, *arguments, "--catalog", bench.path, before=before)


def _row(job: str, yardstick: str, ours: Probe, theirs: Probe, target: float) -> list[str]:
    own, other = race(ours, theirs, budget_s=12)
    return [job, yardstick, own.ms, other.ms, f"{own.seconds / other.seconds:.2f}", f"{target:g}"]
