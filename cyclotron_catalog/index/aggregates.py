"""The aggregate functions that `sql` adds to SQLite's. Like those, they skip nulls.

They are no window functions, because Python's `sqlite3` crashes on one whose first frame is empty.
"""

import math
import sqlite3
from typing import Any


class _Numbers:
    """Gathers the values of a group, for an aggregate that needs them all."""

    def __init__(self) -> None:
        self.numbers: list[float] = []

    def step(self, value: Any) -> None:
        if value is not None:
            self.numbers.append(float(value))


class _Median(_Numbers):
    def finalize(self) -> Any:
        count = len(self.numbers)
        if not count:
            return None
        self.numbers.sort()
        return (self.numbers[(count - 1) // 2] + self.numbers[count // 2]) / 2


class _StandardDeviation(_Numbers):
    """Of a sample, so it is undefined for fewer than two numbers."""

    def finalize(self) -> Any:
        count = len(self.numbers)
        if count < 2 or not all(map(math.isfinite, self.numbers)):
            return None
        mean = math.fsum(self.numbers) / count
        return math.dist(self.numbers, [mean] * count) / math.sqrt(count - 1)


def add_aggregates(db: sqlite3.Connection) -> None:
    db.create_aggregate("median", 1, _Median)
    db.create_aggregate("stdev", 1, _StandardDeviation)
