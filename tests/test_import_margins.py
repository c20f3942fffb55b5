"""Tables with a footer, with no header, with spaces between cells, or in unmarked per cent."""

import re
import subprocess

import pytest

from cyclotron_catalog import InputError

HEADER = "id,gold,pred,prob_spam\n"
ROWS = "1,spam,spam,0.9\n2,ham,spam,0.6\n3,ham,ham,0.1\n4,spam,spam,0.8\n"
STORIES = [
    ("spam", "spam", 0.9),
    ("ham", "spam", 0.6),
    ("ham", "ham", 0.9),
    ("spam", "spam", 0.8),
]
BINARY = "id,gold,pred\nd1,1,1\nd2,0,1\nd3,0,0\nd4,1,0\n"


def stories(workspace, content):
    workspace.api.import_predictions(workspace.write("answers.txt", content), id="x")
    return workspace.rows("SELECT gold, final_label, confidence FROM predictions ORDER BY n")


@pytest.mark.parametrize(
    "footer",
    [
        "Total,4,3,",
        "Accuracy,0.75",
        "Mean,,,0.65",
        "Accuracy (test set),0.75,,",
        ",,Test F1:,80%",
        ",,,\nSummary,,,\nTotal,4,,\nAccuracy (%),75,,\n,,,\nSource: our lab,,,",
    ],
)
@pytest.mark.parametrize("copies", [1, 312, 313])  # a batch of the reader ends at row 1,250
def test_a_footer_is_left_out_and_named(empty_catalog, footer, copies):
    cells = [row.partition(",")[2] for row in ROWS.splitlines()] * copies
    rows = "".join(f"{n},{rest}\n" for n, rest in enumerate(cells))
    assert stories(empty_catalog, f"{HEADER}{rows}{footer}\n") == STORIES * copies
    (warning,) = empty_catalog.warnings
    assert f"(line {4 * copies + 2 + footer.count(chr(10))})" in warning


@pytest.mark.parametrize(
    ("content", "count"),
    [
        ("gold,pred\ntotal,total\ndate,total\ntotal,\n", 3),
        ("id,gold,pred\n1,a,a\n2,b,a\nTotal,a,b\n", 3),
        ("id,gold,pred,word\n1,1,0,cat\n2,0,1,dog\n3,1,1,count\n", 3),
        (f"{BINARY}Total,4,4\n", 4),
    ],
)
def test_no_story_is_taken_for_a_footer(empty_catalog, content, count):
    assert len(stories(empty_catalog, content)) == count


@pytest.mark.parametrize(
    "footer",
    ["Average,1,0\n", "40,Total,\n", "Total,4,checked\n", "Correct,2,\nAccuracy,0.5,\n"],
)
def test_a_row_that_may_be_a_story_or_a_summary_is_refused(empty_catalog, footer):
    with pytest.raises(InputError, match=r"line 6: .* may be a story or a summary; delete it"):
        stories(empty_catalog, BINARY + footer)


def test_stories_whose_ids_read_as_totals_are_never_dropped(empty_catalog):
    rows = "".join(f"Summary {n},{n % 2},{n // 2 % 2},0.{60 + n}\n" for n in range(20))
    table = f"id,gold,pred,confidence\n{rows}"
    with pytest.raises(InputError, match=r"line 22: .* may be a story or a summary"):
        stories(empty_catalog, f"{table}Count,1,0,0.99\n")
    assert len(stories(empty_catalog, table)) == 20


@pytest.mark.parametrize("content", [ROWS, "1,1\n0,1\n1,0\n", "cat\tdog\ndog\tdog\n"])
def test_a_missing_header_is_named_with_the_line_to_add(empty_catalog, content):
    with pytest.raises(InputError, match=r"has no header.*such as id,gold,prediction"):
        stories(empty_catalog, content)


def test_the_command_for_a_file_with_spaces_makes_one_that_is_read(empty_catalog):
    file = empty_catalog.write("it's $mine.txt", (HEADER + ROWS).replace(",", "   "))
    refusal = empty_catalog.run("import", file).stderr
    assert "spaces between its cells" in refusal
    subprocess.run(refusal.splitlines()[-1], shell=True, check=True)
    assert stories(empty_catalog, file.with_name(f"{file.name}.tsv").read_text()) == STORIES


@pytest.mark.parametrize("heading", ["prob_spam", "score"])
def test_the_heading_that_a_refusal_gives_reads_per_cent(empty_catalog, heading):
    rows = re.sub(r"0\.(\d)", r"\g<1>0", ROWS)
    file = empty_catalog.write("marks.csv", f"id,gold,pred,{heading}\n{rows}")
    with pytest.raises(InputError, match=f"change its heading to '{heading} %'"):
        empty_catalog.api.import_predictions(file, probability_columns=f"{heading}=spam")
    assert stories(empty_catalog, f"id,gold,pred,{heading} %\n{rows}") == STORIES
