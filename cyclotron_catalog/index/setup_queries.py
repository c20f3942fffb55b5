"""The queries for what recordings say about themselves, and for sets of them."""

import sqlite3

from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.index.queries import select

_SET_NAMES = (
    "SELECT id, replicate_of AS name FROM recordings UNION SELECT recording_id, tag FROM tags"
)


def described(db: sqlite3.Connection, id: str) -> Document | None:
    """The recording's rows of `recording_summary` and `setups` as one, if it is indexed."""
    joined = "SELECT * FROM recording_summary JOIN setups ON recording_id = id WHERE id = ?"
    found = select(db, joined, id)
    return found[0] if found else None


def set_members(db: sqlite3.Connection, name: str) -> list[str]:
    """The ids of the recordings that have this replicate set or this tag."""
    query = (
        "SELECT id FROM recordings WHERE replicate_of = :name"
        " UNION SELECT recording_id FROM tags WHERE tag = :name ORDER BY 1"
    )
    return [id for (id,) in db.execute(query, {"name": name})]


def set_names(db: sqlite3.Connection) -> list[str]:
    """The name of every replicate set and every tag."""
    query = f"SELECT DISTINCT name FROM ({_SET_NAMES}) WHERE name IS NOT NULL"
    return [name for (name,) in db.execute(query)]


def may_share_setup(db: sqlite3.Connection, id: str) -> list[str]:
    """The ids of the recordings that may share this one's setup, its own among them."""
    query = (
        "SELECT other.id FROM recordings own JOIN recordings other"
        " ON other.decision_model IS own.decision_model"
        " AND (other.benchmark_id IS own.benchmark_id OR other.replicate_of = own.replicate_of)"
        " WHERE own.id = ? ORDER BY 1"
    )
    return [other for (other,) in db.execute(query, (id,))]
