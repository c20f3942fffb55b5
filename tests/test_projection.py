"""An index that other code filled is rebuilt, so the code must say when it fills one otherwise."""

import hashlib
import json
import sqlite3
from contextlib import closing

import pytest
from released import copy_released
from support import index_contents

from cyclotron_catalog.index import database

DIGESTS = {1: "df67cf539e1045d1"}
"""For each projection version, the digest of the fixed catalog's index. Only ever add to this."""


def write_pinned(workspace, id, name, rows):
    data = "".join(json.dumps(row) + "\n" for row in rows).encode()
    (workspace.path / id / name).write_bytes(data)
    return hashlib.sha256(data).hexdigest()


@pytest.fixture
def fixed_catalog(empty_catalog):
    """The released catalog, with a private part for one run, and an import without a fixture.

    It is written here, and not by `add`, so that its bytes depend on no code and no date.
    """
    workspace = copy_released(empty_catalog)
    private = [
        {"n": n, "gold": "reject", "fields": {"desk": "ab"[n % 2]}, "seconds": n / 8}
        | {"decision_usd": n / 1024, "optimizer_usd": 0}
        for n in range(1, 31)
    ]
    private[24]["rubric"] = "A synthetic rubric."
    pin = {"sha256": write_pinned(workspace, "half", "private.jsonl", private), "from_run": True}
    source = {"private": pin, "settings": {"gate": 1}, "run_key": "key", "added_at": "2026-01-01"}
    workspace.edit("half", lambda document: document["source"].update(source))

    (workspace.path / "bare").mkdir()
    predictions = [
        {"n": n, "id": str(n), "gold": "xyz"[n % 3], "final_label": "xy"[n % 2]}
        | {"final_probs": {"xy"[n % 2]: 0.75, "z": 0.25}}
        for n in range(1, 13)
    ]
    document = {
        "schema": "cyclotron-recording/v1",
        "id": "bare",
        "status": "draft",
        "kind": "imported",
        "setup": {"labels": ["x", "y", "z"], "positive_label": "x", "window_size": 12},
        "predictions_sha256": write_pinned(workspace, "bare", "predictions.jsonl", predictions),
    }
    workspace.write("catalog/bare/recording.json", json.dumps(document))
    return workspace


def digest(workspace):
    """Hash the definitions and the rows, without what differs between machines."""
    definitions = workspace.rows("SELECT sql FROM sqlite_master WHERE sql NOT NULL ORDER BY name")
    lines = [sorted(sql.replace(",", " ").split()) for (sql,) in definitions]
    contents = index_contents(workspace.api)
    del contents["made"]  # a hash of the definitions, in SQLAlchemy's own layout
    for table, rows in sorted(contents.items()):
        for row in rows:
            lines.append([table, *(f"{v:.9g}" if isinstance(v, float) else v for v in row)])
    return hashlib.sha256(json.dumps(lines).encode()).hexdigest()[:16]


def test_the_version_changes_with_the_tables_the_views_or_the_rows(fixed_catalog):
    found = digest(fixed_catalog)
    assert DIGESTS.get(database.PROJECTION) == found, (
        f"the index changed: raise database.PROJECTION, and add {found!r} to DIGESTS"
    )


def test_an_index_of_another_version_is_rebuilt_in_place(fixed_catalog):
    expected = index_contents(fixed_catalog.api)
    with closing(sqlite3.connect(fixed_catalog.api.index_path())) as reader:
        reader.executescript(
            f"""
            UPDATE recordings SET accuracy = 0;
            DROP VIEW leaderboard;
            CREATE VIEW leaderboard AS SELECT 1 AS rank;
            PRAGMA user_version = {database.PROJECTION + 1};
            """
        )
        assert fixed_catalog.rows("SELECT count(*) FROM leaderboard") == [(4,)]
        assert index_contents(fixed_catalog.api) == expected
        assert reader.execute("SELECT count(*) FROM recordings WHERE accuracy").fetchone() == (5,)
    assert [row for row in expected["ledger"] if "queued" in row]
