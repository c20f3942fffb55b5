"""Scores and calibration, against scikit-learn, SciPy and cases small enough to work by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

from cyclotron_catalog.domain import calibration
from cyclotron_catalog.domain.calibration import Answer
from cyclotron_catalog.domain.metrics import Confusion, count_right, entropy_bits

pairs = st.lists(
    st.tuples(st.sampled_from("abc"), st.sampled_from(["a", "b", "c", "d", None])), min_size=1
)
weights = st.tuples(*[st.integers(1, 50)] * 3)


def answer(confidence, right):
    return Answer("a" if right else "b", "a", confidence, {"a": confidence, "b": 1 - confidence})


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(pairs)
def test_scores_agree_with_scikit_learn(pairs):
    confusion, gold, said = (
        Confusion(pairs),
        [g for g, _ in pairs],
        [a or "abstained" for _, a in pairs],
    )
    labels = sorted(set(gold))
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        gold, said, labels=labels, average=None, zero_division=np.nan
    )
    ours = [
        [score(label) for label in labels]
        for score in (confusion.precision, confusion.recall, confusion.f1)
    ]
    np.testing.assert_allclose(np.array(ours, dtype=float), [precision, recall, f1])
    assert confusion.accuracy == pytest.approx(metrics.accuracy_score(gold, said))
    assert confusion.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(gold, said))
    assert confusion.macro_f1 == pytest.approx(f1.mean())


def test_what_is_undefined_is_none():
    nothing = Confusion([])
    assert {
        nothing.accuracy,
        nothing.balanced_accuracy,
        nothing.macro_f1,
        nothing.majority_baseline,
    } == {None}
    assert {
        nothing.f1("a"),
        calibration.brier([], "ab"),
        calibration.ece([]),
        entropy_bits([]),
    } == {None}


@given(st.lists(st.integers(0, 99), min_size=1).filter(any))
def test_entropy_agrees_with_scipy(counts):
    assert entropy_bits(counts) == pytest.approx(stats.entropy(counts, base=2))


@given(st.integers(1, 999), st.floats(0, 1))
def test_a_count_is_recovered_from_an_accuracy_of_three_places(stories, share):
    right = round(stories * share)
    assert count_right([(round(right / stories, 3), stories)]) == right


@given(st.lists(st.tuples(st.sampled_from("abc"), weights), min_size=1))
def test_brier_agrees_with_scikit_learn(stories):
    gold, given = [g for g, _ in stories], [[w / sum(row) for w in row] for _, row in stories]
    answers = [
        Answer(g, "a", row[0], dict(zip("abc", row, strict=True)))
        for g, row in zip(gold, given, strict=True)
    ]
    expected = metrics.brier_score_loss(gold, given, labels=list("abc"), scale_by_half=False)
    assert calibration.brier(answers, "abc") == pytest.approx(expected)


def test_brier_needs_all_the_probability_but_not_all_the_labels():
    assert calibration.brier([Answer("a", "a", 0.6, {"a": 0.6})], "abc") is None
    assert calibration.brier([Answer("c", "a", 0.5, {"a": 0.5, "b": 0.5})], "abc") == 1.5


@given(st.lists(st.tuples(st.integers(0, 99), st.booleans()), min_size=1))
def test_reliability_bins_agree_with_scikit_learn(stories):
    answers = [
        answer((hundredths + 0.5) / 100, right) for hundredths, right in stories
    ]  # never on a bin's edge
    got, promised = calibration_curve(
        [a.right for a in answers], [a.confidence for a in answers], n_bins=10, strategy="uniform"
    )
    bins = [held for held in calibration.reliability(answers) if held.n]
    np.testing.assert_allclose(
        [[b.accuracy for b in bins], [b.confidence for b in bins]], [got, promised]
    )
    assert calibration.ece(answers) == pytest.approx(
        np.average(abs(got - promised), weights=[b.n for b in bins])
    )


def test_full_confidence_falls_in_the_last_bin():
    assert [held.n for held in calibration.reliability([answer(1.0, True), answer(0.9, True)])] == [
        0
    ] * 9 + [2]


@pytest.mark.parametrize("stories", [70, 1500])
def test_the_ece_of_a_calibrated_model_is_what_simulating_one_gives(stories):
    rng = np.random.default_rng(0)
    confidences = rng.uniform(0.5, 1, stories)
    in_bin = np.eye(10)[(confidences * 10).astype(int)]
    surprise = (rng.random((3000, stories)) < confidences) - confidences
    simulated = abs(surprise @ in_bin).sum(axis=1).mean() / stories
    assert calibration.ece_if_calibrated([answer(c, True) for c in confidences]) == pytest.approx(
        simulated, rel=0.03
    )


def test_stories_tied_at_the_cut_share_its_places():
    answers = [
        answer(0.5, False),
        *(answer(0.6, right) for right in (False, True, True, True)),
        answer(0.9, False),
    ]
    rows = {
        row.percent: row for row in calibration.least_confident(answers + [answer(0.95, True)] * 4)
    }
    assert rows[30] == (30, 3, 3, 1.5, 0.5, 4)
    assert calibration.least_confident([answer(0.9, True)])[0] == (10, 0, 0, 0, None, 0)


def test_auto_approve_counts_a_reviewed_story_as_right():
    answers = [answer(0.6, False), answer(0.1 + 0.7, True), answer(0.9, False), answer(0.7, True)]
    rows = {row.threshold: row for row in calibration.auto_approve(answers)}
    assert rows[0.8] == pytest.approx((0.8, 4, 2, 1, 0.85, 0.5, 2, 3, 0.75))
    assert rows[0.95] == (0.95, 4, 0, 0, None, None, 4, 4, 1.0)
