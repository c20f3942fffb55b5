"""`sql`: its guards, its input and its messages."""

import json
import random
import statistics
from itertools import islice

import pytest
from support import index_contents

from cyclotron_catalog import InputError, NotFoundError

ENDLESS = "WITH RECURSIVE counted(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted)"


def test_nothing_can_be_written(five_runs):
    before = index_contents(five_runs.api)
    other = five_runs.folder / "other.db"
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
            five_runs.rows(statement)
    assert index_contents(five_runs.api) == before
    assert not other.exists()


def test_json_functions_and_describing_pragmas_work(five_runs):
    assert five_runs.rows(
        "SELECT count(*) FROM recording_summary, json_each(tags) WHERE value = 'all'"
    ) == [(3,)]
    assert [row[1] for row in five_runs.rows("PRAGMA table_info(tags)")] == ["recording_id", "tag"]


def test_a_runaway_query_stops_at_the_time_limit(five_runs):
    assert "limit of 0.05 s; raise `--time-limit`" in five_runs.refused(
        "sql", f"{ENDLESS} SELECT count(*) FROM counted", "--time-limit", 0.05
    )
    with pytest.raises(InputError, match="time limit"):
        five_runs.api.list(where=f"({ENDLESS} SELECT count(*) FROM counted)", time_limit_s=0.05)


def test_rows_stream(five_runs):
    assert list(islice(five_runs.api.sql(f"{ENDLESS} SELECT n FROM counted"), 2500))[-1] == {
        "n": 2500
    }


def test_the_query_comes_from_an_argument_a_file_or_stdin(five_runs):
    query = "-- Café\nSELECT count(*) AS n -- every one\nFROM recordings;\n"
    file = five_runs.write("query.sql", "\ufeff" + query.replace("\n", "\r"))
    assert (
        five_runs.json("sql", query)
        == five_runs.json("sql", "--file", file)
        == five_runs.json("sql", input=query)
        == [{"n": 5}]
    )
    assert "save it as UTF-8" in five_runs.refused(
        "sql", "--file", five_runs.write("wide.sql", query.encode("utf-16"))
    )


def test_a_parameter_is_a_number_only_where_it_is_written_as_one(five_runs):
    values = {
        "7": 7,
        "-0.50": -0.5,
        ".5": 0.5,
        "1e-3": 0.001,
        "007": "007",
        "12e34": "12e34",
        "'1.10'": "1.10",
    }
    values |= {"9" * 20: "9" * 20, "a=b'; --": "a=b'; --"}
    flags = [f"--param=p{n}={typed}" for n, typed in enumerate(values)]
    (row,) = five_runs.json(
        "sql", "SELECT " + ", ".join(f":p{n}" for n in range(len(values))), *flags
    )
    assert list(row.values()) == list(values.values())


def test_columns_of_one_name_are_all_kept(five_runs):
    assert list(five_runs.api.sql("SELECT 1 AS a, 2 AS a, 3 AS a_2")) == [
        {"a": 1, "a_3": 2, "a_2": 3}
    ]


def test_a_mistaken_query_is_explained(five_runs):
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
            five_runs.rows(query)


def test_the_schema_explains_every_column_that_the_index_has(five_runs):
    five_runs.api.trials.add_collection(five_runs.folder / "runs/corpus-140.jsonl", name="backlog")
    described = {relation.name: relation.columns for relation in five_runs.api.schema()}
    names = five_runs.rows(
        "SELECT name FROM sqlite_master"
        " WHERE type IN ('table', 'view') AND name != 'alembic_version'"
    )
    assert {name: list(columns) for name, columns in described.items()} == {
        name: five_runs.api.sql(f"SELECT * FROM {name} LIMIT 0").columns for (name,) in names
    }
    assert all(meaning for columns in described.values() for meaning in columns.values())
    assert [row["column"] for row in five_runs.json("schema", "tags")] == ["recording_id", "tag"]
    with pytest.raises(NotFoundError, match="did you mean leaderboard"):
        five_runs.api.schema("leaderbord")


def test_the_schema_shows_the_tables_of_trials_only_beside_a_collection(five_runs):
    def names():
        return {row["name"] for row in five_runs.json("schema")}

    assert {"outcomes", "rubrics", "tags"} <= names()
    assert {"ledger", "verdicts"}.isdisjoint(names())
    assert five_runs.api.schema("ledger")[0].name == "ledger"
    five_runs.api.trials.add_collection(five_runs.folder / "runs/corpus-140.jsonl", name="backlog")
    assert {"ledger", "verdicts"} <= names()


def test_the_schema_says_which_columns_cannot_be_averaged(five_runs):
    (windows,) = five_runs.api.schema("window_summary")
    marked = {name for name, meaning in windows.columns.items() if "Cannot be averaged" in meaning}
    assert marked == {"ece", "raw_ece", "precision", "recall"}


@pytest.mark.parametrize("count", [2, 3, 10, 101])
def test_median_and_stdev_agree_with_python_and_skip_nulls(five_runs, count):
    rng = random.Random(count)
    numbers = [rng.choice([rng.randrange(9), rng.gauss(1e6, 1)]) for _ in range(count)]
    query = "SELECT median(value), stdev(value) FROM json_each(:numbers)"
    assert five_runs.rows(query, numbers=json.dumps([None, *numbers])) == [
        pytest.approx((statistics.median(numbers), statistics.stdev(numbers)))
    ]


def test_median_and_stdev_of_too_few_numbers_are_null(five_runs):
    query = "SELECT median(value), stdev(value) FROM json_each(:numbers)"
    assert five_runs.rows(query, numbers="[]") == [(None, None)]
    assert five_runs.rows(query, numbers="[null]") == [(None, None)]
    assert five_runs.rows(query, numbers="[4]") == [(4, None)]
    with pytest.raises(InputError, match="only numbers"):
        five_runs.rows("SELECT median(title) FROM recordings")


def test_median_over_an_empty_frame_is_refused_and_crashes_nothing(five_runs):
    query = "SELECT median(1) OVER (ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING)"
    assert "window function" in five_runs.refused("sql", query)
