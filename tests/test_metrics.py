"""Scores and calibration, against scikit-learn, SciPy and cases small enough to work by hand."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

from cyclotron_catalog.domain.calibration import Confidences, mean_brier, story_brier
from cyclotron_catalog.domain.metrics import METRICS, Confusion, Metric, entropy_bits
from cyclotron_catalog.domain.statistics import wilson

pairs = st.lists(
    st.tuples(st.sampled_from("abc"), st.sampled_from(["a", "b", "c", "d", None])), min_size=1
)
weights = st.tuples(*[st.integers(1, 50)] * 3)


def confidences(answers):
    """`answers` holds (confidence, right)."""
    return Confidences([confidence for confidence, _ in answers], [right for _, right in answers])


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(pairs)
def test_scores_agree_with_scikit_learn(pairs):
    confusion = Confusion(pairs)
    gold = [label for label, _ in pairs]
    said = [answer or "abstained" for _, answer in pairs]
    labels = sorted(set(gold))
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        gold, said, labels=labels, average=None, zero_division=np.nan
    )
    ours = []
    for name in ("precision", "recall", "f1"):
        ours.append([confusion.score(Metric(name, label)) for label in labels])
    np.testing.assert_allclose(np.array(ours, dtype=float), [precision, recall, f1])
    assert confusion.accuracy == pytest.approx(metrics.accuracy_score(gold, said))
    assert confusion.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(gold, said))
    assert confusion.macro_f1 == pytest.approx(f1.mean())


def test_what_is_undefined_is_none():
    nothing = Confusion([])
    assert {nothing.score(Metric(name, "a")) for name in METRICS} == {None}
    assert {nothing.macro_f1, nothing.majority_baseline} == {None}
    assert {mean_brier([]), mean_brier([0.5, None]), confidences([]).ece()} == {None}
    assert entropy_bits([]) is None


@given(st.lists(st.integers(0, 99), min_size=1).filter(any))
def test_entropy_agrees_with_scipy(counts):
    assert entropy_bits(counts) == pytest.approx(stats.entropy(counts, base=2))


@given(st.lists(st.tuples(st.sampled_from("abc"), weights), min_size=1))
def test_brier_agrees_with_scikit_learn(stories):
    gold = [label for label, _ in stories]
    chances = [np.divide(row, sum(row)) for _, row in stories]
    briers = [
        story_brier(label, dict(zip("abc", row, strict=True)), "abc")
        for label, row in zip(gold, chances, strict=True)
    ]
    expected = metrics.brier_score_loss(gold, chances, labels=list("abc"), scale_by_half=False)
    assert mean_brier(briers) == pytest.approx(expected)


def test_brier_needs_all_the_probability_but_not_all_the_labels():
    assert story_brier("a", {"a": 0.6}, "abc") is None
    assert story_brier("c", {"a": 0.5, "b": 0.5}, "abc") == 1.5


def test_brier_counts_the_class_that_never_occurs():
    both_named = story_brier("a", {"a": 0.7, "b": 0.3}, "ab")
    assert story_brier("a", {"a": 0.7}, "a") == pytest.approx(both_named)


@given(st.lists(st.tuples(st.integers(0, 99), st.booleans()), min_size=1))
def test_reliability_bins_agree_with_scikit_learn(stories):
    chances = [(hundredths + 0.5) / 100 for hundredths, _ in stories]  # never on a bin's edge
    rights = [right for _, right in stories]
    got, promised = calibration_curve(rights, chances, n_bins=10, strategy="uniform")
    ours = Confidences(chances, rights)
    bins = [held for held in ours.reliability() if held.n]
    np.testing.assert_allclose([held.accuracy for held in bins], got)
    np.testing.assert_allclose([held.confidence for held in bins], promised)
    sizes = [held.n for held in bins]
    assert ours.ece() == pytest.approx(np.average(abs(got - promised), weights=sizes))


def test_a_bin_holds_its_lower_edge_and_the_last_holds_full_confidence():
    bins = confidences([(tenths / 10, True) for tenths in range(11)]).reliability()
    assert [held.n for held in bins] == [1] * 9 + [2]


@pytest.mark.parametrize("stories", [70, 1500])
def test_the_ece_of_a_calibrated_model_is_what_simulating_one_gives(stories):
    rng = np.random.default_rng(0)
    chances = rng.uniform(0.5, 1, stories)
    in_bin = np.eye(10)[(chances * 10).astype(int)]
    surprise = (rng.random((3000, stories)) < chances) - chances
    simulated = abs(surprise @ in_bin).sum(axis=1).mean() / stories
    expected = Confidences(chances, [True] * stories).ece_if_calibrated()
    assert expected == pytest.approx(simulated, rel=0.03)


def test_stories_tied_at_the_cut_share_its_places():
    answers = [(0.5, False), (0.6, False), *[(0.6, True)] * 3, (0.9, False), *[(0.95, True)] * 4]
    rows = {row.percent: row for row in confidences(answers).least_confident()}
    assert rows[30] == (30, 3, 3, 1.5, 0.5, 4)
    assert confidences([(0.9, True)]).least_confident()[0] == (10, 0, 0, 0, None, 0)


def test_auto_approve_counts_a_reviewed_story_as_right():
    answers = [(0.6, False), (0.1 + 0.7, True), (0.9, False), (0.7, True)]
    rows = {row.threshold: row for row in confidences(answers).auto_approve()}
    assert rows[0.8][:-1] == pytest.approx((0.8, 4, 2, 1, 0.85, 0.5, 2, 3, 0.75))
    assert rows[0.8].interval == wilson(1, 2)
    assert rows[0.95] == (0.95, 4, 0, 0, None, None, 4, 4, 1.0, None)


@pytest.mark.parametrize("tenths", range(11))
def test_a_confidence_beside_an_edge_falls_in_the_bin_of_ten_times_itself(tenths):
    edge = tenths / 10
    below = math.nextafter(edge, 0)
    for confidence in (math.nextafter(below, 0), below, edge, math.nextafter(edge, 1)):
        counts = [found.n for found in Confidences([confidence], [True]).reliability()]
        assert counts.index(1) == min(9, int(10 * confidence))
