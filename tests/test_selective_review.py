"""Recordings that know only the labels that were reviewed, and labels taken from a corpus."""

import json

import pytest
from released import CORPUS, PREDICTIONS, copy_released

from cyclotron_catalog import InputError


@pytest.fixture
def released(empty_catalog):
    return copy_released(empty_catalog)


def corrected_corpus(workspace, corpus, changes):
    """A copy of the corpus in which the first stories have the other label."""
    stories = [json.loads(line) for line in corpus.read_bytes().splitlines()]
    for story in stories[:changes]:
        story["simulated_label"] = "reject" if story["simulated_label"] == "publish" else "publish"
    return workspace.write("corrected.jsonl", "".join(json.dumps(s) + "\n" for s in stories))


@pytest.mark.parametrize("cycles", [None, "11:30"])
def test_whole_windows_give_the_true_rates_and_nothing_biased(released, cycles):
    result = released.api.stats("half", cycles=cycles)
    truth = released.api.stats("half", cycles=cycles, corpus=CORPUS)
    assert (result.revealed_only, truth.revealed_only) == (True, False)
    assert result.final == truth.final._replace(calibration=None)
    assert result.raw == truth.raw._replace(calibration=None)
    assert (result.run_accuracy, result.headline) == (truth.run_accuracy, truth.headline)
    assert (result.final_vs_raw, truth.advice) == (None, [])


def test_what_the_windows_cannot_tell_is_null_with_the_line_that_gets_it(released):
    result = released.api.stats("half", cycles="2:30", slice="gold", target=0.9)
    assert (result.final.accuracy, result.final.per_class["publish"].recall.value) == (None, None)
    assert (result.run_accuracy, result.slices, result.threshold) == (None, None, None)
    printed = released.ok("stats", "half", "--cycles", "2:30", "--details")
    assert "%" not in printed
    assert printed.endswith(f"`upgrade half --corpus FILE --catalog {released.path}`\n")


def test_two_runs_under_one_policy_keep_their_test_but_show_only_true_figures(released):
    result = released.api.compare("half", "half-weak")
    truth = released.api.compare("half", "half-weak", corpus=CORPUS)
    (pair,) = result.pairs
    assert pair.selective
    assert pair.final.p is not None
    assert pair.final.scored == 30 - pair.left_out < 30
    assert [e.final for e in result.recordings] == [e.final for e in truth.recordings]
    assert f"({abs(truth.pairs[0].final.difference) * 100:+.1f} points;" in result.headline
    printed = released.ok("compare", "half", "half-weak")
    assert "*" not in printed
    assert "95% interval " not in printed
    in_part = released.api.compare("half", "half-weak", cycles="2:30")
    assert [(entry.score, entry.rank) for entry in in_part.recordings] == [(None, None)] * 2
    assert "%" not in in_part.headline


def test_the_reviewed_stories_are_not_tested_by_another_metric_or_across_policies(released):
    (pair,) = released.api.compare("half", "half-weak", metric="recall").pairs
    assert (pair.final.difference, pair.final.p, pair.raw.p) == (None, None, None)
    assert "biased recall" in pair.untested
    released.edit("half", lambda recording: recording["setup"]["review"].update(policy="other"))
    (pair,) = released.api.compare("half", "half-weak").pairs
    assert (pair.final.difference, pair.final.p, pair.raw.p) == (None, None, None)
    assert "review policies differ" in pair.untested
    assert released.api.compare("half", "half-weak", corpus=CORPUS).pairs[0].untested is None


def test_a_recording_that_knows_every_label_lends_them(released):
    ids = ("half", "half-weak", "full")
    lent = released.api.compare(*ids, vary="review_policy")
    assert lent.pairs == released.api.compare(*ids, vary="review_policy", corpus=CORPUS).pairs
    assert [entry.has_unrevealed for entry in lent.recordings] == [True, True, False]


def test_an_older_runs_cost_is_known_for_whole_windows_only(released):
    def cost(cycles):
        return released.api.compare("half", "half-weak", cycles=cycles).recordings[0].usd_total

    assert cost("1:10") + cost("11:") == pytest.approx(cost(None), abs=1e-5)
    assert cost("1:11") is None


def test_a_released_import_compares_with_a_new_one_and_with_its_file(released):
    released.api.import_predictions(PREDICTIONS, id="anew", title="Anew")
    for other in ("anew", PREDICTIONS):
        result = released.api.compare("imported", other)
        assert (result.pairs[0].final.scored, result.pairs[0].final.differ) == (100, 0)
        assert (result.forced, result.confounds) == ([], [])


def test_the_corpus_gives_the_calibration_that_the_fixture_has_for_every_story(released):
    (scenario,) = released.read("half", "fixture.json")["scenarios"].values()
    result = released.api.stats("half", cycles=(11, 20), corpus=CORPUS)
    for side, name in [(result.final, "cyclotron"), (result.raw, "decision_model")]:
        expected = [scenario["windows"][1][name][figure] for figure in ("accuracy", "brier", "ece")]
        ours = [side.accuracy, side.calibration.brier, side.calibration.ece]
        assert ours == pytest.approx(expected)


def test_corrected_labels_need_rescore_and_are_counted(five_runs):
    corpus = corrected_corpus(five_runs, five_runs.folder / "runs/corpus-140.jsonl", 70)
    assert "--rescore" in five_runs.refused("stats", "weak", "--corpus", corpus)
    before = five_runs.api.stats("weak")
    after = five_runs.api.stats("weak", corpus=corpus, rescore=True)
    assert (before.labels_changed, after.labels_changed) == (None, 70)
    first, second = (window["accuracy"] for window in before.windows)
    assert [window["accuracy"] for window in after.windows] == pytest.approx([1 - first, second])
    assert after.final.accuracy == pytest.approx((1 - first + second) / 2)
    assert after.final.calibration.brier > before.final.calibration.brier
    printed = five_runs.ok("compare", "weak", "strong", "--corpus", corpus, "--rescore")
    assert "The corpus changed 70 gold labels." in printed


def test_rescoring_needs_a_corpus_with_every_story(five_runs):
    with pytest.raises(InputError, match="needs the corrected labels"):
        five_runs.api.stats("weak", rescore=True)
    shorter = five_runs.write_run("shorter", count=100).corpus
    with pytest.raises(InputError, match="lacks the story"):
        five_runs.api.stats("weak", corpus=shorter, rescore=True)
