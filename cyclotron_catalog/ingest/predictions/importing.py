"""Making a draft recording of each model in a table of predictions."""

import hashlib
import math
import os
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import msgspec

from cyclotron_catalog.domain.benchmark import benchmark, imported_inputs
from cyclotron_catalog.domain.names import Document, valid_id
from cyclotron_catalog.domain.options import require_declared
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.draft import as_draft, draft_files, review, slug
from cyclotron_catalog.ingest.predictions.models import ReadModel
from cyclotron_catalog.ingest.predictions.options import ImportOptions
from cyclotron_catalog.ingest.predictions.table_stories import TableStories
from cyclotron_catalog.ingest.predictions.tables import is_path, read_tables
from cyclotron_catalog.store.files import absolute

if TYPE_CHECKING:
    from cyclotron_catalog.index.access import Index


class ImportedModel(NamedTuple):
    """One model of a table, as the recording that it would be."""

    document: Document
    """Its recording.json, but for the results and the pins."""
    stories: TableStories


def read_models(
    file: Any, *, warn: Callable[[str], None], **options: Unpack[ImportOptions]
) -> list[ImportedModel]:
    """Read each model of a file, a data frame or rows, and touch no catalog."""
    return read_files([file], warn=warn, **options)[0]


def read_files(
    files: Sequence[Any], *, warn: Callable[[str], None], **options: Unpack[ImportOptions]
) -> list[list[ImportedModel]]:
    """Read the models of each of several files, with one refusal for all that is unclear."""
    require_declared(options, ImportOptions)
    cost = options.get("cost")
    if cost is not None and not 0 <= cost < math.inf:
        raise InputError(f"`cost=` must be a number of dollars, 0 or more, not {cost}")
    if (id := options.get("id")) is not None:
        valid_id(id)
    read = zip(files, read_tables(files, options, warn), strict=True)
    return [_imported(file, models, options) for file, models in read]


def _imported(file: Any, models: list[ReadModel], options: ImportOptions) -> list[ImportedModel]:
    path = absolute(file) if is_path(file) else None
    if len(models) > 1 and options.get("cost") is not None:
        raise InputError("`cost=` is one model's; import the models one at a time to give it")
    names = _names(path, options, [model.name for model in models])
    return [
        ImportedModel(_document(model, named, path, options), model.stories)
        for model, named in zip(models, names, strict=True)
    ]


def import_models(index: "Index", file: Any, **options: Unpack[ImportOptions]) -> list[Document]:
    """Record a draft for each model in a table of predictions, and return their recording.json."""
    return _add(index, read_models(file, warn=index.warn, **options), options.get("replace", False))


def import_predictions(index: "Index", file: Any, **options: Unpack[ImportOptions]) -> Document:
    """Record the one model of a table as a draft, and return its recording.json."""
    models = read_models(file, warn=index.warn, **options)
    if len(models) > 1:
        raise InputError(f"the table holds {len(models)} models; `import_models` records them all")
    return _add(index, models, options.get("replace", False))[0]


def _add(index: "Index", models: list[ImportedModel], replace: bool) -> list[Document]:
    """Write the drafts. This empties `models`, so that indexing can have their memory."""
    from cyclotron_catalog.ingest.adding import add_drafts

    files = {model.document["id"]: draft_files(*model) for model in models}
    models.clear()
    return add_drafts(index, files, replace)


def _names(path: str | None, options: ImportOptions, models: list[str | None]) -> list[Document]:
    """Each model's id and title. They are the file's name by default, with the model's after it."""
    stem = os.path.splitext(os.path.basename(path))[0] if path else "predictions"
    base = options.get("id") or slug(stem) or "predictions"
    title = options.get("title")
    if title is None:
        title = stem
    names: dict[str, Document] = {}
    for number, model in enumerate(models, 1):
        name = base if model is None else f"{base}-{slug(model) or number}"
        while name in names:
            name = f"{name}-{number}"
        names[name] = {"id": name, "title": title if model is None else f"{title}: {model}"}
    return list(names.values())


def _document(
    model: ReadModel, named: Document, path: str | None, options: ImportOptions
) -> Document:
    from cyclotron_catalog.store.revise import description

    stories = model.stories
    rows = len(stories)
    corpus_sha256 = _gold_hash(stories)
    corpus = {
        "id": "imported",
        "sha256": corpus_sha256,
        "stories": rows,
        "label_provenance": options.get("label_provenance"),
    }
    if stories.numbered:
        corpus["numbered_rows"] = True
    revealed = rows - stories.golds.count(None)
    name = " ".join(filter(None, [options.get("model"), model.name])) or None
    setup = {
        "corpus": corpus,
        "decision_model": name,
        **dict.fromkeys(["decision_provider", "optimizer_model", "objective", "starting_rubric"]),
        "labels": stories.labels,
        "positive_label": model.positive_label,
        "review": review("all" if revealed == rows else None, revealed, rows),
        "window_size": _window_size(options.get("window_size"), rows),
    }
    if options.get("exact_labels"):
        setup["exact_labels"] = True
    run = msgspec.msgpack.encode([ascii(path), ascii(name), corpus_sha256, stories.answers])
    document = named | description(
        named["title"],
        options.get("summary", ""),
        options.get("notices", ()),
        options.get("tags", ()),
    )
    cost = options.get("cost")
    return as_draft(document) | {
        "kind": "imported",
        "setup": setup,
        "results": {"first_rubric_cycle": None},
        "benchmark": benchmark("imported", imported_inputs(corpus_sha256, rows)),
        "cost": {
            "usd_total": cost,
            "price_basis": None if cost is None else "Stated at import.",
        },
        "engine": {"commit": None},
        "source": {
            "file": path,
            "read_as": model.read_as,
            "replicate_of": options.get("replicate_of"),
            "run_key": hashlib.sha256(run).hexdigest(),
        },
    }


def _gold_hash(stories: TableStories) -> str:
    """The fingerprint of the sorted pairs of id and gold label, which names the benchmark.

    msgspec writes strings and null byte for byte as `encoding.fingerprint` does, and far faster.
    """
    pairs = sorted(zip(stories.ids(), stories.golds, strict=True), key=itemgetter(0))
    return hashlib.sha256(msgspec.json.encode(pairs)).hexdigest()


def _window_size(wanted: int | None, rows: int) -> int:
    if wanted is None:
        return rows
    if wanted < 1:
        raise InputError(f"`window_size=` must be at least 1, not {wanted}")
    if wanted > rows:
        raise InputError(
            f"{rows} rows are fewer than one window of {wanted}; give a smaller `window_size=`"
        )
    return wanted
