"""The aggregate functions that `sql` adds to SQLite's. Like those, they skip nulls."""

import math
import sqlite3
from typing import Any


class _OverNumbers:
    """An aggregate of all its numbers at once, which also works as a window function."""

    def __init__(self) -> None:
        self.numbers: list[float] = []

    def step(self, value: Any) -> None:
        if value is not None:
            self.numbers.append(float(value))

    def inverse(self, value: Any) -> None:
        if value is not None:
            self.numbers.remove(float(value))

    def value(self) -> float | None:
        raise NotImplementedError

    def finalize(self) -> float | None:
        return self.value()


class _Median(_OverNumbers):
    def value(self) -> float | None:
        count = len(self.numbers)
        if not count:
            return None
        self.numbers.sort()
        return (self.numbers[(count - 1) // 2] + self.numbers[count // 2]) / 2


class _StandardDeviation(_OverNumbers):
    """Of a sample, so it is undefined for fewer than two numbers."""

    def value(self) -> float | None:
        count = len(self.numbers)
        if count < 2 or not all(map(math.isfinite, self.numbers)):
            return None
        mean = math.fsum(self.numbers) / count
        return math.dist(self.numbers, [mean] * count) / math.sqrt(count - 1)


def add_aggregates(db: sqlite3.Connection) -> None:
    db.create_window_function("median", 1, _Median)
    db.create_window_function("stdev", 1, _StandardDeviation)
