"""Importing predictions into the catalog."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.store.files import StrPath, absolute

if TYPE_CHECKING:
    pass


def import_predictions(
    index: Index,
    file: StrPath,
    *,
    id: str,
    title: str,
    summary: str = "",
    notices: Sequence[str] = (),
    tags: Sequence[str] = (),
    id_column: str = "id",
    gold_column: str = "gold",
    label_column: str = "label",
    title_column: str | None = None,
    confidence_column: str | None = None,
    model: str | None = None,
    positive_label: str | None = None,
    window_size: int | None = None,
    label_provenance: str | None = None,
    cost: float | None = None,
    replicate_of: str | None = None,
    keep_na: bool = False,
    replace: bool = False,
) -> Document:
    """Record any classifier's predictions (CSV, TSV or JSON Lines) as a draft, and return its recording.json."""
    from cyclotron_catalog.ingest.adding import add_draft
    from cyclotron_catalog.ingest.predictions.imported import ImportRequest, imported_files
    from cyclotron_catalog.store.revise import description

    columns = id_column, gold_column, label_column, title_column, confidence_column
    request = ImportRequest(
        Path(absolute(file)),
        *columns,
        model,
        positive_label,
        window_size,
        label_provenance,
        cost,
        replicate_of,
        keep_na,
    )
    described = {"id": id} | description(title, summary, notices, tags)
    return add_draft(
        index, described, replace, lambda: imported_files(described, request, index.warn)
    )
