"""From any classifier's predictions to a draft recording."""

import math
import re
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
from cyclotron_catalog.ingest.labels import label_key, spellings
from cyclotron_catalog.ingest.tabular import Row, Sheet, key, read_sheet
from cyclotron_catalog.store.files import read_input

MAX_LABELS = 1000
_PROBABILITY_HEADING = re.compile(r"(p|probs?|proba|probability|probabilities)[\s_.-]+(?P<label>.+)", re.IGNORECASE)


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


class _Story(NamedTuple):
    id: str
    title: str | None
    gold: str | None
    label: str | None
    probabilities: dict[str, float] | None


def imported_files(described: Document, request: ImportRequest, warn: Callable[[str], None]) -> dict[str, bytes]:
    if request.cost is not None and not 0 <= request.cost < math.inf:
        raise InputError(f"--cost must be a number of dollars, 0 or more, not {request.cost}")
    stories, labels = _read(request, warn)
    size = min(DEFAULT_WINDOW, len(stories)) if request.window_size is None else request.window_size
    windows = [_window(stories, first, last, labels) for first, last in scores.spans(len(stories), size)]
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
            **dict.fromkeys(["decision_provider", "optimizer_model", "objective", "starting_rubric"]),
            "labels": labels,
            "positive_label": _positive(request.positive_label, labels),
            "review": review("all" if revealed == len(stories) else None, revealed, len(stories)),
            "window_size": size,
        },
        "results": scores.results(windows, size) | {"first_rubric_cycle": None, "raw_publish": None},
        "benchmark": benchmark("imported", imported_inputs(corpus_sha256, len(stories))),
        "cost": {"usd_total": request.cost, "price_basis": None if request.cost is None else "Stated at import."},
        "engine": {"commit": None},
        "source": {"file": str(request.file), "replicate_of": request.replicate_of},
    }
    scenario = {"windows": windows, "cycles": [_cycle(n, story) for n, story in enumerate(stories, 1)]}
    return draft_files(document, {"schema_version": 2, "kind": "imported", "scenarios": {"run": scenario}})


def _read(request: ImportRequest, warn: Callable[[str], None]) -> tuple[list[_Story], list[str]]:
    named = [request.id_column, request.gold_column, request.label_column]
    if key(request.gold_column) == key(request.label_column):
        raise InputError(f"the gold labels and the predictions cannot both be the column {request.gold_column!r}")
    optional = [name for name in (request.title_column, request.confidence_column) if name]
    sheet = read_sheet(request.file, read_input(request.file), named + optional)
    id_key, gold_key, answer_key = map(key, named)
    golds, answers = ([row[k] for _, row in sheet.rows if k in row] for k in (gold_key, answer_key))
    label_of = spellings(golds, answers)
    labels = sorted(set(label_of.values()))
    if len(labels) > MAX_LABELS:
        raise InputError(f"{request.file} has more than the limit of {MAX_LABELS:,} labels; are the columns right?")
    if golds and (strays := sorted(set(labels) - {label_of[gold] for gold in set(golds)})):
        if answers and {label_of[answer] for answer in answers} == set(strays) and len(strays) > 1:
            raise InputError(f"the predictions ({', '.join(strays[:5])}) share no label with the gold column")
        warn(f"predicted, but never a gold label, so always wrong: {', '.join(strays[:10])}")

    columns = _probability_columns(sheet, labels, {id_key, gold_key, answer_key})
    labels = sorted({*labels, *columns})
    title_key, confidence_key = key(request.title_column or "title"), key(request.confidence_column or "confidence")
    stories = []
    for line, story_id, row in sheet.by_id(id_key):
        gold, answer = label_of.get(row.get(gold_key, "")), label_of.get(row.get(answer_key, ""))
        given = {label: _probability(sheet, line, row, k) for label, k in columns.items() if k in row}
        if not given and answer and confidence_key in row:
            given = {answer: _probability(sheet, line, row, confidence_key)}
        if len(given) == 1 and len(labels) == 2:
            given = {label: given.get(label, round(1 - sum(given.values()), 12)) for label in labels}
        stories.append(_Story(story_id, row.get(title_key), gold, answer, given or None))
    return stories, labels


def _probability_columns(sheet: Sheet, labels: Sequence[str], taken: set[str]) -> dict[str, str]:
    """The column of each label's probability. A bare `p_` must be followed by a known label: p_value is no class."""
    known, columns = {key(label_key(label)): label for label in labels}, {}
    for column, heading in sheet.headings.items():
        if column not in taken and (match := _PROBABILITY_HEADING.fullmatch(heading)):
            label = known.get(key(label_key(match["label"])))
            if label or match[1].lower() != "p":
                columns[label or match["label"]] = column
    return columns if columns.keys() & set(labels) else {}


def _probability(sheet: Sheet, line: int, row: Row, column: str) -> float:
    """A probability has no thousands, so a comma in it can only be the decimal mark."""
    text = row[column].replace(",", ".")
    try:
        value = round(float(text[:-1]) / 100, 12) if text.endswith("%") else float(text)
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1:
        raise sheet.error(line, f"{sheet.headings[column]} is {row[column]!r}, not a probability such as 0.85 or 85%")
    return value


def _positive(wanted: str | None, labels: Sequence[str]) -> str | None:
    found = next((label for label in labels if label_key(label) == label_key(wanted or LABELS[0])), None)
    if wanted and not found:
        raise InputError(f"the positive label {wanted!r} is not in the file{suggestion(wanted, labels)}")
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
    cycle = {"n": n, "article": article, "predicted": story.label, "probabilities": story.probabilities}
    return cycle | {"feedback_revealed": story.gold is not None} | ({"actual": story.gold} if story.gold else {})
