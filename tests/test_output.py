"""The four output formats, in which a user's text stays text."""

import csv
import io
import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cyclotron_catalog.domain.spreadsheets import unguarded
from cyclotron_catalog.presentation.blocks import p_value
from cyclotron_catalog.presentation.formats import as_text, block_lines, csv_lines, json_array

TITLE = '=1+1, "q" | <b>*x*</b>\nnext \x1b[2J 🙂'
PRINTED = {
    "json": '[\n  {"title": "=1+1, \\"q\\" | <b>*x*</b>\\nnext \\u001b[2J 🙂"}\n]\n',
    "csv": 'title\n"\'=1+1, ""q"" | <b>*x*</b>\nnext \\u001b[2J 🙂"\n',
    "md": '| title |\n| --- |\n| =1+1, "q" \\| \\<b\\>\\*x\\*\\</b\\><br>next \\u001b\\[2J 🙂 |\n',
    "table": 'title\n=1+1, "q" | <b>*x*</b> next \\u001b[2J 🙂\n',
}
awkward = st.text(st.sampled_from("a =+-@,;\"'|\\\t\r\n\x1b\x9b\u202e\u2028é🙂"))


def table(format, *rows):
    return "".join(block_lines(format, [as_text("ab", rows)]))


@pytest.mark.parametrize("format", PRINTED)
def test_an_awkward_title_stays_text_even_on_a_cp1252_console(five_runs, format):
    five_runs.edit("weak", lambda recording: recording.update(title=TITLE))
    flags = "--where", "id = 'weak'", "--columns", "title", "--format", format
    assert five_runs.ok("list", *flags, env={"PYTHONIOENCODING": "cp1252"}) == PRINTED[format]


@given(awkward)
def test_json_gives_any_text_back(text):
    printed = "".join(json_array([{"a": text}]))
    assert json.loads(printed) == [{"a": text}]
    assert printed.replace("\n", "").isprintable()


@given(awkward)
def test_no_csv_cell_breaks_its_row_or_starts_a_formula(text):
    _, (cell, number) = csv.reader(
        io.StringIO("".join(csv_lines("ab", [(text, -1.5)])), newline="")
    )
    assert number == "-1.5"
    assert not cell.lstrip().startswith(tuple("=+-@"))
    assert "\r" not in cell.replace("\r\n", "")


@given(st.lists(st.sampled_from([*"a1 =+-@,'\"\t\n", "\r\n"])).map("".join))
def test_our_own_csv_gives_any_text_without_control_characters_back(text):
    _, (cell,) = csv.reader(io.StringIO("".join(csv_lines("a", [(text,)])), newline=""))
    assert unguarded(cell) == text


def test_a_signed_label_survives_our_csv_and_an_import(empty_catalog):
    table = empty_catalog.write("votes.csv", "id,gold,label\na,+1,+1\nb,-1,+1\nc,-1,-1\n")
    empty_catalog.api.import_predictions(table, id="first", title="First")
    query = "SELECT story_id AS id, gold, final_label AS label FROM outcomes ORDER BY 1"
    assert empty_catalog.ok("sql", query, "--format", "csv") == table.read_text()


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("# heading", "\\# heading"),
        ("    # indented", "\\# indented"),
        ("===", "\\==="),
        ("---", "\\---"),
        ("- item", "\\- item"),
        ("+ item", "\\+ item"),
        ("12. item", "12\\. item"),
        ("-3.5 points, 12.5% of #1", "-3.5 points, 12.5% of #1"),
    ],
)
def test_no_line_of_a_markdown_paragraph_starts_a_block(line, shown):
    assert "".join(block_lines("md", [f"{line}\n{line}"])) == f"{shown}  \n{shown}\n"


@given(awkward)
def test_any_text_keeps_to_one_cell_of_a_table(text):
    assert [line.isprintable() for line in table("table", (text, 1)).splitlines()] == [True] * 2
    unescaped = table("md", (text, 1)).replace("\\\\", "").replace("\\|", "")
    assert [line.count("|") for line in unescaped.splitlines()] == [3] * 3


def test_csv_holds_raw_values_and_loses_no_row():
    row = (None, "", True, -0.125, "-1", "-1+1", "007", b"\xff")
    assert list(csv_lines("abcdefgh", [row]))[1] == ',"",true,-0.125,-1,\'-1+1,007,ff\n'
    assert list(csv.reader(csv_lines("a", [(None,), (1,)]))) == [["a"], [""], ["1"]]


def test_json_is_valid_with_no_rows_and_with_infinity():
    assert json.loads("".join(json_array([]))) == []
    assert json.loads("".join(json_array([{"a": float("inf"), "b": b"\xff"}]))) == [
        {"a": None, "b": "ff"}
    ]


def test_columns_line_up_past_wide_characters():
    assert table("table", ("日本", 1), ("abc", 20)) == "a      b\n日本   1\nabc   20\n"


def test_a_p_value_is_never_printed_as_zero():
    assert list(map(p_value, [0.05248, 0.0001, 0.00003, 0.0, None])) == [
        "0.0525",
        "0.0001",
        "3.00e-05",
        "<1e-300",
        "-",
    ]


@pytest.mark.parametrize("format", ["table", "json"])
def test_a_closed_pipe_ends_the_output_quietly(five_runs, format):
    endless = "WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up) SELECT n FROM up"
    argv = five_runs.argv("sql", endless, "--format", format)
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
