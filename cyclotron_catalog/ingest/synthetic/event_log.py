"""Writing an event log as the engine does, and altering one."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.ingest.runs.directory import LOG
from cyclotron_catalog.ingest.runs.log_file import payloads


def write_events(mode_folder: Path, events: Iterable[Document]) -> None:
    """Write a mode's log anew."""
    (mode_folder / LOG).unlink(missing_ok=True)
    rows = ([json.dumps(event)] for event in events)
    with closing(sqlite3.connect(mode_folder / LOG)) as db, db:
        db.execute("CREATE TABLE runtime_events (id INTEGER PRIMARY KEY, payload TEXT NOT NULL)")
        db.executemany("INSERT INTO runtime_events (payload) VALUES (?)", rows)


@contextmanager
def edited_events(mode_folder: Path) -> Iterator[list[Document]]:
    """The list of a mode's events, which is written back once it has been altered."""
    events = [json.loads(payload) for _, payload in payloads(mode_folder / LOG)]
    yield events
    write_events(mode_folder, events)
