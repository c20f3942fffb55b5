"""One filtered search of the same recordings: here, in signac, in MLflow and by a plain script."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

from benchmarks import plain
from benchmarks.catalogs import Bench
from benchmarks.targets import PLAIN
from benchmarks.timing import CLI, Cost, call, process, race, table
from cyclotron_catalog.presentation.listing import COLUMNS

ENVIRONMENT = Path(__file__).parents[1] / ".venv-peers"
PEER = (ENVIRONMENT / "bin" / "python", Path(__file__).with_name("peer.py"))


def _install() -> str:
    """Install the peers apart from the project, with telemetry off, and give their versions."""
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    if not (ENVIRONMENT / "bin" / "signac").exists():
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
        subprocess.run(
            [PEER[0], "-m", "pip", "install", "--quiet", "signac", "mlflow"],
            check=True,
            stdout=sys.stderr,
        )
    script = "import signac, mlflow; print(signac.__version__, mlflow.__version__)"
    signac, mlflow = subprocess.check_output([PEER[0], "-c", script], text=True).split()[-2:]
    return f"signac {signac} and MLflow {mlflow}"


def _rows(bench: Bench) -> Iterator[list[str]]:
    for peer in ("signac", "mlflow"):
        store = bench.folder / peer
        store.mkdir()
        subprocess.run(
            [*PEER, peer, "load", store, bench.path], check=True, capture_output=True, cwd=store
        )
    searches = {status: len(plain.search(bench.path, status)) for status in ("published", "draft")}
    for how, measure in [("As a process", _processes), ("Inside one", _calls)]:
        for status, matches in searches.items():
            own, *others = measure(bench, status)
            cells = (f"{cost.ms} ({cost.seconds / own.seconds:.1f})" for cost in others)
            yield [f"{how}, {matches:,} of {bench.size:,}", own.ms, *cells]


def _processes(bench: Bench, status: str) -> list[Cost]:
    find = ENVIRONMENT / "bin" / "signac", "find"
    with chdir(bench.folder / "signac"):
        return race(
            process(CLI, "list", "--status", status, "--tag", "wanted", "--catalog", bench.path),
            process(*find, "doc.status", status, "doc.wanted", "yes"),
            process(*find, "status", status, "wanted", "yes"),
            process(*PEER, "mlflow", "search", bench.folder / "mlflow", status),
            process(*PLAIN, "search", bench.path, status),
            budget_s=20,
        )


def _calls(bench: Bench, status: str) -> list[Cost]:
    def search() -> list:
        return bench.api.list(status=status, tags=["wanted"], columns=COLUMNS)

    peers = []
    for peer in ("signac", "signac-cache", "mlflow"):
        store = bench.folder / peer.partition("-")[0]
        found, seconds = subprocess.check_output(
            [*PEER, peer, "time", store, status], cwd=store
        ).split()
        if not int(found) == len(search()) == len(plain.search(bench.path, status)):
            raise RuntimeError(f"{peer} found other recordings than the catalog did")
        peers.append(Cost(float(seconds)))
    return [*race(call(search)), *peers, *race(call(lambda: plain.search(bench.path, status)))]


def run(scratch: Path) -> None:
    title = f"A search by status and tag, beside {_install()}: ms (times ours)"
    peers = ["signac, documents", "signac, cached state points", "MLflow", "Plain script"]
    rows = (row for size in (500, 5000) for row in _rows(Bench(scratch, size)))
    table(title, ["Matches", "Ours", *peers], rows)
