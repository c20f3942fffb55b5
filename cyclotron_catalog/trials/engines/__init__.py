"""Engines: what turns a story into a label and a score.

Importing one loads no model and no large library.
"""

from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from typing import ClassVar

from cyclotron_catalog.errors import InputError, RefusedError, suggestion

ENTRY_POINT_GROUP = "cyclotron_catalog.engines"
_BUILT_IN = {"replay": "replay:Replay", "tfidf": "tfidf:Tfidf", "embedding": "embedding:Embedding"}

ScoredLabel = tuple[str | None, float | None]
"""A label, or None for "no label applies", and its score from 0 to 1."""
Example = tuple[str, str | None]
"""A text and its verdict."""
Classifier = Callable[[Sequence[str]], Sequence[ScoredLabel]]


class Engine:
    """The base of every engine. One is made for each set of options, which loads its model."""

    presets: ClassVar[Sequence[str]] = ("default",)
    """The first is the default."""
    learning_presets: ClassVar[Sequence[str]] = ()
    """These are given examples, and are scored only on verdicts that they were not given."""
    options: ClassVar[Mapping[str, str | None]] = {}
    """The engine's own fields of a configuration, with their defaults. None is required."""
    fewest_labels: ClassVar[int] = 1
    """The active labels that a preset needs if it does not learn."""
    reads_text: ClassVar[bool] = True
    """Whether a configuration must have columns for it to read."""
    extra: ClassVar[str] = ""
    modules: ClassVar[Sequence[str]] = ()
    """What the package's `extra` installs for this engine."""

    def __init__(self, options: Mapping[str, str]) -> None:
        pass

    def classifier(
        self, preset: str, labels: Mapping[str, str], examples: Sequence[Example]
    ) -> Classifier:
        """Make a function from texts to answers. `labels` are the active ones, each described."""
        raise NotImplementedError

    @classmethod
    def resolve(cls, options: Mapping[str, str]) -> Mapping[str, str]:
        """The options as they are to be saved. Raises `InputError` for a bad one."""
        return options

    @classmethod
    def update_model(cls, options: Mapping[str, str]) -> None:
        """Download whatever the model needs. Each run calls this first, before `version`."""

    @classmethod
    def version(cls, options: Mapping[str, str]) -> str | None:
        """Whatever else decides the answers. When it changes, stories are pending again."""
        return None


def _plug_ins() -> dict[str, EntryPoint]:
    return {point.name.lower(): point for point in entry_points(group=ENTRY_POINT_GROUP)}


def names() -> list[str]:
    """The built-in engines, and then those that are plugged in."""
    return list(dict.fromkeys([*_BUILT_IN, *_plug_ins()]))


def find(name: str) -> type[Engine]:
    """Import the installed engine of this name. A catalog only names one, and supplies no code."""
    point = _entry_point(name)
    try:
        engine = point.load()
    except Exception as error:  # a plug-in's module may raise anything
        raise RefusedError(f"cannot load the engine {name} from {point.value}: {error}") from None
    if not (isinstance(engine, type) and issubclass(engine, Engine)):
        raise RefusedError(
            f"cannot load the engine {name}: {point.value} is not a subclass of {__name__}.Engine"
        )
    return engine


def _entry_point(name: str) -> EntryPoint:
    if name in _BUILT_IN:
        return EntryPoint(name, f"{__name__}.{_BUILT_IN[name]}", ENTRY_POINT_GROUP)
    if point := _plug_ins().get(name):
        return point
    hint = suggestion(name, names(), f"choose from {', '.join(names())}")
    raise InputError(f"unknown engine {name!r}{hint}")


def require_modules(name: str, engine: type[Engine]) -> None:
    """Refuse an engine whose extra is not installed."""
    if not all(map(find_spec, engine.modules)):
        install = f'pip install ".[{engine.extra}]"'
        raise RefusedError(
            f"the {name} engine needs the extra [{engine.extra}]: in the checkout, run {install}"
        )
