"""`sql`: its guards, its input and its messages."""

from itertools import islice

import pytest
from support import index_contents

from cyclotron_catalog import InputError, NotFoundError

ENDLESS = "WITH RECURSIVE counted(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted)"


def test_nothing_can_be_written(desk):
    before, other = index_contents(desk.api), desk.folder / "other.db"
    for statement in [
        "DELETE FROM tags",
        "DELETE FROM outcomes",
        "WITH t AS (SELECT 1) UPDATE recordings SET title = '' RETURNING id",
        "INSERT INTO tags VALUES ('weak', 'new')",
        "UPDATE sqlite_master SET sql = ''",
        "DROP VIEW leaderboard",
        "CREATE TEMP TABLE t(a)",
        f"ATTACH '{other}' AS other",
        f"VACUUM INTO '{other}'",
        "PRAGMA query_only = OFF",
        "PRAGMA writable_schema = ON",
        "PRAGMA journal_mode = DELETE",
        "COMMIT",
        "ANALYZE",
    ]:
        with pytest.raises(InputError, match="read-only"):
            desk.rows(statement)
    assert index_contents(desk.api) == before
    assert not other.exists()


def test_json_functions_and_describing_pragmas_work(desk):
    assert desk.rows("SELECT count(*) FROM recording_summary, json_each(tags) WHERE value = 'all'") == [(3,)]
    assert [row[1] for row in desk.rows("PRAGMA table_info(tags)")] == ["recording_id", "tag"]


def test_a_runaway_query_stops_at_the_time_limit(desk):
    assert "limit of 0.05 s; raise --time-limit" in desk.refused(
        "sql", f"{ENDLESS} SELECT count(*) FROM counted", "--time-limit", 0.05
    )
    with pytest.raises(InputError, match="time limit"):
        desk.api.list(where=f"({ENDLESS} SELECT count(*) FROM counted)", time_limit_s=0.05)


def test_rows_stream(desk):
    assert list(islice(desk.api.sql(f"{ENDLESS} SELECT n FROM counted"), 2500))[-1] == {"n": 2500}


def test_the_query_comes_from_an_argument_a_file_or_stdin(desk):
    query = "-- Café\nSELECT count(*) AS n -- every one\nFROM recordings;\n"
    file = desk.write("query.sql", "\ufeff" + query.replace("\n", "\r"))
    assert desk.json("sql", query) == desk.json("sql", "--file", file) == desk.json("sql", input=query) == [{"n": 5}]
    assert "save it as UTF-8" in desk.refused("sql", "--file", desk.write("wide.sql", query.encode("utf-16")))


def test_a_parameter_is_a_number_only_where_it_is_written_as_one(desk):
    values = {"7": 7, "-0.50": -0.5, ".5": 0.5, "1e-3": 0.001, "007": "007", "12e34": "12e34", "'1.10'": "1.10"}
    values |= {"9" * 20: "9" * 20, "a=b'; --": "a=b'; --"}
    flags = [f"--param=p{n}={typed}" for n, typed in enumerate(values)]
    (row,) = desk.json("sql", "SELECT " + ", ".join(f":p{n}" for n in range(len(values))), *flags)
    assert list(row.values()) == list(values.values())


def test_columns_of_one_name_are_all_kept(desk):
    assert list(desk.api.sql("SELECT 1 AS a, 2 AS a, 3 AS a_2")) == [{"a": 1, "a_3": 2, "a_2": 3}]


def test_a_mistaken_query_is_explained(desk):
    for query, cause in {
        "SELECT * FROM outcome": "did you mean outcomes",
        "SELECT o.confidance FROM outcomes o": "did you mean confidence",
        "SELECT transaction_id FROM tags": "no such column",
        "SELECT * FROM tags WHERE tag = \u2018all\u2019": "curly quotes",
        "SELECT :id": "binding parameter :id",
        "SELECT 1; SELECT 2": "one statement",
        "SELECT zeroblob(1e9)": "too big",
        "-- nothing": "empty",
    }.items():
        with pytest.raises(InputError, match=cause):
            desk.rows(query)


def test_the_schema_explains_every_column_that_the_index_has(desk):
    described = {relation.name: relation.columns for relation in desk.api.schema()}
    names = desk.rows("SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name != 'alembic_version'")
    assert {name: list(columns) for name, columns in described.items()} == {
        name: desk.api.sql(f"SELECT * FROM {name} LIMIT 0").columns for (name,) in names
    }
    assert all(meaning for columns in described.values() for meaning in columns.values())
    assert [row["column"] for row in desk.json("schema", "tags")] == ["recording_id", "tag"]
    with pytest.raises(NotFoundError, match="did you mean leaderboard"):
        desk.api.schema("leaderbord")
