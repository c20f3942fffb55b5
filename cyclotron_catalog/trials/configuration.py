"""A configuration: each field as it is given, else as it is saved, else the default."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from cyclotron_catalog.domain.collections import DEFAULT_COLUMNS, Collection, named_columns
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.errors import InputError, suggestion
from cyclotron_catalog.ingest.tabular import key
from cyclotron_catalog.store import layout
from cyclotron_catalog.trials import engines

Config = str | Mapping[str, Any]
"""Text such as engine=tfidf,columns=title+text,floor=0.6, or the same as a mapping."""

DEFAULT_ENGINE = "tfidf"
_COMMON = ("engine", "preset", "columns", "floor")
_OF_ANY_ENGINE = ("columns", "floor")


class Configuration(NamedTuple):
    """A validated configuration, with every field filled in."""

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
    """Fill in the fields that `config` leaves out, and validate them all."""
    given = given_fields(config or {})
    inherited = given_fields(saved)
    saved_name = str(inherited.get("engine", DEFAULT_ENGINE)).lower()
    name = str(given.get("engine", saved_name)).lower()
    if name != saved_name:  # a preset and an option belong to their engine
        inherited = {field: inherited[field] for field in _OF_ANY_ENGINE if field in inherited}
    engine = engines.find(name)
    fields = inherited | given
    known = [*_COMMON, *engine.options]
    for field in fields:
        if field not in known:
            where = "" if field in given else f" (in the collection's {layout.SETTINGS})"
            hint = suggestion(field, known, f"it has {', '.join(known)}")
            raise InputError(f"the {name} engine has no field {field!r}{where}{hint}")

    preset = str(fields.get("preset", engine.presets[0]))
    if preset not in engine.presets:
        raise InputError(
            f"the {name} engine has no preset {preset!r}; choose from {', '.join(engine.presets)}"
        )
    options = {}
    for field, default in engine.options.items():
        value = fields.get(field, default)
        if value is None:
            raise InputError(
                f"the {name} engine needs {field}=..., as in engine={name},{field}=NAME"
            )
        options[field] = str(value)
    columns = _columns(fields.get("columns"), collection, needed=engine.reads_text)
    floor = _floor(fields.get("floor", 0.0))
    return Configuration(name, preset, columns, floor, engine.resolve(options))


def field_text(value: object) -> str:
    """The value of a field, as it is written in a configuration."""
    if isinstance(value, list):
        return "+".join(map(str, value))
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def given_fields(config: Config) -> dict[str, Any]:
    """The fields that have a value. In a string, a list of columns may go on after a comma."""
    if not isinstance(config, str):
        return {field: value for field, value in config.items() if value not in (None, "")}
    fields: dict[str, Any] = {}
    last = ""
    for part in filter(str.strip, config.split(",")):
        if last == "columns" and "=" not in part:
            fields[last] += f"+{part}"
            continue
        field, _, value = part.partition("=")
        last = field.strip().lower()
        if not value.strip() or last in fields:
            raise InputError(
                f"cannot read {part!r} in the configuration {config!r}; give each field once, "
                "as in engine=tfidf,preset=words,columns=title+text,floor=0.6"
            )
        fields[last] = value.strip()
    return fields


def _columns(value: object, collection: Collection, *, needed: bool) -> tuple[str, ...]:
    columns = [key(name) for name in named_columns(value)]
    if not columns:
        columns = [name for name in DEFAULT_COLUMNS if name in collection.columns]
    available = f"it has {', '.join(collection.columns) or 'none'}"
    for column in columns:
        if column in collection.decision_columns:
            raise InputError(
                f"{column} is a decision column; an engine that read it would be given the answer"
            )
        if column not in collection.columns:
            hint = suggestion(column, collection.columns, available)
            raise InputError(f"the collection has no column {column!r}{hint}")
    if needed and not columns:
        raise InputError(
            "the collection has neither title nor text, "
            f"so name the columns=A+B to read; {available}"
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
