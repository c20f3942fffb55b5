"""`compare` and `stats` on files, with no catalog: pairing, slices and the gate."""

import csv
import json
import random
import subprocess

import pytest
from scipy.stats import binomtest, fisher_exact
from support import COMMAND, files_under

from cyclotron_catalog import InputError, RefusedError
from cyclotron_catalog.analysis.asking import compare, stats


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, header, rows):
    with open(name, "w", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return name


def write_marks(name, marks, topics="t"):
    """A classifier of two labels, with 1 for each right answer and 0 for each wrong one."""
    rows = []
    for n, mark in enumerate(marks):
        gold, other = ("ham", "spam") if n % 2 else ("spam", "ham")
        rows.append((f"s{n}", gold, gold if mark == "1" else other, topics[n % len(topics)]))
    return write(name, "id,gold,label,topic", rows)


def run(*args):
    done = subprocess.run([*COMMAND, *map(str, args)], capture_output=True, text=True)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def test_files_need_no_catalog_and_nothing_is_written(tmp_path):
    write_marks("old.csv", "1" * 30 + "0" * 10)
    write_marks("new.csv", "1" * 38 + "0" * 2)
    before = files_under(tmp_path)
    done = run("compare", "old.csv", "new.csv")
    assert done.stdout.startswith("new is better than old in accuracy: 95.0% against 75.0%")
    assert "old.csv" in done.stderr
    assert run("stats", "old.csv").stdout.startswith("old is right on 75.0% of 40 stories")
    assert files_under(tmp_path) == before
    assert [path for path in tmp_path.iterdir() if path.is_dir()] == []


def test_a_file_gets_the_figures_of_its_import(empty_catalog):
    rng = random.Random(0)
    rows = []
    for n in range(200):
        chance = rng.random()
        gold = "spam" if rng.random() < chance else "ham"
        rows.append((f"s{n}", gold, "spam" if chance > 0.5 else "ham", chance, rng.choice("uvw")))
    file = write("filter.csv", "id,gold,label,prob_spam,topic", rows)
    asked = {"cycles": "11:190", "slice": "topic", "target": 0.7}
    of_file = stats(None, file, **asked)
    empty_catalog.api.import_predictions(file)
    assert of_file.final.calibration.brier > 0
    assert of_file._replace(read_as=[]) == empty_catalog.api.stats("filter", **asked)


def test_files_pair_by_id_in_any_order_and_spelling():
    write("a.csv", "id,gold,label", [(1, "Yes", "Yes"), (2, "No", "Yes"), (3, "No", "No")])
    write(
        "b.csv", "id,gold,label", [("3.0", "no", "yes"), ("1.0", "yes", "yes"), ("2.0", "no", "no")]
    )
    result = compare(None, "a.csv", "b.csv", disagreements=9)
    test = result.pairs[0].final
    assert (test.scored, test.only_a, test.only_b, test.differ) == (3, 1, 1, 2)
    assert [story.story_id for story in result.disagreements] == ["2", "3"]
    assert result.forced == []


def test_ids_that_one_file_keeps_apart_are_paired_as_they_are_spelled():
    write("a.csv", "id,gold,label", [("1", "x", "x"), ("1.0", "y", "y")])
    write("b.csv", "id,gold,label", [("1.0", "y", "x"), ("1", "x", "x")])
    assert compare(None, "a.csv", "b.csv").pairs[0].final[:3] == (2, 2, 1)


def test_files_of_different_stories_are_tested_on_those_they_share_if_that_is_meant():
    write_marks("all.csv", "1" * 10 + "0" * 30)
    write_marks("some.csv", "1" * 5 + "0" * 5)
    with pytest.raises(RefusedError, match="corpus_sha256"):
        compare(None, "all.csv", "some.csv")
    result = compare(None, "some.csv", "all.csv", force=True, warn=lambda _: None)
    assert (result.pairs[0].shared, result.pairs[0].unshared, result.leader) == (10, 30, "all")


def test_numbered_rows_pair_only_when_their_gold_labels_agree_row_by_row():
    write("a.csv", "y_true,y_pred", [(0, 0), (1, 1), (1, 0)])
    write("same.csv", "y_true,y_pred", [("0.0", 0), ("1.0", 1), ("1.0", 1)])
    write("shuffled.csv", "y_true,y_pred", [(1, 1), (0, 0), (1, 1)])
    write("shorter.csv", "y_true,y_pred", [(0, 0), (1, 1)])
    assert compare(None, "a.csv", "same.csv").pairs[0].final.only_b == 1
    with pytest.raises(RefusedError, match="row 1 is '0', and in shuffled it is '1'"):
        compare(None, "a.csv", "shuffled.csv", force=True)
    with pytest.raises(RefusedError, match="3 rows and shorter has 2"):
        compare(None, "a.csv", "shorter.csv", force=True)


def test_files_of_one_name_are_told_apart_by_their_paths(tmp_path):
    for folder, marks in {"old": "10" * 10, "new": "11" * 10}.items():
        (tmp_path / folder).mkdir()
        write_marks(f"{folder}/answers.csv", marks)
    result = compare(None, "new/answers.csv", baseline="old/answers.csv")
    assert (result.winner, result.baseline) == ("new/answers.csv", "old/answers.csv")


def test_the_models_of_one_file_are_compared_with_each_other():
    write("wide.csv", "truth,pred_old,pred_new", [("a", "a", "a"), ("b", "a", "b")])
    result = compare(None, "wide.csv", label_column=["pred_*"])
    old, new = result.recordings
    assert (old.score, new.score) == (0.5, 1)
    assert compare(None, "wide.csv", label_column=["pred_*"], baseline=old.id).pairs[0].b == old.id
    with pytest.raises(InputError, match="several models"):
        stats(None, "wide.csv", label_column=["pred_*"])


def test_a_name_that_is_neither_file_nor_recording_is_explained():
    write_marks("a.csv", "11")
    assert "--catalog DIR" in run("compare", "a.csv", "b").stderr
    assert "b.csv" in run("compare", "a.csv", "b.csv").stderr


@pytest.mark.parametrize(
    ("margin", "gate", "status"), [(15, "pass", 0), (1, "fail", 3), (5, "inconclusive", 4)]
)
def test_the_gate_is_in_the_exit_status_and_leads_the_output(margin, gate, status):
    write_marks("new.csv", "1" * 6 + "0" * 16 + "1" * 139)
    write_marks("old.csv", "0" * 6 + "1" * 16 + "1" * 139)
    asked = ["compare", "new.csv", "--baseline", "old.csv", "--margin", margin]
    done = run(*asked, "--format", "json")
    assert (done.returncode, json.loads(done.stdout)["gate"]) == (status, gate)
    assert run(*asked).stdout.startswith(f"{gate.title()}: new ")


def test_the_default_gate_does_not_pass_a_model_that_lost_the_rare_label():
    gold = ["rare"] * 30 + ["common"] * 970
    found = ["rare"] * 24 + ["common"] * 6 + ["rare"] * 20 + ["common"] * 950
    write("old.csv", "gold,label", zip(gold, found, strict=True))
    write("new.csv", "gold,label", [(label, "common") for label in gold])
    gated = {"baseline": "old.csv", "margin": 3}
    result = compare(None, "new.csv", **gated)
    assert result.gate == "inconclusive"
    assert "balanced accuracy" in result.headline
    assert compare(None, "new.csv", metric="accuracy", **gated).gate == "pass"
    assert compare(None, "new.csv", metric="recall", positive_label="rare", **gated).gate == "fail"


@pytest.mark.parametrize("options", [{"margin": 1}, {"margin": -1, "baseline": "b.csv"}])
def test_a_gate_needs_a_baseline_and_a_margin_in_points(options):
    with pytest.raises(InputError, match="margin="):
        compare(None, write_marks("a.csv", "11"), write_marks("b.csv", "10"), **options)


def test_single_learning_runs_are_sent_to_the_gate_of_setups(five_runs):
    message = five_runs.refused("compare", "strong", "--baseline", "weak", "--margin", 2)
    assert "replicates --setup-of strong --setup-of weak" in message
    assert "--baseline weak --margin 2" in message


def test_a_file_and_a_run_are_paired_only_by_force(five_runs):
    rows = five_runs.rows(
        "SELECT story_id, gold, gold FROM predictions WHERE recording_id = 'weak'"
    )
    file = write("right.csv", "id,gold,label", rows)
    with pytest.raises(RefusedError, match=r"predictions \(right\) and runs \(weak\).*force=True"):
        five_runs.api.compare(file, "weak")
    assert five_runs.api.compare(file, "weak", force=True).leader == "right"


def test_each_slice_is_tested_against_the_rest():
    file = write_marks("a.csv", "011" * 15 + "111" * 15 + "100", topics=["law", "art", ""])
    result = stats(None, file, slice="Topic")
    counts = [(part.value, part.right, part.n) for part in result.slices]
    assert counts == [("art", 30, 31), ("law", 16, 31), (None, 30, 31)]
    law = result.slices[1]
    assert law.p == pytest.approx(fisher_exact([[15, 16], [2, 60]], "greater").pvalue)
    assert law.p_holm == pytest.approx(3 * law.p)
    assert "law is clearly worse than the rest" in result.headline
    by_gold = stats(None, file, slice="gold")
    recalls = {label: own.recall.value for label, own in by_gold.final.per_class.items()}
    assert {part.value: part.accuracy for part in by_gold.slices} == recalls


def test_a_comparison_is_tested_in_each_slice_as_one_family():
    write_marks("a.csv", "011" * 12 + "110" * 2, topics="uvw")
    write_marks("b.csv", "111" * 14, topics="uvw")
    result = compare(None, "a.csv", "b.csv", slice="topic")
    u, v, w = result.slices
    assert (u.value, u.n, u.difference, u.conclusion) == ("u", 14, -12 / 14, "b is better")
    assert u.p_holm == pytest.approx(3 * binomtest(0, 12).pvalue)
    assert {v.conclusion, w.conclusion} == {"no clear difference"}
    assert "most surely u" in result.headline
    with pytest.raises(InputError, match="cannot be sliced by gold"):
        compare(None, "a.csv", "b.csv", slice="gold", metric="f1", positive_label="spam")
    table = run("compare", "a.csv", "b.csv", "--slice", "topic", "--format", "csv").stdout
    assert [row["value"] for row in csv.DictReader(table.splitlines())] == ["u", "v", "w"]


def test_an_unknown_field_is_refused_with_those_that_there_are(empty_catalog):
    empty_catalog.api.import_predictions(write_marks("a.csv", "1111", topics="uuvv"))
    assert "did you mean topic" in empty_catalog.refused("stats", "a", "--slice", "topik")


def test_one_files_column_slices_both():
    write_marks("a.csv", "10" * 4, topics="abcdefgh")
    write(
        "b.csv", "id,gold,label", [(f"s{n}", "ham" if n % 2 else "spam", "ham") for n in range(8)]
    )
    slices = compare(None, "b.csv", "a.csv", slice="topic").slices
    assert [part.difference for part in slices] == [-1, 1] * 4


def test_a_file_is_gated_against_its_own_earlier_import(empty_catalog):
    empty_catalog.api.import_predictions(write_marks("model.csv", "1" * 40))
    write_marks("model.csv", "10" * 20)
    result = empty_catalog.api.compare("model.csv", baseline="model", margin=5)
    assert (result.pairs[0].a, result.pairs[0].b, result.gate) == ("model.csv", "model", "fail")
