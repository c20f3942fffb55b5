"""The panel's pages at 5,000 recordings, from a real server, and the cost of a report."""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.timing import CLI, call, process, race, table
from cyclotron_catalog import Catalog
from cyclotron_catalog.domain.encoding import pretty
from cyclotron_catalog.domain.names import PINNED_FILES, RECORDING
from cyclotron_catalog.ingest.synthetic import write_run
from cyclotron_catalog.store.files import SETTLING_NS

RECORDINGS = 5000
_RUNS = [f"r{number}" for number in range(12)]
_PAGES = {
    "The list": "/",
    "The list, searched and sorted": "/?search=synthetic&tag=wanted&sort=cost:desc",
    "A recording": "/recordings/r1",
    "The featured recording": "/recordings/r0",
    "Two recordings compared": "/compare?id=r1&id=r2",
    "Twelve recordings compared": "/compare?" + "&".join(f"id={id}" for id in _RUNS),
    "Three arms of four runs": "/arms?tag=sweep",
    "SQL": "/sql?q=SELECT+*+FROM+recording_summary+LIMIT+20",
    "Workers": "/workers",
}


def run(scratch: Path) -> None:
    catalog = _catalog(scratch / "pages")
    with _served(catalog) as connection:
        rows = ([name, _milliseconds(connection, url)] for name, url in _PAGES.items())
        table(f"The panel at {RECORDINGS:,} recordings of 280 stories", ["Page", "ms"], rows)
    rows = []
    for name, ids in [("Two", _RUNS[:2]), ("Twelve", _RUNS)]:
        chosen = [*ids, "--catalog", catalog.path]
        compare, report = race(
            process(CLI, "compare", *chosen),
            process(CLI, "report", *chosen, "--output", scratch / "report.html"),
        )
        rows.append([name, report.ms, f"{report.seconds / compare.seconds:.1f}"])
    table("A report, as a whole process", ["Recordings", "ms", "x compare"], rows)


def _catalog(folder: Path) -> Catalog:
    """Twelve runs in three arms, and copies of them that share their pinned files."""
    catalog = Catalog(folder / "catalog", warn=lambda _: None)
    root = Path(catalog.path)
    documents = []
    for seed, id in enumerate(_RUNS):
        protocol = {"decision_model": f"synthetic-{seed % 3}"}
        run = write_run(folder, id, seed=seed, skill=0.6 + seed % 3 / 2, protocol=protocol)
        described = {"title": "Synthetic", "summary": "Synthetic.", "notices": ["It learns."]}
        documents.append(catalog.add(**run._asdict(), id=id, tags=["sweep"], **described))
    for number in range(len(_RUNS), RECORDINGS):
        original = documents[number % len(_RUNS)]
        copy = root / f"r{number}"
        copy.mkdir()
        for name in PINNED_FILES:
            os.link(root / original["id"] / name, copy / name)
        tags = [f"set-{number // 5}", "wanted" if number % 3 == 0 else "other"]
        (copy / RECORDING).write_bytes(pretty(original | {"id": copy.name, "tags": tags}))
    catalog.publish("r0", featured=True)
    time.sleep(SETTLING_NS / 1e9)
    catalog.list(limit=1)
    return catalog


@contextmanager
def _served(catalog: Catalog) -> Iterator[HTTPConnection]:
    command = [CLI, "serve", "--port", "0", "--catalog", catalog.path]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as server:
        try:
            port = int(re.search(rb"127\.0\.0\.1:(\d+)", server.stderr.readline())[1])
            with closing(HTTPConnection("127.0.0.1", port)) as connection:
                yield connection
        finally:
            server.terminate()


def _milliseconds(connection: HTTPConnection, url: str) -> str:
    def fetch() -> None:
        connection.request("GET", url)
        response = connection.getresponse()
        if response.status != 200 or not response.read():
            raise RuntimeError(f"{url} gave {response.status}")

    return race(call(fetch), budget_s=1.5)[0].ms
