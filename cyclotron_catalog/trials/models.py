"""The models of one run, the time that they take, and the batches in which they are called."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from cyclotron_catalog.trials.engines import Engine

T = TypeVar("T")

Checkpoint = Callable[[int, int], None]
"""Told how many answers are done and due. It raises if the run must stop."""

_FIRST_BATCH = 32
_LARGEST_BATCH = 32_768
_BATCH_SECONDS = 1.0


class Models:
    """Fetches and loads each model once, and times that apart from the engines' work."""

    def __init__(self) -> None:
        self.load_seconds = 0.0
        self.engine_seconds = 0.0
        self._fetched: set[object] = set()
        self._loaded: dict[object, Engine] = {}

    def fetch(self, engine: type[Engine], options: Mapping[str, str]) -> None:
        """Bring a model up to date. Only then is it known which stories it has already decided."""
        identity = (engine, *sorted(options.items()))
        if identity not in self._fetched:
            self._loading(engine.update_model, options)
            self._fetched.add(identity)

    def load(self, engine: type[Engine], options: Mapping[str, str]) -> Engine:
        """The instance of a model that has been fetched."""
        identity = (engine, *sorted(options.items()))
        if identity not in self._loaded:
            self._loaded[identity] = self._loading(engine, options)
        return self._loaded[identity]

    def timed(self, call: Callable[..., T], *arguments: Any) -> T:
        """Call into an engine, and add the time to `engine_seconds`."""
        started = time.perf_counter()
        result = call(*arguments)
        self.engine_seconds += time.perf_counter() - started
        return result

    def _loading(self, call: Callable[[Mapping[str, str]], T], options: Mapping[str, str]) -> T:
        started = time.perf_counter()
        result = call(options)
        self.load_seconds += time.perf_counter() - started
        return result


def batches(stories: Sequence[str]) -> Iterator[Sequence[str]]:
    """Slice the stories into batches that grow until one takes about a second.

    So a slow engine stops promptly, and a fast one pays little for saving.
    """
    start = 0
    size = _FIRST_BATCH
    while start < len(stories):
        began = time.perf_counter()
        yield stories[start : start + size]
        start += size
        elapsed = time.perf_counter() - began
        if elapsed < _BATCH_SECONDS / 8:
            size *= 8
        elif elapsed < _BATCH_SECONDS / 2:
            size *= 2
        size = min(size, _LARGEST_BATCH)
