"""A new recording's files, written from its stories, whatever those were read from."""

import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, date, datetime
from itertools import chain, islice

import msgspec

from cyclotron_catalog.domain import encoding
from cyclotron_catalog.domain.fixture import Prediction, encode_predictions
from cyclotron_catalog.domain.names import (
    FIXTURE,
    MAX_ID_LENGTH,
    PREDICTIONS,
    PRIVATE,
    RECORDING,
    Document,
)
from cyclotron_catalog.domain.recording import SCHEMA, view
from cyclotron_catalog.domain.results import count_results
from cyclotron_catalog.domain.stories import PrivateRow, Story
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.store.files import MAX_DOCUMENT_BYTES, MAX_FILE_BYTES, MIB

_BATCH = 500

_encode_lines = msgspec.json.Encoder().encode_lines


def draft_files(
    document: Document, stories: Iterable[Story], fixture: Document | None = None
) -> dict[str, bytes]:
    """The files of a draft made today, by path. The stories are read once, in order.

    This completes `document` with the results, the pins and `source.added_at`. Whatever it has
    under `results` and `source.private` is kept. Only a run has a fixture.
    """
    predictions = io.BytesIO()
    private = io.BytesIO()
    # A run's predictions keep the original script's bytes, which only `json` writes.
    encode: Callable[[Sequence[Prediction]], bytes] = (
        encode_predictions if fixture else _encode_lines
    )

    def written() -> Iterator[list[Story]]:
        remaining = iter(stories)
        while batch := list(islice(remaining, _BATCH)):
            predictions.write(encode(_predictions(batch)))
            private.write(private_part(batch, with_titles=fixture is None))
            _require_within(MAX_FILE_BYTES, max(predictions.tell(), private.tell()), "fewer rows")
            yield batch

    document = as_draft(document)
    results = count_results(view(_without_source(document)), chain.from_iterable(written()))
    document["results"] = results | document.get("results", {})
    files = {PREDICTIONS: predictions.getvalue(), PRIVATE: private.getvalue()}
    document["predictions_sha256"] = encoding.sha256(files[PREDICTIONS])
    if fixture:
        files[FIXTURE] = encoding.compact(fixture)
        _require_within(MAX_FILE_BYTES, len(files[FIXTURE]), "fewer cycles")
        document["fixture"] = FIXTURE
        document["fixture_sha256"] = encoding.sha256(files[FIXTURE])
    source = document.get("source", {})
    document["source"] = source | {
        "private": source.get("private", {}) | {"sha256": encoding.sha256(files[PRIVATE])},
        "added_at": datetime.now(UTC).isoformat(timespec="microseconds"),
    }
    files[RECORDING] = encoding.pretty(document)
    _require_within(MAX_DOCUMENT_BYTES, len(files[RECORDING]), "a larger `window_size=`")
    return {f"{document['id']}/{name}": data for name, data in files.items()}


def as_draft(document: Document) -> Document:
    """The document with the keys that every new recording starts with."""
    today = date.today().isoformat()
    return document | {"schema": SCHEMA, "status": "draft", "featured": False, "created": today}


def slug(name: str) -> str:
    """A name as part of an id: `Résumé v2` gives `resume-v2`."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.sub(r"[^a-z0-9]+", "-", plain)[: MAX_ID_LENGTH // 3].strip("-")


def private_part(stories: Iterable[Story], *, with_titles: bool = False) -> bytes:
    """The rows of private.jsonl. A run's titles are in its fixture, and so are left out."""
    rows = [
        PrivateRow(
            story.n,
            None if story.revealed else story.gold,
            story.title if with_titles else None,
            story.fields or None,
            story.rubric,
            story.decision_usd,
            story.optimizer_usd,
            story.seconds,
        )
        for story in stories
    ]
    return _encode_lines(rows)


def _predictions(stories: Iterable[Story]) -> list[Prediction]:
    return [
        Prediction(
            story.n,
            story.id,
            story.gold if story.revealed else None,
            story.final_label,
            story.final_probs,
            story.raw_label,
            story.raw_probs,
            story.revealed,
        )
        for story in stories
    ]


def _without_source(document: Document) -> Document:
    """The document without the block whose pin is still to be made."""
    return document | {"source": None}


def _require_within(limit: int, size: int, remedy: str) -> None:
    if size > limit:
        raise InputError(
            f"a file of the recording would pass the limit of {limit // MIB:,} MiB; give {remedy}"
        )


def review(policy: str | None, reviewed: int, total: int) -> Document:
    """The `setup.review` block of recording.json."""
    share = f"All {total}" if reviewed == total else f"{reviewed} of the {total}"
    summary = f"{share} stories were reviewed, and had their label revealed."
    return {
        "policy": policy,
        "summary": summary,
        "stories_reviewed": reviewed,
        "stories_total": total,
    }
