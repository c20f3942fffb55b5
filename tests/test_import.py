"""The recording that `import` makes."""

import shlex
import subprocess
from collections import namedtuple

import pytest
from hypothesis import given
from hypothesis import strategies as st
from released import PREDICTIONS, copy_released
from support import COMMAND

from cyclotron_catalog import InputError, RefusedError
from cyclotron_catalog.domain.encoding import fingerprint
from cyclotron_catalog.ingest.predictions.importing import read_models

ROWS = ["1,cat,cat", "2,cat,dog", "3,dog,dog", "4,dog,", "5,eel,eel"]


def load(workspace, id="x", rows=ROWS, **flags):
    file = workspace.write(f"{id}.csv", "\n".join(["id,gold,label", *rows]))
    return workspace.api.import_predictions(file, id=id, title="Pets", **flags)


def test_an_abstention_is_wrong_and_what_is_unknown_is_null(empty_catalog):
    recording = load(empty_catalog)
    assert (recording["kind"], recording["status"]) == ("imported", "draft")
    assert (recording["setup"]["labels"], recording["results"]["final_accuracy"]) == (
        ["cat", "dog", "eel"],
        0.6,
    )
    unknown = "decision_model, usd_total, revealed_raw_accuracy, first_rubric_cycle"
    unknown += ", post_warm_up_accuracy"
    assert empty_catalog.rows(f"SELECT {unknown} FROM recordings") == [(None,) * 5]
    assert [finding for finding in empty_catalog.api.check() if finding[0] == "error"] == []


def test_flags_name_the_columns_and_describe_the_recording(empty_catalog):
    file = empty_catalog.write(
        "a.csv", "Key,Truth,Guess,Headline,Sure\nk1,cat,cat,One,0.9\nk2,dog,cat,Two,0.6\n"
    )
    columns = "--id-column key --gold-column truth --label-column guess --title-column headline"
    about = "--confidence-column sure --model m1 --positive-label CAT --window-size 1 --cost 0.5"
    said = empty_catalog.ok(
        "import",
        file,
        "--id",
        "x",
        "--title",
        "T",
        "--label-provenance",
        "Synthetic.",
        *columns.split(),
        *about.split(),
    )
    assert "added x as a draft: 2 stories, 2 reviewed, cost $0.50" in said
    assert empty_catalog.rows("SELECT story_id, title, confidence FROM predictions") == [
        ("k1", "One", 0.9),
        ("k2", "Two", 0.6),
    ]
    recording = empty_catalog.read("x")
    assert recording["setup"]["decision_model"] == "m1"
    assert recording["setup"]["corpus"]["label_provenance"] == "Synthetic."
    assert recording["results"]["final_publish"] == {"precision": 0.5, "recall": 1.0, "f1": 0.667}
    assert [window["cyclotron_accuracy"] for window in recording["results"]["windows"]] == [
        1.0,
        0.0,
    ]


def test_files_over_the_same_gold_labels_compare_in_any_row_order(empty_catalog):
    reversed_rows = ["5,eel,cat", "4,dog,dog", "3,dog,dog", "2,cat,cat", "1,cat,cat"]
    first = load(empty_catalog, "a")
    second = load(empty_catalog, "b", reversed_rows)
    assert first["benchmark"]["id"] == second["benchmark"]["id"]
    (pair,) = empty_catalog.api.compare("a", "b").pairs
    assert (pair.final.scored, pair.final.only_a, pair.final.only_b, pair.raw) == (5, 1, 2, None)


def test_files_over_other_ids_compare_on_those_they_share_when_asked(empty_catalog):
    load(empty_catalog, "a")
    load(empty_catalog, "b", ROWS[:3])
    with pytest.raises(RefusedError, match="differ in their ids or gold labels"):
        empty_catalog.api.compare("a", "b")
    (pair,) = empty_catalog.api.compare("a", "b", vary=["corpus_sha256", "cycles"]).pairs
    assert (pair.shared, pair.unshared) == (3, 2)


def test_a_blank_gold_label_is_not_scored(empty_catalog):
    load(empty_catalog, rows=[*ROWS, "6,,cat"])
    assert empty_catalog.rows(
        "SELECT stories_reviewed, accuracy, revealed_accuracy FROM recordings"
    ) == [(5, 0.6, 0.6)]


def test_an_id_is_overwritten_only_with_replace(empty_catalog):
    load(empty_catalog)
    with pytest.raises(RefusedError, match="already exists"):
        load(empty_catalog, rows=ROWS[:1])
    load(empty_catalog, rows=ROWS[:1], replace=True)
    assert empty_catalog.rows("SELECT count(*) FROM predictions") == [(1,)]


def test_an_import_cannot_be_published_and_needs_no_upgrade(empty_catalog):
    load(empty_catalog, summary="S", notices=["N"], label_provenance="Synthetic.", cost=1)
    with pytest.raises(RefusedError, match="play"):
        empty_catalog.api.publish("x")
    assert not empty_catalog.api.upgrade("x")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"cost": -1}, "`cost=` must be"),
        ({"cost": float("nan")}, "`cost=` must be"),
        ({"window_size": 0}, "at least 1"),
        ({"window_size": 6}, "smaller `window_size=`"),
        ({"positive_label": "cats"}, "did you mean cat"),
        ({"label_column": "Gold", "gold_column": "gold"}, "cannot both be"),
        ({"label_column": "pred_*"}, "no column of .* matches"),
        ({"keep_columns": "topic"}, "no column 'topic'"),
        ({"split_by": "id", "id_column": "ID"}, "can have no other part"),
        ({"relabel": "cat"}, "takes PREDICTED=GOLD"),
        ({"threshold": 0.5}, "needs two labels"),
        ({"confidence_column": "gold"}, "not a probability"),
    ],
)
def test_a_bad_flag_is_refused(empty_catalog, flags, cause):
    with pytest.raises(InputError, match=cause):
        load(empty_catalog, **flags)


def test_an_import_is_one_window_with_no_fixture_named_after_its_file(empty_catalog):
    rows = [f"{n},a,{'ab'[n >= 70]},Title {n}" for n in range(100)]
    file = empty_catalog.write("Résumé v2.csv", "\n".join(["key,y_true,y_pred,title", *rows]))
    said = empty_catalog.ok("import", file)
    assert said.splitlines()[1].strip() == "gold = y_true; prediction = y_pred; id = key"
    files = empty_catalog.files()
    names = ["predictions.jsonl", "private.jsonl", "recording.json"]
    assert sorted(files) == [f"resume-v2/{name}" for name in names]
    assert b"Title 7" in files["resume-v2/private.jsonl"]
    recording = empty_catalog.read("resume-v2")
    assert recording["title"] == "Résumé v2"
    assert [window["cyclotron_accuracy"] for window in recording["results"]["windows"]] == [0.7]


def test_only_columns_that_can_slice_are_kept_unless_asked_for(empty_catalog):
    rows = [f"a,a,{'NS'[n % 2]},reader{n}@example.invalid,{n}" for n in range(6)]
    file = empty_catalog.write("a.csv", "\n".join(["gold,pred,Region,email,age", *rows]))
    empty_catalog.api.import_predictions(file, keep_columns="AGE")
    query = "SELECT fields FROM predictions WHERE n = 2"
    assert empty_catalog.rows(query) == [('{"Region":"S","age":"1"}',)]


def test_a_new_import_shares_the_benchmark_of_one_that_the_first_release_stored(empty_catalog):
    workspace = copy_released(empty_catalog)
    again = workspace.api.import_predictions(PREDICTIONS, id="again")
    assert again["benchmark"] == workspace.read("imported")["benchmark"]
    workspace.api.import_predictions(PREDICTIONS, id="imported", replace=True)
    assert not (workspace.path / "imported" / "fixture.json").exists()


@given(st.dictionaries(st.text(min_size=1).map("<{}>".format), st.booleans(), min_size=1))
def test_the_hash_of_gold_labels_is_their_fingerprint_whatever_the_ids(known):
    golds = {id: "é" if is_known else None for id, is_known in known.items()}
    rows = [{"id": id, "gold": gold, "label": "é"} for id, gold in golds.items()]
    (model,) = read_models(rows, warn=print)
    assert model.document["setup"]["corpus"]["sha256"] == fingerprint(sorted(golds.items()))


def test_one_file_imported_twice_is_one_run(empty_catalog):
    file = empty_catalog.write("a.csv", "gold,pred_a,pred_b\nx,x,x\ny,x,x\n")
    keys = [
        document["source"]["run_key"]
        for id in ("first", "second")
        for document in empty_catalog.api.import_models(file, id=id, label_column="pred_*")
    ]
    assert keys[:2] == keys[2:]
    assert keys[0] != keys[1]


WIDE = "truth,pred_old,prob_old,pred_new,prob_new\n1,1,.9,0,.3\n0,0,.2,0,.1\n1,0,.4,1,.8\n"


def test_each_column_of_predictions_is_a_model_with_its_own_probabilities(empty_catalog):
    file = empty_catalog.write("wide.csv", WIDE)
    empty_catalog.api.import_models(file, label_column="pred_*")
    assert empty_catalog.rows("SELECT id, title, decision_model FROM recordings ORDER BY 1") == [
        ("wide-new", "wide: new", "new"),
        ("wide-old", "wide: old", "old"),
    ]
    query = "SELECT confidence FROM predictions WHERE n = 1 ORDER BY recording_id"
    assert empty_catalog.rows(query) == [(0.7,), (0.9,)]


def test_several_models_are_recorded_together_or_not_at_all(empty_catalog):
    load(empty_catalog, "wide-new")
    file = empty_catalog.write("wide.csv", WIDE)
    assert "already exists" in empty_catalog.refused("import", file, "--label-column", "pred_*")
    with pytest.raises(InputError, match="2 models; `import_models`"):
        empty_catalog.api.import_predictions(file, label_column=["pred_old", "pred_new"])


def test_one_refusal_names_every_doubt_and_ends_with_a_command_that_works(empty_catalog):
    rows = ["1,a b,?,1,1", "2,a b,1,1,0", "3,a b,0,0,1", "1,c,?,0,0", "2,c,1,0,1", "3,c,0,0,0"]
    file = empty_catalog.write("my $file.csv", "\n".join(["id,arm,truth,pred 1,pred 2", *rows]))
    refusal = empty_catalog.refused("import", file, "--tag", "it's")
    for doubt in ("pred 1 or pred 2", "repeats for each arm", "'?' may mean a missing value"):
        assert doubt in refusal
    program, *arguments = shlex.split(refusal.splitlines()[-1])
    assert program == "cyclotron-catalog"
    subprocess.run([*COMMAND, *arguments], check=True, capture_output=True)
    assert empty_catalog.rows("SELECT id, revealed_accuracy FROM recordings ORDER BY 1") == [
        ("my-file-a-b-1", 1),
        ("my-file-a-b-2", 0),
        ("my-file-c-1", 0.5),
        ("my-file-c-2", 1),
    ]


@pytest.mark.parametrize(
    "content", [WIDE, "id,arm,gold,pred\n1,a,x,x\n2,a,y,x\n1,b,x,x\n2,b,y,y\n"]
)
def test_the_command_offered_for_stats_of_several_models_works(empty_catalog, content):
    refusal = empty_catalog.refused("stats", empty_catalog.write("models.csv", content))
    arguments = shlex.split(refusal.splitlines()[-1])[1:]
    subprocess.run([*COMMAND, *arguments], check=True, capture_output=True)


def test_gold_labels_and_their_fields_are_joined_by_id(empty_catalog):
    solution = "Id,Survived,Usage\n1,0,Public\n2,1,Public\n3,1,Public\n4,0,Private\n5,0,Private\n"
    gold = empty_catalog.write("solution.csv", solution)
    file = empty_catalog.write("mine.csv", "Id,Survived\n3.0,1\n1.0,1\n2.0,1\n4.0,0\n9.0,0\n")
    empty_catalog.api.import_predictions(file, gold_file=gold, unanswered="skip")
    query = "SELECT gold, final_label, fields ->> 'Usage' FROM predictions ORDER BY n"
    assert empty_catalog.rows(query) == [
        ("1", "1", "Public"),
        ("0", "1", "Public"),
        ("1", "1", "Public"),
        ("0", "0", "Private"),
        (None, "0", None),
    ]
    assert "1 of the predictions have no row" in empty_catalog.warnings[0]


@pytest.mark.parametrize(("answered", "advice"), [(3, "wrong"), (1, "skip")])
def test_gold_rows_with_no_prediction_are_never_left_out_unasked(empty_catalog, answered, advice):
    gold = [{"id": n, "label": label} for n, label in enumerate(["a", "b", "a", "b", None])]
    answers = gold[:answered]
    with pytest.raises(InputError, match=f"for {4 - answered} of the 5 rows") as refusal:
        empty_catalog.api.import_predictions(answers, gold_file=gold)
    assert refusal.value.advice == {"unanswered": advice}
    for unanswered, accuracy in [("wrong", answered / 4), ("skip", 1)]:
        recording = empty_catalog.api.import_predictions(
            answers, gold_file=gold, unanswered=unanswered, id=unanswered
        )
        assert recording["results"]["final_accuracy"] == accuracy


@pytest.mark.parametrize(
    ("labels", "positive"),
    [("0 1", "1"), ("FALSE TRUE", "true"), ("no yes", "yes"), ("-1 1", "1")]
    + [(labels, None) for labels in ["0 1 2", "1 2", "1 5", "cat dog", "no yes maybe"]],
)
def test_of_two_labels_a_customary_one_is_positive(empty_catalog, labels, positive):
    rows = [{"gold": label, "pred": label} for label in labels.split()]
    assert empty_catalog.api.import_predictions(rows)["setup"]["positive_label"] == positive


def test_a_dict_that_is_no_table_is_refused(empty_catalog):
    with pytest.raises(InputError, match="seed in the table is 3, not a column"):
        empty_catalog.api.import_predictions({"gold": [1], "pred": [1], "seed": 3})


def test_another_column_of_the_gold_file_is_never_the_prediction(empty_catalog):
    gold = [{"id": n, "target": label, "class": label} for n, label in enumerate("abc")]
    answers = [{"id": n, "a": 0.8, "b": 0.1, "c": 0.1} for n in range(3)]
    recording = empty_catalog.api.import_predictions(answers, gold_file=gold)
    assert recording["results"]["final_accuracy"] == 0.333


def test_files_with_no_ids_are_joined_by_order_only_when_asked(empty_catalog):
    gold = [{"label": "a"}, {"label": "b"}]
    answers = [{"prediction": "a"}, {"prediction": "a"}]
    with pytest.raises(InputError, match="number_rows=True"):
        empty_catalog.api.import_predictions(answers, gold_file=gold)
    with pytest.raises(InputError, match="cannot be joined by their order"):
        empty_catalog.api.import_predictions(answers[:1], gold_file=gold, number_rows=True)
    recording = empty_catalog.api.import_predictions(answers, gold_file=gold, number_rows=True)
    assert recording["results"]["final_accuracy"] == 0.5


def data_frame(columns):
    pandas = pytest.importorskip("pandas")
    numpy = pytest.importorskip("numpy")
    frame = pandas.DataFrame(columns).set_index("id")
    return frame.assign(y=frame.y.astype("Int64"), probs=frame.probs.map(numpy.array))


def dicts(columns):
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def named_tuples(columns):
    return [namedtuple("Answered", columns)(**row) for row in dicts(columns)]


@pytest.mark.parametrize("shaped", [data_frame, dict, dicts, named_tuples])
def test_python_gives_a_data_frame_or_rows(empty_catalog, shaped):
    columns = {"id": [7, 8, 9], "y": [1, 0, None], "pred": [1, 1, 0]}
    columns["probs"] = [[0.1, 0.9], [0.4, 0.6], [0.7, 0.3]]
    empty_catalog.api.import_predictions(shaped(columns), id="x")
    assert empty_catalog.rows(
        "SELECT story_id, gold, final_label, confidence FROM predictions"
    ) == [
        ("7", "1", "1", 0.9),
        ("8", "0", "1", 0.6),
        ("9", None, "0", 0.7),
    ]


@pytest.mark.parametrize("table", [None, 3, [(1, 1)], [], {"gold": [1], "pred": [1, 0]}])
def test_what_is_no_table_is_refused(empty_catalog, table):
    with pytest.raises(InputError):
        empty_catalog.api.import_predictions(table)


def test_a_signed_label_survives_our_own_csv(empty_catalog):
    load(empty_catalog, "signed", ["1,+1,+1", "2,-1,+1"])
    query = "SELECT story_id AS id, gold, final_label AS label FROM predictions"
    file = empty_catalog.write("again.csv", empty_catalog.ok("sql", query, "--format", "csv"))
    assert empty_catalog.api.import_predictions(file)["setup"]["labels"] == ["-1", "+1"]


@pytest.mark.parametrize("joint", [[], ["--baseline"]])
def test_one_refusal_gives_a_command_that_compares_two_tools_files(tmp_path, joint):
    (tmp_path / "a.csv").write_text("id,truth,bert\n1,0,0\n2,1,1\n3,1,1\n")
    (tmp_path / "b.csv").write_text("id,y_true,y_prob\n3,1,0.4\n2,1,0.9\n1,0,0.1\n")
    command = [*COMMAND, "compare", "a.csv", *joint, "b.csv"]
    refusal = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    _, *advised = shlex.split(refusal.stderr.splitlines()[-1])
    answer = subprocess.run([*COMMAND, *advised], cwd=tmp_path, capture_output=True, text=True)
    assert "a 100.0%" in answer.stdout
    assert "b 66.7%" in answer.stdout
