"""Reading a file, a data frame or rows into its models, with one refusal for every doubt."""

import os
from collections.abc import Callable
from typing import Any

from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.predictions import headings, ids
from cyclotron_catalog.ingest.predictions.models import ReadModel, SheetReader
from cyclotron_catalog.ingest.predictions.options import (
    MissingColumnError,
    ReadingOptions,
    UnclearTableError,
    joined_doubts,
    listed,
)
from cyclotron_catalog.ingest.records import read_rows
from cyclotron_catalog.ingest.tabular import Sheet, key, open_sheet, require_columns


def read_table(
    table: object, options: ReadingOptions, warn: Callable[[str], None]
) -> list[ReadModel]:
    """Read each model of a table.

    Where something is unclear, this reads on with the likeliest answer, so that one refusal can
    name every doubt, and options that are known to work.
    """
    sheet = _load(table, "the table", options)
    golds = None
    if options.gold_file is not None:
        golds = _load(options.gold_file, "the gold table", options)
    doubts: list[UnclearTableError] = []
    while True:
        warnings: list[str] = []
        try:
            models = _models(sheet.copy(), golds, options, warnings.append)
            break
        except MissingColumnError as missing:
            if doubts:
                raise _and_besides(doubts, missing.problem) from None
            raise
        except UnclearTableError as doubt:
            if any(doubt.advice.keys() <= earlier.advice.keys() for earlier in doubts):
                raise _and_besides(doubts, doubt.problem) from None
            doubts.append(doubt)
            options = options._replace(**doubt.advice)
        except InputError as error:
            if doubts:
                raise _and_besides(doubts, str(error)) from None
            raise
    if doubts:
        raise joined_doubts(doubts)
    for warning in dict.fromkeys(warnings):
        warn(warning)
    return models


def is_path(table: object) -> bool:
    return isinstance(table, str | os.PathLike)


def _and_besides(doubts: list[UnclearTableError], problem: str) -> InputError:
    """The refusal of a table that even the likeliest options do not read."""
    return InputError(f"{joined_doubts(doubts).problem}\nBesides, {problem}")


def _load(table: Any, name: str, options: ReadingOptions) -> Sheet:
    if not is_path(table):
        return read_rows(name, table)
    names = [
        *options.columns_without_labels(),
        *listed(options.gold_column),
        *listed(options.label_column),
        *listed(options.keep_columns),
        *(item.partition("=")[0] for item in listed(options.probability_columns)),
    ]
    named = set(map(key, names))

    def header_score(found: list[str]) -> int:
        score = len(named.intersection(map(key, found)))
        return score + 1 if headings.look_like_a_header(found) else score

    def needed(heading: str) -> bool:
        return key(heading) in {*named, "title"} or headings.has_part(heading)

    return open_sheet(os.path.expanduser(table), header_score, needed)


def _models(
    sheet: Sheet, golds: Sheet | None, options: ReadingOptions, warn: Callable[[str], None]
) -> list[ReadModel]:
    named = options.columns_without_labels()
    require_columns(sheet, named)
    if options.split_by and list(map(key, named)).count(key(options.split_by)) > 1:
        raise InputError(f"{options.split_by!r} names the models, and so can have no other part")
    if not options.split_by:
        return SheetReader(sheet, golds, options, warn).models()
    models = []
    for value, part in ids.split(sheet, key(options.split_by)).items():
        for model in SheetReader(part, golds, options, warn).models():
            name = f"{value} {model.name}" if model.name else value
            models.append(model._replace(name=name))
    return models
