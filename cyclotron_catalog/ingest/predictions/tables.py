"""Reading a file, a data frame or rows into its models, with one refusal for every doubt."""

import os
import re
from collections.abc import Callable, Sequence
from typing import Any

from cyclotron_catalog.domain.reading_options import ReadingOptions
from cyclotron_catalog.errors import InputError, bullets
from cyclotron_catalog.ingest.predictions import headings, ids, margins
from cyclotron_catalog.ingest.predictions.models import ReadModel, SheetReader
from cyclotron_catalog.ingest.predictions.options import (
    Advice,
    MissingColumnError,
    UnclearTableError,
    columns_without_labels,
    joined_advice,
    listed,
    with_advice,
)
from cyclotron_catalog.ingest.predictions.sharing import options_for_each
from cyclotron_catalog.ingest.records import read_rows
from cyclotron_catalog.ingest.tabular import Sheet, key, open_sheet, require_columns

_PIPELINE_ANSWER = re.compile(
    r"(?:\[?\{'label': '(?P<label>[^']+)', 'score': (?P<score>[^,{}]+)\}\]?)?"
)
"""A label with its score, or a blank."""


def read_tables(
    tables: Sequence[object], options: ReadingOptions, warn: Callable[[str], None]
) -> list[list[ReadModel]]:
    """Read the models of each table.

    Where something is unclear, this reads on with the likeliest answer, so that one refusal can
    name every doubt, and options that are known to work.
    """
    sheets = [_load(table, "the table", options) for table in tables]
    golds = None
    gold_file = options.get("gold_file")
    if gold_file is not None:
        golds = _load(gold_file, "the gold table", options)
    for sheet in sheets if golds is None else [*sheets, golds]:
        margins.drop_footer(sheet, warn)

    def reads(sheet: Sheet, own: ReadingOptions) -> bool:
        try:
            _models(sheet.copy(), golds, own, lambda _: None)
        except InputError:
            return False
        return True

    doubts: list[UnclearTableError] = []
    advice: Advice = {}
    while True:
        warnings: list[str] = []
        try:
            each = options_for_each(sheets, with_advice(options, advice), reads)
            models = [
                _models(sheet.copy(), golds, own, warnings.append)
                for sheet, own in zip(sheets, each, strict=True)
            ]
            break
        except UnclearTableError as doubt:
            if isinstance(doubt, MissingColumnError) and not doubts:
                raise
            extended = joined_advice(advice, doubt.advice)
            if isinstance(doubt, MissingColumnError) or extended == advice:
                raise _and_besides(doubts, doubt.problem) from None
            doubts.append(doubt)
            advice = extended
        except InputError as error:
            if doubts:
                raise _and_besides(doubts, str(error)) from None
            raise
    if doubts:
        raise UnclearTableError(_problems(doubts), advice)
    for warning in dict.fromkeys(warnings):
        warn(warning)
    return models


def _problems(doubts: list[UnclearTableError]) -> str:
    problems = [doubt.problem for doubt in doubts]
    if len(problems) == 1:
        return problems[0]
    return bullets(f"{len(problems)} things are unclear", problems)


def is_path(table: object) -> bool:
    return isinstance(table, str | os.PathLike)


def _and_besides(doubts: list[UnclearTableError], problem: str) -> InputError:
    """The refusal of a table that even the likeliest options do not read."""
    return InputError(f"{_problems(doubts)}\nBesides, {problem}")


def _load(table: Any, name: str, options: ReadingOptions) -> Sheet:
    if not is_path(table):
        return read_rows(name, table)
    names = [
        *columns_without_labels(options),
        *listed(options.get("gold_column")),
        *listed(options.get("label_column")),
        *listed(options.get("keep_columns")),
        *(item.partition("=")[0] for item in listed(options.get("probability_columns"))),
    ]
    named = set(map(key, names))

    def header_score(found: list[str]) -> int:
        score = len(named.intersection(map(key, found)))
        return score + 1 if headings.look_like_a_header(found) else score

    def needed(heading: str) -> bool:
        return key(heading) in {*named, "title"} or headings.has_part(heading)

    sheet = open_sheet(os.path.expanduser(table), header_score, needed)
    if options.get("gold_file") is None:  # with one, a single column is enough
        margins.require_separators(sheet)
    if not named:
        margins.require_header(sheet)
    _unpack_pipelines(sheet)
    return sheet


def _unpack_pipelines(sheet: Sheet) -> None:
    """Make two columns of each that holds a Hugging Face pipeline's answers as Python prints them.

    In JSON, such objects are two columns already.
    """
    for column in sheet.columns():
        heading = sheet.headings[column]
        if headings.says_numbers(headings.words(heading)):
            continue
        labels = []
        scores = []
        for cell in sheet.cells(column):
            if not (answer := _PIPELINE_ANSWER.fullmatch(cell)):
                break
            labels.append(answer["label"] or "")
            scores.append(answer["score"] or "")
        if len(labels) == len(sheet.lines) and any(labels):
            sheet.put(heading, labels)
            sheet.put(f"{heading}.score", scores)


def _models(
    sheet: Sheet, golds: Sheet | None, options: ReadingOptions, warn: Callable[[str], None]
) -> list[ReadModel]:
    named = columns_without_labels(options)
    require_columns(sheet, named)
    split_by = options.get("split_by")
    if split_by and list(map(key, named)).count(key(split_by)) > 1:
        raise InputError(f"{split_by!r} names the models, and so can have no other part")
    if not split_by:
        return SheetReader(sheet, golds, options, warn).models()
    models = []
    for value, part in ids.split(sheet, key(split_by)).items():
        for model in SheetReader(part, golds, options, warn).models():
            name = f"{value} {model.name}" if model.name else value
            models.append(model._replace(name=name))
    return models
