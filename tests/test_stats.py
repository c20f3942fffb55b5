"""`stats`: the figures of one recording."""

import json

import pytest
from sklearn import metrics

from cyclotron_catalog import BusyError, InputError


def test_json_holds_unrounded_scores_of_both_sides(desk):
    rows = [json.loads(line) for line in (desk.path / "weak/predictions.jsonl").read_bytes().splitlines()][10:100]
    result, gold = desk.json("stats", "weak", "--cycles", "11:100"), [row["gold"] for row in rows]
    for side in ("final", "raw"):
        said, scores = [row[f"{side}_label"] for row in rows], result[side]
        assert (scores["n"], scores["accuracy"]) == (90, metrics.accuracy_score(gold, said))
        assert scores["macro_f1"] == pytest.approx(metrics.f1_score(gold, said, average="macro"))
        assert [cell["stories"] for cell in scores["confusion"]] == [*metrics.confusion_matrix(gold, said).flat]
    assert result["final_vs_raw"]["difference"] == pytest.approx(
        result["final"]["accuracy"] - result["raw"]["accuracy"]
    )


def test_the_corpus_gives_the_figures_that_the_fixture_has_for_every_story(desk):
    (scenario,) = desk.read("half-weak", "fixture.json")["scenarios"].values()
    result = desk.api.stats("half-weak", cycles=(71, 140), corpus=desk.folder / "runs/corpus-140.jsonl")
    assert not result.revealed_only
    for side, name in [(result.final, "cyclotron"), (result.raw, "decision_model")]:
        expected = [scenario["windows"][1][name][figure] for figure in ("accuracy", "brier", "ece")]
        assert [side.accuracy, side.calibration.brier, side.calibration.ece] == pytest.approx(expected)


def test_under_selective_review_the_runs_accuracy_stands_apart(desk):
    result, printed = desk.api.stats("half-weak"), desk.ok("stats", "half-weak")
    assert result.final.n < result.run_accuracy.n == 140
    assert f"The run's accuracy, on every story: {result.run_accuracy.value:.1%}" in printed
    for marked in ("accuracy*", "ECE if perfectly calibrated*", "Reliability, raw*", "least confident, final*"):
        assert marked in printed


def test_changes_of_rubric_and_head_are_those_within_the_cycles(desk):
    first = desk.read("weak")["results"]["first_rubric_cycle"]
    whole, later = desk.api.stats("weak"), desk.api.stats("weak", cycles=(first + 1, None))
    assert whole.rubric_changes == [first, *later.rubric_changes]
    promoted = "SELECT n FROM events WHERE recording_id = 'weak' AND type = 'head' AND outcome = 'promoted'"
    assert whole.head_changes == [n for (n,) in desk.rows(promoted)] != []


def test_an_abstention_has_a_column_and_no_confidence(empty):
    file = empty.write("a.csv", "id,gold,label,confidence\n1,a,a,0.9\n2,b,,\n3,c,a,0.5\n")
    empty.api.import_predictions(file, id="x", title="X")
    result, printed = empty.api.stats("x"), " ".join(empty.ok("stats", "x").split())
    assert (result.raw, result.final_vs_raw, result.final.calibration.brier) == (None, None, None)
    assert "gold / answer a b c (abstained) a 1 0 0 0 b 0 0 0 1 c 1 0 0 0" in printed
    assert "answers with a confidence 2" in printed


def test_with_no_label_revealed_every_score_is_null(empty):
    empty.api.import_predictions(empty.write("a.csv", "id,gold,label\n1,,a\n"), id="x", title="X")
    final = empty.api.stats("x").final
    assert (final.n, final.accuracy, final.macro_f1, final.calibration) == (0, None, None, None)
    assert "0 of 1 stories scored" in empty.ok("stats", "x")


def test_a_recording_replaced_in_mid_read_is_not_mixed_with_its_successor(desk, monkeypatch):
    def replaced_first(subjects, corpus):
        desk.add("weak", desk.write_run("other", count=140, seed=9), replace=True)

    monkeypatch.setattr("cyclotron_catalog.analysis.subject.reveal_all", replaced_first)
    with pytest.raises(BusyError, match="changed while"):
        desk.api.stats("weak", corpus="any")


def test_python_takes_cycles_as_the_flag_spells_them_and_raises_its_own_errors(desk):
    assert desk.api.stats("weak", cycles="71:").cycles == (71, 140)
    with pytest.raises(InputError, match="one by one"):
        desk.api.compare(["weak", "strong"])
