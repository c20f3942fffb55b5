"""A new recording's three files, whatever they were made from."""

from datetime import date

from cyclotron_catalog.domain import encoding
from cyclotron_catalog.domain.fixture import derive_predictions, encode_predictions, parse_fixture
from cyclotron_catalog.domain.names import FIXTURE, PREDICTIONS, RECORDING, Document
from cyclotron_catalog.domain.recording import SCHEMA, view
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.scores import with_revealed_figures
from cyclotron_catalog.store.files import MAX_DOCUMENT_BYTES, MAX_FILE_BYTES


def draft_files(document: Document, fixture: Document) -> dict[str, bytes]:
    """Derive the predictions from the fixture, pin both, and complete `document` as a draft made today."""
    fixture_bytes = encoding.compact(fixture)
    with encoding.parsing("the new fixture"):
        predictions = derive_predictions(parse_fixture(fixture_bytes))
    predictions_bytes = encode_predictions(predictions)
    document = document | {
        "schema": SCHEMA,
        "status": "draft",
        "featured": False,
        "created": date.today().isoformat(),
        "fixture": FIXTURE,
        "fixture_sha256": encoding.sha256(fixture_bytes),
        "predictions_sha256": encoding.sha256(predictions_bytes),
    }
    document["results"] = with_revealed_figures(
        document["results"], predictions, view(document).setup.positive_label
    )
    files = {
        FIXTURE: fixture_bytes,
        PREDICTIONS: predictions_bytes,
        RECORDING: encoding.pretty(document),
    }
    if len(files[RECORDING]) > MAX_DOCUMENT_BYTES or max(map(len, files.values())) > MAX_FILE_BYTES:
        raise InputError(
            "the recording would pass the limit on file size; give a larger --window-size, or fewer rows"
        )
    return {f"{document['id']}/{name}": data for name, data in files.items()}


def review(policy: str | None, reviewed: int, total: int) -> Document:
    share = f"All {total}" if reviewed == total else f"{reviewed} of the {total}"
    summary = f"{share} stories were reviewed, and had their label revealed."
    return {
        "policy": policy,
        "summary": summary,
        "stories_reviewed": reviewed,
        "stories_total": total,
    }
