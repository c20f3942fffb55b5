"""The paired test of each metric."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cyclotron_catalog.domain.metrics import METRICS, Confusion, Metric
from cyclotron_catalog.domain.paired import corrected, paired_difference

CALLS = [("yes", "yes"), ("yes", "no"), ("no", "yes"), ("no", "no")]
answers = st.sampled_from(["yes", "no", "maybe", None])
stories = st.lists(st.tuples(st.sampled_from(["yes", "no", "maybe"]), answers, answers))


def called_positive(positives, negatives):
    """Each holds the stories that both, only a, only b and neither call positive."""
    triples = Counter()
    for gold, counts in [("yes", positives), ("no", negatives)]:
        triples.update({(gold, *call): n for call, n in zip(CALLS, counts, strict=True)})
    return +triples


@pytest.mark.parametrize(
    ("metric", "difference", "interval", "p"),
    [
        ("f1", 0.2475, (-0.0277, 0.4883), 0.0802),
        ("precision", 0, (-0.2808, 0.2808), 1),
        ("recall", 0.5, (0.157, 0.7029), 0.015625),
        ("balanced_accuracy", 0.2368, (0.0647, 0.339), 0.007),
    ],
)
def test_each_metric_gives_its_worked_values(metric, difference, interval, p):
    triples = called_positive((4, 7, 0, 3), (3, 8, 1, 254))
    test = paired_difference(("a", "b"), triples, Metric(metric, "yes"))
    expected = (difference, *interval, p)
    assert (test.difference, *test.interval, test.p) == pytest.approx(expected, abs=1e-4)


@given(stories, st.sampled_from(METRICS))
def test_a_test_scores_as_stats_does_and_mirrors_when_the_sides_swap(stories, name):
    metric = Metric(name, "yes")
    forth = paired_difference(("a", "b"), Counter(stories), metric)
    back = paired_difference(("b", "a"), Counter((gold, b, a) for gold, a, b in stories), metric)
    assert forth.score_a == back.score_b == Confusion(story[:2] for story in stories).score(metric)
    assert forth.conclusion == back.conclusion
    has_label = not metric.needs_label or any(gold == "yes" for gold, _, _ in stories)
    if None in (forth.score_a, forth.score_b) or not has_label:
        assert (forth.difference, forth.interval, forth.p) == (None, None, None)
    else:
        assert forth.difference == pytest.approx(forth.score_a - forth.score_b)
        assert forth.p == pytest.approx(back.p)
        assert forth.interval == pytest.approx((-back.interval[1], -back.interval[0]))


def test_a_gap_that_does_not_survive_the_correction_is_not_borderline():
    alone = paired_difference(("a", "b"), {("y", "y", "n"): 6, ("y", "y", "y"): 34})
    assert alone.conclusion == "a is better"
    first, _, missing = corrected([("a", "b")] * 3, [alone, alone, None])
    assert (first.p_holm, first.conclusion, missing) == (2 * alone.p, "no clear difference", None)
