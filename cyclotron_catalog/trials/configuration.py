"""A configuration: each field from the flag, else the saved settings, else the default, and validated."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from cyclotron_catalog.domain.collections import Collection
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.errors import InputError, suggestion
from cyclotron_catalog.ingest.tabular import key
from cyclotron_catalog.store import layout
from cyclotron_catalog.trials import engines

Config = str | Mapping[str, Any]
"""`engine=tfidf,columns=title+text,floor=0.6`, or the same as a mapping."""

DEFAULT_ENGINE = "tfidf"
DEFAULT_COLUMNS = ("title", "text")
_COMMON = ("engine", "preset", "columns", "floor")


class Configuration(NamedTuple):
    engine: str
    preset: str
    columns: tuple[str, ...]
    floor: float
    options: Mapping[str, str]

    @property
    def settings(self) -> Document:
        """Every field, as it is saved."""
        common = {
            "engine": self.engine,
            "preset": self.preset,
            "columns": list(self.columns),
            "floor": self.floor,
        }
        return common | dict(self.options)


def resolve(
    config: Config | None, saved: Mapping[str, Any], collection: Collection
) -> Configuration:
    given, saved = _fields(config or {}), _fields(saved)
    saved_name = str(saved.get("engine", DEFAULT_ENGINE)).lower()
    name = str(given.get("engine", saved_name)).lower()
    if name != saved_name:  # a preset and an option belong to their engine
        saved = {field: value for field, value in saved.items() if field in ("columns", "floor")}
    engine, fields = engines.find(name), saved | given
    known = [*_COMMON, *engine.options]
    for field in (field for field in fields if field not in known):
        where = "" if field in given else f" (in the collection's {layout.SETTINGS})"
        hint = suggestion(field, known, f"it has {', '.join(known)}")
        raise InputError(f"the {name} engine has no field {field!r}{where}{hint}")

    preset = str(fields.get("preset", engine.presets[0]))
    if preset not in engine.presets:
        raise InputError(
            f"the {name} engine has no preset {preset!r}; choose from {', '.join(engine.presets)}"
        )
    options = {field: fields.get(field, default) for field, default in engine.options.items()}
    for field in (field for field, value in options.items() if value is None):
        raise InputError(f"the {name} engine needs {field}=..., as in engine={name},{field}=NAME")
    columns = _columns(fields.get("columns"), collection, needed=name != engines.REPLAY)
    resolved = engine.resolve({field: str(value) for field, value in options.items()})
    return Configuration(name, preset, columns, _floor(fields.get("floor", 0.0)), resolved)


def _fields(config: Config) -> dict[str, Any]:
    if not isinstance(config, str):
        return {field: value for field, value in config.items() if value not in (None, "")}
    fields: dict[str, Any] = {}
    for part in filter(str.strip, config.split(",")):
        field, _, value = (piece.strip() for piece in part.partition("="))
        if not value or field.lower() in fields:
            raise InputError(
                f"cannot read {part!r} in the configuration {config!r}; "
                "give each field once, as in engine=tfidf,preset=words,columns=title+text,floor=0.6"
            )
        fields[field.lower()] = value
    return fields


def _columns(value: object, collection: Collection, *, needed: bool) -> tuple[str, ...]:
    named = value if isinstance(value, list | tuple) else str(value).split("+") if value else []
    columns = [key(str(name)) for name in named] or [
        name for name in DEFAULT_COLUMNS if name in collection.columns
    ]
    available = f"it has {', '.join(collection.columns) or 'none'}"
    for column in columns:
        if column in (collection.decision_column, *collection.former_decision_columns):
            raise InputError(
                f"{column} is a decision column; an engine that read it would be given the answer"
            )
        if column not in collection.columns:
            raise InputError(
                f"the collection has no column {column!r}{suggestion(column, collection.columns, available)}"
            )
    if needed and not columns:
        raise InputError(
            f"the collection has neither title nor text, so name the columns=A+B to read; {available}"
        )
    return tuple(dict.fromkeys(columns))


def _floor(value: Any) -> float:
    try:
        floor = float(value)
    except (TypeError, ValueError, OverflowError):
        floor = math.nan
    if isinstance(value, bool) or not 0 <= floor <= 1:
        raise InputError(f"the floor must be a number from 0 to 1, not {value!r}")
    return abs(floor)  # -0 would be stamped apart from 0
