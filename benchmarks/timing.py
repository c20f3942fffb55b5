"""Timing processes and calls. What is compared takes turns, so that a busy moment slows both."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

CLI = str(Path(sys.executable).with_name("cyclotron-catalog"))
FLOOR = (sys.executable, "-c", "import click, sqlite3, json")
WRITE_FLOOR = (sys.executable, "-c", "import click, sqlalchemy")
FEWEST_TURNS = 3
MOST_TURNS = 101
BUDGET_S = 2.0
_LONG_S = 3.0


class Cost(NamedTuple):
    seconds: float
    mib: float = 0.0

    @property
    def ms(self) -> str:
        return f"{self.seconds * 1000:,.{1 if self.seconds < 0.02 else 0}f}"


Probe = Callable[[], Cost]


def process(*argv: object, before: Callable[[], object] | None = None) -> Probe:
    """A word of `argv` may be a function, for what is known only after `before`."""

    def probe() -> Cost:
        if before:
            before()
        launcher = [sys.executable, "-S", str(Path(__file__).with_name("launcher.py"))]
        done = subprocess.run(
            [*launcher, *(str(word() if callable(word) else word) for word in argv)],
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(f"{argv} failed: {done.stderr}")
        seconds, kib = map(float, done.stdout.split())
        return Cost(seconds, kib / 1024)

    return probe


def call(function: Callable[[], object], before: Callable[[], object] | None = None) -> Probe:
    def probe() -> Cost:
        if before:
            before()
        started = time.perf_counter()
        function()
        return Cost(time.perf_counter() - started)

    return probe


def race(*probes: Probe, budget_s: float = BUDGET_S) -> list[Cost]:
    """The median cost of each probe, over as many turns as fit the budget.

    The first turn only warms up, unless it is so long that warming cannot matter.
    """
    deadline = time.monotonic() + budget_s
    first = [probe() for probe in probes]
    turns = [first] if max(cost.seconds for cost in first) > _LONG_S else []
    fewest = 1 if turns else FEWEST_TURNS
    while len(turns) < fewest or (len(turns) < MOST_TURNS and time.monotonic() < deadline):
        turns.append([probe() for probe in probes])
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*turns, strict=True)]


def table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(headings)} |\n|---{'|---:' * (len(headings) - 1)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
