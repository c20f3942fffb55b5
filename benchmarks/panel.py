"""The panel's pages, from a real server on the loopback address."""

import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection

from benchmarks.catalogs import Bench
from benchmarks.timing import CLI, call, race, table

PAGES = {
    "Recordings": "/",
    "Recordings, searched and sorted": "/?search=synthetic&tag=wanted&sort=cost:desc",
    "A recording": "/recordings/r1",
    "One chart": "/charts/learning.svg?id=r1",
    "Compare two": "/compare?id=r1&id=r2",
    "SQL": "/sql?q=SELECT+*+FROM+recording_summary+LIMIT+20",
    "Workers": "/workers",
    "A collection": "/workers/backlog",
}


@contextmanager
def _served(bench: Bench) -> Iterator[HTTPConnection]:
    with subprocess.Popen(
        [CLI, "serve", "--port", "0", "--catalog", bench.path], stderr=subprocess.PIPE
    ) as server:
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


def run(benches: Sequence[Bench]) -> None:
    with ExitStack() as stack:
        for bench in benches:
            bench.settle()
        connections = [stack.enter_context(_served(bench)) for bench in benches]
        rows = (
            [name, *(_milliseconds(connection, url) for connection in connections)]
            for name, url in PAGES.items()
        )
        table(
            "The panel: ms to serve a page",
            ["Recordings, of so many stories", *(b.name for b in benches)],
            rows,
        )
