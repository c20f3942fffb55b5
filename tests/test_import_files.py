"""Files of predictions as people and tools really save them."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cyclotron_catalog import InputError
from cyclotron_catalog.domain.labels import in_order
from cyclotron_catalog.ingest import sheet
from cyclotron_catalog.ingest.predictions.importing import read_models
from cyclotron_catalog.ingest.predictions.options import MissingColumnError, UnclearTableError

CLEAN = """id,gold,label,prob_yes,title
007,yes,yes,0.9,"Café, again"
8,no,yes,0.6,B
9,,no,0.25,C
10,no,,,D
"""
STORIES = [
    ("007", "Café, again", "yes", "yes", 0.9),
    ("8", "B", "no", "yes", 0.6),
    ("9", "C", None, "no", 0.75),
    ("10", "D", "no", None, None),
]
RECORDS = [
    {
        "id": "007",
        "gold": "yes",
        "label": "yes",
        "probabilities": {"yes": 0.9, "no": 0.1},
        "title": "Café, again",
    },
    {"id": 8, "gold": "no", "label": "yes", "probabilities": {"yes": 0.6, "no": 0.4}, "title": "B"},
    {
        "id": 9,
        "gold": None,
        "label": "no",
        "probabilities": {"yes": 0.25, "no": 0.75},
        "title": "C",
    },
    {"id": 10, "gold": "no", "title": "D"},
]
JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
TSV = CLEAN.replace(",", "\t").replace("\t again", ", again")
SAME = {
    "clean": CLEAN,
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "tabs": TSV,
    "semicolons and decimal commas": "sep=;\n" + TSV.replace("\t", ";").replace("0.", "0,"),
    "title rows": "Results, March\n,,,,\n" + CLEAN,
    "header case": CLEAN.replace("id,gold,label,prob_yes,title", "ID, Gold ,LABEL,Prob Yes,Title"),
    "empty rows and columns": CLEAN.replace("\n", ",,\n\n,,,,,,\n"),
    "joined files": CLEAN.replace("\n9,", "\n\ufeffid,gold,label,prob_yes,title\n9,"),
    "percentages": CLEAN.replace("0.9", "90%").replace("0.25", "25 %"),
    "label spellings": CLEAN.replace("no,yes", "no, YES").replace(",,no", ",,No."),
    "NA from R": CLEAN.replace("no,,,D", "no,NA,NA,D"),
    "probability as a suffix": CLEAN.replace("prob_yes", "yes_probability"),
    "JSON Lines": JSON_LINES,
    "JSON Lines with a BOM and blanks": "\ufeff" + JSON_LINES.replace("\n", "\r\n\r\n"),
    "NaN from pandas": JSON_LINES.replace("null", "NaN"),
    "a JSON array": json.dumps(RECORDS),
    "an indented JSON array": json.dumps(RECORDS, indent=2),
    "rows inside a report": json.dumps({"model": "m", "results": RECORDS}),
    "rows by their ids": json.dumps({record["id"]: record for record in RECORDS}),
    "a list for each column": json.dumps({c: [r.get(c) for r in RECORDS] for c in RECORDS[0]}),
    "headings and then rows": json.dumps(
        {"columns": list(RECORDS[0]), "data": [[r.get(c) for c in RECORDS[0]] for r in RECORDS]}
    ),
    "two columns of notes": CLEAN.replace("title\n", "title,note,note\n"),
    "row names from R": '"id"' + re.sub(r"\n(?=.)", "\n1,", CLEAN.removeprefix("id")),
}
REFUSED = {
    "is empty": "",
    "has no rows": "id,gold,label\n",
    "it has id, label\n.*gold_file='FILE'": "id,label\n1,a\n",
    "names the gold labels, .* it has label, score": "label,score\nPOS,0.99\nNEG,0.97\nPOS,0.7\n",
    "labels of Label are also in Sold": "Sold,Label,Score\n1,1,.9\n0,1,.8\n1,0,.3\n0,0,.1\n",
    "first row seems to be a story": "0,1\n1,1\n0,0\n1,0\n",
    "predictions may be pred or label": "gold,label,pred\na,b,a\nb,b,a\na,a,b\n",
    "predictions may be adv_pred or pred": "y,adv_pred,pred\na,a,a\nb,b,b\n",
    "gold labels repeat for each model": "model,y,pred\nr,a,b\nr,b,a\nn,a,a\nn,b,b\n",
    "250.0 and 250.00 may be one label or two": "gold,label\n250.0,250.00\n250.00,250.0\n",
    "1 and 1.000 may be one label or two": "gold,label\n1,1\n1.000,1\n",
    "MW and mW may be one label or two": "gold,label\nmW,MW\nkW,kW\n",
    "x2 and x² may be one label or two": "gold,label\nx2,x²\nx²,x2\n",
    "'-100' may mean a missing value": "gold,label\n1,1\n-100,0\n",
    "'-1' may mean a missing value": "gold,label\n1,1\n0,0\n-1,0\n",
    "'-1.0' may mean a missing value": "gold,label\n-1.0,1\n-1.0,0\n",
    "line 2: gold is .* not a list": "gold,label\n[0. 1.],[0. 1.]\n",
    "line 3: label is .* not a list": "gold,label\na,a\nb,['b']\n",
    "'not spam=ham'": "gold,label\nspam,spam\n" + "ham,not spam\n" * 3,
    "'0=1', '1=2'": "gold,label\n1,0\n2,1\n2,1\n3,1\n",
    "cannot choose among 3 labels": "gold,label\n1,1.7\n2,2.1\n3,3.4\n3,2.2\n",
    "do not tell what score is": "gold,label,score\n1,1,.6\n0,0,.7\n1,1,.3\n0,0,.2\n1,0,.9\n",
    "do not tell what p is": "gold,pred,p\n1,1,.9\n1,1,.95\n1,1,.8\n0,0,.6\n0,0,.7\n1,0,.55\n",
    "line 4: 3 cells under 2 headings": 'gold,label\n"a\nb",a\nb,b,b\n',
    "line 1: two columns are named 'Label'": "id,gold,label,Label\n1,a,a,b\n",
    "line 3: the id '1' is also on line 2": "id,gold,label\n1,a,a\n1,b,b\n",
    "line 1: the id '1' is also on line 1": json.dumps([{"id": 1, "gold": "a", "label": "a"}] * 2),
    "line 2: the id column is blank": "id,gold,label\n,a,a\n",
    "line 2: 4 cells under 3 headings": "id,gold,label\n1,a,a,b\n",
    "line 3: 'Source: our lab' stands alone": "id,gold,label\n1,a,a\nSource: our lab\n",
    "check the quotes": 'id,gold,label\n1,"a,a\n2,b,b\n',
    "line 3: the gold label 'NA' may mean a missing value": "id,gold,label\n1,a,a\n2,NA,a\n",
    "A and a may be one label or two": "id,gold,label\n1,a,a\n2,A,a\n",
    "share no label with the gold column": "id,gold,label\n1,yes,1\n2,no,0\n",
    "line 2: prob_a is '85', not a probability": "id,gold,label,prob_a\n1,a,a,85\n",
    "more than the limit of 1,000 labels": "id,gold,label\n"
    + "".join(f"{n},{n},{n}\n" for n in range(1001)),
    "not valid JSON: .* line 2": '{"id": 1, "gold": "a", "label": "a"}\n{"id": 2, "gold"}\n',
    "nested deeper": '{"id": ' + "[" * 100_000,
    "not valid Unicode": '{"id": "\\ud800", "gold": "a", "label": "a"}',
    "is a workbook": b"PK\x03\x04",
    "is not UTF-8 text": CLEAN.encode("cp1252"),
    "save it as UTF-8": CLEAN.encode("utf-16"),
}


def stories(workspace, content, **flags):
    workspace.api.import_predictions(
        workspace.write("answers.txt", content), id="x", title="X", **flags
    )
    return workspace.rows(
        "SELECT story_id, title, gold, final_label, confidence FROM predictions ORDER BY n"
    )


@pytest.mark.parametrize("form", SAME)
def test_each_way_of_saving_gives_the_same_stories(empty_catalog, form):
    assert stories(empty_catalog, SAME[form]) == STORIES
    assert empty_catalog.warnings == []


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_or_ambiguous_file_is_refused_with_its_cause(empty_catalog, cause):
    with pytest.raises(InputError, match=cause):
        stories(empty_catalog, REFUSED[cause])
    assert not empty_catalog.path.exists()


def test_an_unquoted_tsv_keeps_the_quotes_of_a_headline(empty_catalog):
    assert (
        stories(empty_catalog, 'id\ttitle\tgold\tlabel\n1\t"No" says mayor\ta\ta\n')[0][1]
        == '"No" says mayor'
    )


@pytest.mark.parametrize(
    ("gold", "predicted", "label"),
    [
        ("1.0", "1", "1"),
        ("TRUE", "True", "true"),
        ("café", "cafe\u0301", "café"),
        ("U.S.", "u.s.", "U.S."),
    ],
)
def test_two_tools_spellings_of_a_label_are_one_label(empty_catalog, gold, predicted, label):
    assert stories(empty_catalog, f"id,gold,label\n1,{gold},{predicted}\n") == [
        ("1", None, label, label, None)
    ]


def test_a_negative_label_keeps_its_own_probability(empty_catalog):
    content = "id,gold,label,prob_-1,prob_0,prob_1\n1,-1,-1,0.7,0.2,0.1\n2,0,1,0.1,0.3,0.6\n"
    assert [story[3:] for story in stories(empty_catalog, content)] == [("-1", 0.7), ("1", 0.6)]


def test_a_stray_answer_is_wrong_and_leaves_the_others_their_probabilities(empty_catalog):
    stories(empty_catalog, "id,gold,label,prob_yes\n1,yes,yes,0.9\n2,no,no,0.2\n3,no,maybe,0.5\n")
    final = empty_catalog.api.stats("x").final
    assert (final.right, final.calibration.n, final.calibration.brier) == (
        2,
        2,
        pytest.approx(0.05),
    )
    assert empty_catalog.warnings == ["predicted, but never a gold label, so always wrong: maybe"]


@pytest.mark.parametrize(
    ("columns", "rows", "confidences", "warning"),
    [
        ("confidence", "high low", [None, None], "not read as probabilities: confidence"),
        ("confidence", "90 0.8", [None, None], "not read as probabilities: confidence"),
        ("confidence", "9 8", [None, None], "not read as probabilities: confidence"),
        ("prob_a,prob_b", "0.9,0.3 0.2,0.8", [0.9, 0.8], "prob_b add up to 1.2"),
        ("prob_a,prob_b,prob_max", "0.9,0.1,0.9 0.2,0.8,0.8", [0.9, 0.8], "ties: prob_max"),
        ("svm_prob_a,net_prob_a", "0.9,0.8 0.2,0.1", [None, None], "svm_prob_a, net_prob_a"),
    ],
)
def test_doubtful_probabilities_are_named_in_a_warning(
    empty_catalog, columns, rows, confidences, warning
):
    content = "id,gold,label,{}\n1,a,a,{}\n2,b,b,{}\n".format(columns, *rows.split())
    assert [story[4] for story in stories(empty_catalog, content)] == confidences
    assert [warning in message for message in empty_catalog.warnings] == [True]


def test_a_row_that_may_be_a_note_is_named_in_a_warning(empty_catalog):
    stories(empty_catalog, "id,gold,label\n1,a,a\nChecked twice,,\n")
    assert "line 3 has neither a gold label nor a prediction" in empty_catalog.warnings[0]


def test_a_real_label_na_and_an_index_of_pandas(empty_catalog):
    file = empty_catalog.write("regions.csv", ",gold,label\n0,NA,NA\n1,EU,NA\n2,EU,NULL\n")
    empty_catalog.ok(
        "import", file, "--id", "a", "--title", "A", "--id-column", "Unnamed: 0", "--keep-na"
    )
    stories = empty_catalog.rows("SELECT story_id, gold, final_label FROM predictions")
    assert stories == [("0", "NA", "NA"), ("1", "EU", "NA"), ("2", "EU", None)]


def test_a_quote_that_closes_rows_later_in_a_tsv_is_text(empty_catalog):
    content = 'id\ttitle\tgold\tlabel\n1\t"A\ta\ta\n2\tB\ta\tb\n3\tC 12"\tb\tb\n'
    assert [story[1] for story in stories(empty_catalog, content)] == ['"A', "B", 'C 12"']


def test_a_quoted_cell_of_a_tsv_may_hold_lines_and_tabs(empty_catalog):
    content = 'id\ttitle\tgold\tlabel\n1\t"if a:\n\t\t\tb"\ta\ta\n'
    assert stories(empty_catalog, content) == [("1", "if a:\n\t\t\tb", "a", "a", None)]


def test_joined_gold_spellings_are_named_and_exact_labels_keeps_them_apart(empty_catalog):
    content = "gold,label\nYes,YES\nyes,yes\nyes,Yes\n4,4.0\n4.0,4\n"
    assert all(story[2] == story[3] for story in stories(empty_catalog, content))
    assert "took 4 and 4.0 as 4; Yes and yes as yes" in empty_catalog.warnings[0]
    apart = stories(empty_catalog, content, exact_labels=True, replace=True)
    assert [story[2] == story[3] for story in apart] == [False, True, False, False, False]


def test_full_width_letters_and_hard_spaces_make_no_other_label(empty_catalog):
    content = "gold,label\nno go,no go\nｎｏ\u00a0ｇｏ,no go\n"  # noqa: RUF001
    assert [story[2] for story in stories(empty_catalog, content)] == ["no go", "no go"]


def test_a_thousand_is_not_one(empty_catalog):
    content = 'gold,label\n1,"1,000"\n"1,000",1\n'
    assert [story[2:4] for story in stories(empty_catalog, content)] == [
        ("1", "1,000"),
        ("1,000", "1"),
    ]


def test_labels_are_ordered_by_their_numbers():
    labels = ["-1", "0.5", "2", "10", "LABEL_2", "LABEL_10", "cat"]
    assert in_order(reversed(labels)) == labels


def test_the_brier_score_of_one_class_counts_the_other(empty_catalog):
    stories(empty_catalog, "gold,label,prob_1\n1,1,0.9\n1,1,0.7\n1,1,1.00001\n")
    assert empty_catalog.api.stats("x").final.calibration.brier == pytest.approx(0.2 / 3)


@pytest.mark.parametrize(
    ("content", "options", "answers"),
    [
        ("y,score\n1,0.5\n0,0.49\n1,\n", {"threshold": 0.5}, ["1", "0", None]),
        ("y,margin_score\n1,2.1\n0,-1\n", {"threshold": 0}, ["1", "0"]),
        ("y,pred,prob_1\n1,1,0.9\n0,1,0.6\n", {"threshold": 0.7}, ["1", "0"]),
        ("y,pred,score\n1,1,0.9\n0,0,0.7\n1,1,0.6\n", {"threshold": 0.7}, ["1", "0", "0"]),
        ("y,prob_1\n1,0.9\n1,0.2\n", {"threshold": 0.5}, ["1", "0"]),
        ("y,v\n<=5,.9\n>5,.2\n", {"threshold": 0.5, "probability_columns": "v=<=5"}, ["<=5", ">5"]),
    ],
)
def test_a_threshold_turns_scores_into_predictions(empty_catalog, content, options, answers):
    assert [story[3] for story in stories(empty_catalog, content, **options)] == answers


def test_reading_stops_at_the_row_limit(empty_catalog, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_ROWS", 10)
    content = b"gold,label\n" + b"a,a\n" * 100_000 + b"\xff"
    with pytest.raises(InputError, match="more than the limit of 10 rows"):
        stories(empty_catalog, content)


def test_a_long_json_file_is_read_across_its_blocks(empty_catalog):
    records = [{"text": f"{n} " * 200, "gold": "a", "pred": "ab"[n % 2]} for n in range(3000)]
    lines = "".join(json.dumps(record) + "\n" for record in records)
    assert len(stories(empty_catalog, lines)) == 3000
    with pytest.raises(InputError, match="on line 3001"):
        stories(empty_catalog, lines + '{"gold"}', replace=True)


ODD_HEADINGS = ["id", "label", "pred", "pred_b", "prob_0", "prob_1", "logits", "score", "model"]
ODD_CELLS = [["0", "1"], ["a", "A", "b"], ["0.2", "0.8", ""], ["[0.2 0.8]", "[]"], ["NA", "inf"]]


@settings(max_examples=300)
@given(
    st.dictionaries(st.sampled_from(ODD_HEADINGS), st.sampled_from(ODD_CELLS), max_size=4),
    st.randoms(use_true_random=False),
)
def test_any_table_is_read_or_refused_and_any_advice_reads_it(columns, draw):
    columns = {"gold": ["0", "1"]} | columns
    rows = [{name: draw.choice(cells) for name, cells in columns.items()} for _ in range(6)]
    try:
        models = read_models(rows, warn=print)
    except MissingColumnError:
        return
    except UnclearTableError as refusal:
        models = read_models(rows, warn=print, **refusal.advice)
    except InputError:
        return
    for model in models:
        for story in model.stories:
            probabilities = story.final_probs or {}
            assert all(0 <= p <= 1 for p in probabilities.values())
            assert {story.gold, story.final_label, *probabilities} <= {*model.stories.labels, None}


def test_naming_the_predictions_leaves_a_bare_label_no_part(empty_catalog):
    read = stories(empty_catalog, "gold,label,other\na,b,a\nb,b,a\na,a,b\n", label_column="other")
    assert [story[2:4] for story in read] == [("a", "a"), ("b", "a"), ("a", "b")]
