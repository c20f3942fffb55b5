"""Engines: what turns a story's text into a label and a score. Importing one loads no model and no large library."""

from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from typing import ClassVar

from cyclotron_catalog.errors import InputError, RefusedError, suggestion

ENTRY_POINT_GROUP = "cyclotron_catalog.engines"
REPLAY = "replay"
_BUILT_IN = {REPLAY: "replay:Replay", "tfidf": "tfidf:Tfidf", "embedding": "embedding:Embedding"}

Answer = tuple[str | None, float | None]
"""A label, or None for "no label applies", and its score from 0 to 1."""
Example = tuple[str, str | None]
"""A text and its verdict."""
Classifier = Callable[[Sequence[str]], Sequence[Answer]]


class Engine:
    """The base of every engine. One is made for each set of options, and that is where its model loads."""

    presets: ClassVar[Sequence[str]] = ("default",)
    """The first is the default."""
    learning_presets: ClassVar[Sequence[str]] = ()
    """These are given examples, and are scored only on verdicts that they were not given."""
    options: ClassVar[Mapping[str, str | None]] = {}
    """The engine's own fields of a configuration, with their defaults. None makes one required."""
    extra: ClassVar[str] = ""
    modules: ClassVar[Sequence[str]] = ()
    """What the package's `extra` installs for this engine."""

    def __init__(self, options: Mapping[str, str]) -> None:
        pass

    def classifier(self, preset: str, labels: Mapping[str, str], examples: Sequence[Example]) -> Classifier:
        """A function from texts to answers. `labels` are the active ones, with their descriptions."""
        raise NotImplementedError

    @classmethod
    def resolve(cls, options: Mapping[str, str]) -> Mapping[str, str]:
        """The options as they are to be saved. Raises `InputError` for a bad one."""
        return options

    @classmethod
    def version(cls, options: Mapping[str, str]) -> str | None:
        """Whatever beyond the options decides the answers. When it changes, stories are pending again."""
        return None


def _installed() -> dict[str, EntryPoint]:
    built_in = {name: EntryPoint(name, f"{__name__}.{path}", ENTRY_POINT_GROUP) for name, path in _BUILT_IN.items()}
    return built_in | {
        point.name: point for point in entry_points(group=ENTRY_POINT_GROUP) if point.name not in built_in
    }


def names() -> list[str]:
    return list(_installed())


def find(name: str) -> type[Engine]:
    """A catalog can only name an engine that is installed; it never supplies code."""
    installed = _installed()
    if name not in installed:
        raise InputError(f"unknown engine {name!r}{suggestion(name, installed, 'choose from ' + ', '.join(installed))}")
    try:
        engine: type[Engine] = installed[name].load()
    except (ImportError, AttributeError) as error:
        raise RefusedError(f"cannot load the engine {name}: {error}") from None
    return engine


def require_modules(name: str, engine: type[Engine]) -> None:
    if not all(map(find_spec, engine.modules)):
        install = f'pip install ".[{engine.extra}]"'
        raise RefusedError(f"the {name} engine needs the extra [{engine.extra}]: in the checkout, run {install}")
