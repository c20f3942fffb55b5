"""One filtered search in this catalog, signac, MLflow and a plain script, on the same recordings."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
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
    """Apart from the project, and with telemetry off. Returns the versions."""
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    if not (ENVIRONMENT / "bin" / "signac").exists():
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
        subprocess.run([PEER[0], "-m", "pip", "install", "--quiet", "signac", "mlflow"], check=True, stdout=sys.stderr)
    script = "from importlib.metadata import version as v; print('signac', v('signac'), 'and MLflow', v('mlflow'))"
    return subprocess.check_output([PEER[0], "-c", script], text=True).strip()


def _rows(bench: Bench) -> Iterator[list[str]]:
    def search() -> list:
        return bench.api.list(status="published", tags=["wanted"], columns=COLUMNS)

    stores, inside = {peer: bench.folder / peer for peer in ("signac", "mlflow")}, []
    for peer, store in stores.items():
        store.mkdir()
        subprocess.run([*PEER, peer, "load", store, bench.path], check=True, capture_output=True, cwd=store)
    bench.settle()
    for peer in ("signac", "signac-cache", "mlflow"):
        store = stores[peer.partition("-")[0]]
        found, seconds = subprocess.check_output([*PEER, peer, "time", store], cwd=store).split()
        if not int(found) == len(search()) == len(plain.search(bench.path)):
            raise RuntimeError(f"{peer} found other recordings than the catalog did")
        inside.append(Cost(float(seconds)))
    ours, script = race(call(search), call(lambda: plain.search(bench.path)))
    with chdir(stores["signac"]):
        whole = race(
            process(CLI, "list", "--status", "published", "--tag", "wanted", "--catalog", bench.path),
            process(ENVIRONMENT / "bin" / "signac", "find", "doc.status", "published", "doc.wanted", "yes"),
            process(ENVIRONMENT / "bin" / "signac", "find", "status", "published", "wanted", "yes"),
            process(*PEER, "mlflow", "search", stores["mlflow"]),
            process(*PLAIN, "search", bench.path),
            budget_s=20,
        )
    for how, (own, *others) in [("as a process", whole), ("inside one", [ours, *inside, script])]:
        yield [f"{bench.size:,}, {how}", own.ms, *(f"{cost.ms} ({cost.seconds / own.seconds:.1f})" for cost in others)]


def run(benches: Sequence[Bench]) -> None:
    title = f"A filtered search beside {_install()}: ms (times ours)"
    rows = (row for bench in benches if bench.size >= 500 for row in _rows(bench))
    table(
        title,
        [
            "Recordings",
            "cyclotron-catalog",
            "signac, documents",
            "signac, cached state points",
            "MLflow",
            "Plain script",
        ],
        rows,
    )
