"""From any classifier's predictions to a draft recording."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from cyclotron_catalog.domain.benchmark import benchmark, imported_inputs
from cyclotron_catalog.domain.calibration import Answer
from cyclotron_catalog.domain.encoding import fingerprint
from cyclotron_catalog.domain.metrics import Confusion
from cyclotron_catalog.domain.names import DEFAULT_WINDOW, LABELS, Document
from cyclotron_catalog.errors import InputError, suggestion
from cyclotron_catalog.ingest import scores
from cyclotron_catalog.ingest.draft import draft_files, review
from cyclotron_catalog.ingest.labels import MISSING_MARKS, label_key, spellings
from cyclotron_catalog.ingest.predictions.probabilities import read_probabilities
from cyclotron_catalog.ingest.tabular import Sheet, key, read_sheet
from cyclotron_catalog.store.files import read_input

MAX_LABELS = 1000


class ImportRequest(NamedTuple):
    """The flags of `import`."""

    file: Path
    id_column: str
    gold_column: str
    label_column: str
    title_column: str | None
    confidence_column: str | None
    model: str | None
    positive_label: str | None
    window_size: int | None
    label_provenance: str | None
    cost: float | None
    replicate_of: str | None
    keep_na: bool


class _Story(NamedTuple):
    id: str
    title: str | None
    gold: str | None
    label: str | None
    probabilities: dict[str, float] | None


def imported_files(
    described: Document, request: ImportRequest, warn: Callable[[str], None]
) -> dict[str, bytes]:
    if request.cost is not None and not 0 <= request.cost < math.inf:
        raise InputError(f"--cost must be a number of dollars, 0 or more, not {request.cost}")
    stories, labels = _read(request, warn)
    size = min(DEFAULT_WINDOW, len(stories)) if request.window_size is None else request.window_size
    windows = [
        _window(stories, first, last, labels) for first, last in scores.spans(len(stories), size)
    ]
    corpus_sha256 = fingerprint(sorted((story.id, story.gold) for story in stories))
    revealed = sum(story.gold is not None for story in stories)
    document = described | {
        "kind": "imported",
        "setup": {
            "corpus": {
                "id": "imported",
                "sha256": corpus_sha256,
                "stories": len(stories),
                "label_provenance": request.label_provenance,
            },
            "decision_model": request.model,
            **dict.fromkeys(
                ["decision_provider", "optimizer_model", "objective", "starting_rubric"]
            ),
            "labels": labels,
            "positive_label": _positive(request.positive_label, labels),
            "review": review("all" if revealed == len(stories) else None, revealed, len(stories)),
            "window_size": size,
        },
        "results": scores.results(windows, size)
        | {"first_rubric_cycle": None, "raw_publish": None},
        "benchmark": benchmark("imported", imported_inputs(corpus_sha256, len(stories))),
        "cost": {
            "usd_total": request.cost,
            "price_basis": None if request.cost is None else "Stated at import.",
        },
        "engine": {"commit": None},
        "source": {"file": str(request.file), "replicate_of": request.replicate_of},
    }
    scenario = {
        "windows": windows,
        "cycles": [_cycle(n, story) for n, story in enumerate(stories, 1)],
    }
    return draft_files(
        document, {"schema_version": 2, "kind": "imported", "scenarios": {"run": scenario}}
    )


def _read(request: ImportRequest, warn: Callable[[str], None]) -> tuple[list[_Story], list[str]]:
    named = [request.id_column, request.gold_column, request.label_column]
    if key(request.gold_column) == key(request.label_column):
        raise InputError(
            f"the gold labels and the predictions cannot both be the column {request.gold_column!r}"
        )
    optional = [name for name in (request.title_column, request.confidence_column) if name]
    sheet = read_sheet(request.file, read_input(request.file), named + optional)
    id_key, gold_key, answer_key = map(key, named)
    ids = [story_id for _, story_id, _ in sheet.by_id(id_key)]
    golds, answers = _labels(sheet, gold_key, answer_key, request.keep_na, warn)
    probabilities = read_probabilities(
        sheet, set(map(key, named)), request.confidence_column, golds, answers, warn
    )
    title_key = key(request.title_column or "title")
    titles = [row.get(title_key) for _, row in sheet.rows]
    labels = {*golds, *answers}.union(*filter(None, probabilities))
    return list(map(_Story, ids, titles, golds, answers, probabilities)), sorted(
        filter(None, labels)
    )


def _labels(
    sheet: Sheet, gold_key: str, answer_key: str, keep_na: bool, warn: Callable[[str], None]
) -> tuple[list[str | None], list[str | None]]:
    """Each row's gold label and prediction. NA can only be an abstention, but it could be a true gold label."""
    golds, answers = (
        [row.get(column, "") for _, row in sheet.rows] for column in (gold_key, answer_key)
    )
    if (marks := MISSING_MARKS.intersection(golds)) and not keep_na:
        line, row = next((line, row) for line, row in sheet.rows if row.get(gold_key) in marks)
        remedy = (
            "leave the cell blank if the label is unknown, or give --keep-na if it is a real label"
        )
        raise sheet.error(
            line, f"the gold label {row[gold_key]!r} may mean a missing value; {remedy}"
        )
    label_of = spellings(filter(None, golds), set(answers) - (MISSING_MARKS - marks) - {""})
    if len(set(label_of.values())) > MAX_LABELS:
        raise InputError(
            f"{sheet.path} has more than the limit of {MAX_LABELS:,} labels; are the columns right?"
        )
    actual, predicted = (
        {label_of[cell] for cell in set(cells) & label_of.keys()} for cells in (golds, answers)
    )
    if actual and (strays := sorted(predicted - actual)):
        if len(strays) == len(predicted) > 1:
            raise InputError(
                f"the predictions ({', '.join(strays[:5])}) share no label with the gold column"
            )
        warn(f"predicted, but never a gold label, so always wrong: {', '.join(strays[:10])}")
    if bare := [line for line, row in sheet.rows if gold_key not in row and answer_key not in row]:
        warn(
            f"{sheet.path}, line {bare[0]} has neither a gold label nor a prediction ({len(bare)} such in all), "
            "and counts as a story; delete it if it is a note or a total"
        )
    return list(map(label_of.get, golds)), list(map(label_of.get, answers))


def _positive(wanted: str | None, labels: Sequence[str]) -> str | None:
    found = next(
        (label for label in labels if label_key(label) == label_key(wanted or LABELS[0])), None
    )
    if wanted and not found:
        raise InputError(
            f"the positive label {wanted!r} is not in the file{suggestion(wanted, labels)}"
        )
    return found


def _window(stories: list[_Story], first: int, last: int, labels: Sequence[str]) -> Document:
    """A window's figures score every story, so they are unknown where any gold label is."""
    held = stories[first - 1 : last]
    confusion = Confusion((story.gold, story.label) for story in held if story.gold)
    window = {"first_cycle": first, "last_cycle": last, "feedback_revealed": confusion.n}
    if confusion.n < len(held):
        return window
    answers = [
        Answer(gold, label, probabilities[label], probabilities)
        for _, _, gold, label, probabilities in held
        if gold and label and probabilities and label in probabilities
    ]
    present = [label for label in labels if confusion.actual[label] or confusion.predicted[label]]
    confidence = scores.confidence_figures(answers if len(answers) == len(held) else [], labels)
    return window | {"cyclotron": scores.class_figures(confusion, present) | confidence}


def _cycle(n: int, story: _Story) -> Document:
    article = {"id": story.id, "title": story.title}
    cycle = {
        "n": n,
        "article": article,
        "predicted": story.label,
        "probabilities": story.probabilities,
    }
    return (
        cycle
        | {"feedback_revealed": story.gold is not None}
        | ({"actual": story.gold} if story.gold else {})
    )
