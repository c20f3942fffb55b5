"""`stats`: the figures of one recording."""

import json

import pytest
from sklearn import metrics

from cyclotron_catalog import BusyError, InputError


def test_json_holds_unrounded_scores_of_both_sides(five_runs):
    rows = [
        json.loads(line)
        for line in (five_runs.path / "weak/predictions.jsonl").read_bytes().splitlines()
    ][10:100]
    result, gold = (
        five_runs.json("stats", "weak", "--cycles", "11:100"),
        [row["gold"] for row in rows],
    )
    for side in ("final", "raw"):
        said, scores = [row[f"{side}_label"] for row in rows], result[side]
        assert (scores["n"], scores["accuracy"]) == (90, metrics.accuracy_score(gold, said))
        assert scores["macro_f1"] == pytest.approx(metrics.f1_score(gold, said, average="macro"))
        assert [cell["stories"] for cell in scores["confusion"]] == [
            *metrics.confusion_matrix(gold, said).flat
        ]
    assert result["final_vs_raw"]["difference"] == pytest.approx(
        result["final"]["accuracy"] - result["raw"]["accuracy"]
    )


def test_the_corpus_gives_the_figures_that_the_fixture_has_for_every_story(five_runs):
    (scenario,) = five_runs.read("half-weak", "fixture.json")["scenarios"].values()
    result = five_runs.api.stats(
        "half-weak", cycles=(71, 140), corpus=five_runs.folder / "runs/corpus-140.jsonl"
    )
    assert not result.revealed_only
    for side, name in [(result.final, "cyclotron"), (result.raw, "decision_model")]:
        expected = [scenario["windows"][1][name][figure] for figure in ("accuracy", "brier", "ece")]
        assert [side.accuracy, side.calibration.brier, side.calibration.ece] == pytest.approx(
            expected
        )


def test_under_selective_review_the_runs_accuracy_stands_apart(five_runs):
    result, printed = five_runs.api.stats("half-weak"), five_runs.ok("stats", "half-weak")
    assert result.final.n < result.run_accuracy.n == 140
    assert f"The run's accuracy, on every story: {result.run_accuracy.value:.1%}" in printed
    for marked in (
        "accuracy*",
        "ECE if perfectly calibrated*",
        "Reliability, raw*",
        "least confident, final*",
    ):
        assert marked in printed


def test_changes_of_rubric_and_head_are_those_within_the_cycles(five_runs):
    first = five_runs.read("weak")["results"]["first_rubric_cycle"]
    whole, later = (
        five_runs.api.stats("weak"),
        five_runs.api.stats("weak", cycles=(first + 1, None)),
    )
    assert whole.rubric_changes == [first, *later.rubric_changes]
    promoted = "SELECT n FROM events WHERE recording_id = 'weak' AND type = 'head' AND outcome = 'promoted'"
    assert whole.head_changes == [n for (n,) in five_runs.rows(promoted)] != []


def test_an_abstention_has_a_column_and_no_confidence(empty_catalog):
    file = empty_catalog.write("a.csv", "id,gold,label,confidence\n1,a,a,0.9\n2,b,,\n3,c,a,0.5\n")
    empty_catalog.api.import_predictions(file, id="x", title="X")
    result, printed = empty_catalog.api.stats("x"), " ".join(empty_catalog.ok("stats", "x").split())
    assert (result.raw, result.final_vs_raw, result.final.calibration.brier) == (None, None, None)
    assert "gold / answer a b c (abstained) a 1 0 0 0 b 0 0 0 1 c 1 0 0 0" in printed
    assert "answers with a confidence 2" in printed


def test_with_no_label_revealed_every_score_is_null(empty_catalog):
    empty_catalog.api.import_predictions(
        empty_catalog.write("a.csv", "id,gold,label\n1,,a\n"), id="x", title="X"
    )
    final = empty_catalog.api.stats("x").final
    assert (final.n, final.accuracy, final.macro_f1, final.calibration) == (0, None, None, None)
    assert "0 of 1 stories scored" in empty_catalog.ok("stats", "x")


def test_a_recording_replaced_in_mid_read_is_not_mixed_with_its_successor(five_runs, monkeypatch):
    def replaced_first(subjects, corpus):
        five_runs.add("weak", five_runs.write_run("other", count=140, seed=9), replace=True)

    monkeypatch.setattr("cyclotron_catalog.analysis.subject.reveal_all", replaced_first)
    with pytest.raises(BusyError, match="changed while"):
        five_runs.api.stats("weak", corpus="any")


def test_python_takes_cycles_as_the_flag_spells_them_and_raises_its_own_errors(five_runs):
    assert five_runs.api.stats("weak", cycles="71:").cycles == (71, 140)
    with pytest.raises(InputError, match="one by one"):
        five_runs.api.compare(["weak", "strong"])
