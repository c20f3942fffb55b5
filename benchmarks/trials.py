"""Trials and the worker beside their engines, the folds at two sizes, and a long ledger."""

import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.catalogs import write_backlog
from benchmarks.timing import CLI, call, process, race, table
from cyclotron_catalog import Catalog, Run
from cyclotron_catalog.ingest.synthetic import stories
from cyclotron_catalog.store.files import SETTLING_NS
from cyclotron_catalog.trials import folds

_STORIES = 100_000
_VERDICTS = 2000
_LEDGER_ROWS = (20, 2000)


def _undecided(scratch: Path, count: int, preset: str) -> Catalog:
    """A catalog at rest, with a collection `large` that the worker has not started on."""
    catalog = Catalog(mkdtemp(dir=scratch))
    backlog = write_backlog(scratch, count, decided=_VERDICTS, hashed=True)
    catalog.trials.add_collection(backlog, name="large", decision_column="decision")
    catalog.trials.save_settings("large", f"engine=tfidf,preset={preset}")
    time.sleep(SETTLING_NS / 1e9)
    catalog.index_path()
    return catalog


def _overheads(scratch: Path) -> Iterator[list[str]]:
    for preset in ("words", "chars"):
        trials = _undecided(scratch, _STORIES, preset).trials
        trial = partial(trials.run_trial, "large", sample=_STORIES)
        worker = partial(trials.run_worker, "large")
        yield _overhead(f"`trial run`, sampling all, {preset}", trial)
        yield _overhead(f"`worker run`, {preset}", worker)
        trials.save_settings("large", "floor=0.6")
        yield _overhead(f"`worker run` again with another floor, {preset}", worker)


def _overhead(job: str, start: Callable[[], Run]) -> list[str]:
    """Time all that is neither loading the model nor inside its calls, with Python started."""
    started = time.perf_counter()
    result = start().result
    engine = result["engine_seconds"]
    rest = time.perf_counter() - started - engine - result["load_seconds"]
    return [job, f"{engine:.2f}", f"{rest:.2f}", f"{rest / engine:.0%}"]


def _working(scratch: Path) -> Iterator[list[str]]:
    """Time a first `worker run` as a process, at the usual size and at ten times that."""
    for count in (_STORIES, 10 * _STORIES):
        catalog = _undecided(scratch, count, "words")
        cost = process(CLI, "worker", "run", "large", "--catalog", catalog.path)()
        yield [f"{count:,}", f"{cost.seconds:.1f}", f"{cost.mib:.0f}"]


def _folding() -> Iterator[list[str]]:
    """Synthetic headlines follow one pattern, which is the hard case for finding near copies."""
    for count in (_VERDICTS, 10 * _VERDICTS):
        decided = list(stories(count))
        verdicts = {story["id"]: story["simulated_label"] for story in decided}
        texts = [story["text"] for story in decided]
        (cost,) = race(call(partial(folds.assign, verdicts, [texts], seed=0)))
        yield [f"{count:,}", cost.ms, f"{cost.seconds / count * 1e6:.0f}"]


def _listing(scratch: Path) -> Iterator[list[str]]:
    """Fill a ledger with copies of one real trial."""
    root = scratch / "ledger"
    catalog = Catalog(root)
    backlog = write_backlog(scratch, 2 * _VERDICTS, decided=_VERDICTS)
    catalog.trials.add_collection(backlog, name="backlog", decision_column="decision")
    trial = root / "_ledger" / f"{catalog.trials.run_trial('backlog').id}.json"
    document = json.loads(trial.read_bytes())
    for rows in _LEDGER_ROWS:
        for number in range(1, rows):
            copy = trial.with_stem(f"{trial.stem}-{number}")
            copy.write_text(json.dumps(document | {"id": copy.stem}))
        time.sleep(SETTLING_NS / 1e9)
        catalog.index_path()
        (cost,) = race(process(CLI, "ledger", "list", "--catalog", root))
        yield [f"{rows:,}", cost.ms, f"{cost.mib:.0f}"]


def run(scratch: Path) -> None:
    headings = ["Job, with `tfidf`", "Engine, s", "All else, s", "Overhead"]
    table(f"Overhead at {_STORIES:,} stories", headings, _overheads(scratch))
    table("`worker run`, with `tfidf` on words", ["Stories", "s", "MiB"], _working(scratch))
    table("Dealing the folds", ["Verdicts", "ms", "µs a verdict"], _folding())
    table("`ledger list`", ["Runs", "ms", "MiB"], _listing(scratch))
