"""The tests of setups, gates and thresholds: their worked values, and their simulated errors.

`pytest -s tests/test_methods.py` prints the rates that docs/statistics.md states.
"""

import numpy as np
import pytest
from scipy import stats

from cyclotron_catalog.domain.gate import bounds_gate, tango_gate, tango_score
from cyclotron_catalog.domain.planning import detectable_gap, runs_needed, stories_needed
from cyclotron_catalog.domain.samples import run_table, setup_gap, t_interval
from cyclotron_catalog.domain.statistics import ALPHA, Z, mcnemar
from cyclotron_catalog.domain.thresholds import lowest_safe_threshold

SIZES = [70, 280, 1200]
GRID = [0.75, 0.8, 0.85, 0.9, 0.95]


def measured(what, outcomes):
    share = np.mean(outcomes)
    print(f"\n{what}: {share:.1%} of {len(outcomes)}")
    return share


def marks(*runs):
    return run_table([[int(mark) for mark in run] for run in runs])


def simulated_gap(rng, stories, runs):
    """Two equally good setups, with a shared difficulty, errors of their own and runs that vary."""
    difficulty = rng.normal(size=stories)
    tables = []
    for _ in "ab":
        own_errors = 0.5 * rng.normal(size=stories)
        skill = 1 + 0.1 * rng.normal(size=(runs, 1))
        right = skill + difficulty + own_errors + 0.4 * rng.normal(size=(runs, stories)) > 0
        tables.append(run_table(right.astype(int).tolist()))
    return setup_gap(*tables)


def test_two_setups_give_the_worked_interval():
    a = marks("11111100", "11111000", "11111110")
    b = marks("10100011", "00100011", "10110001")
    gap = setup_gap(a, b)
    assert [gap.difference, *gap.interval()] == pytest.approx([0.2917, -0.2625, 0.8459], abs=5e-5)
    assert setup_gap(b, a).p == pytest.approx(gap.p)


def test_setups_whose_runs_never_vary_get_the_paired_t_test_of_their_stories():
    a = "1111110011"
    b = "1010001100"
    expected = stats.ttest_rel([int(mark) for mark in a], [int(mark) for mark in b])
    assert setup_gap(marks(a, a), marks(b, b)).p == pytest.approx(expected.pvalue)


def test_setups_that_agree_on_everything_leave_no_yardstick():
    assert setup_gap(marks("1100", "1100"), marks("1100", "1100")) is None


@pytest.mark.parametrize(
    ("stories", "runs"), [(70, 2), (70, 3), (70, 10), (280, 2), (280, 5), (1200, 3)]
)
def test_equal_setups_are_told_apart_about_one_time_in_twenty(stories, runs):
    rng = np.random.default_rng(0)
    gaps = [simulated_gap(rng, stories, runs) for _ in range(1500)]
    alarms = [gap.p < ALPHA for gap in gaps if gap]
    assert 0.02 < measured(f"setups, {stories} stories, {runs} runs", alarms) < 0.07


def test_the_gate_of_setups_passes_wrongly_about_one_time_in_twenty():
    """With no margin, equal setups lie exactly at it."""
    rng = np.random.default_rng(0)
    bounds = [simulated_gap(rng, 280, 4).interval(2 * ALPHA) for _ in range(1000)]
    passes = [bounds_gate(*pair, margin=0) == "pass" for pair in bounds]
    assert 0.02 < measured("gate of setups", passes) < 0.07


def test_the_interval_of_an_arm_is_students_and_covers_its_mean():
    samples = np.random.default_rng(0).normal(0.7, 0.03, size=(1000, 4)).tolist()
    expected = stats.ttest_1samp(samples[0], 0).confidence_interval()
    assert t_interval(samples[0]) == pytest.approx(tuple(expected))
    covered = [low < 0.7 < high for low, high in map(t_interval, samples)]
    assert measured("coverage of an arm's interval", covered) == pytest.approx(0.95, abs=0.02)


def test_an_arms_interval_is_possible_or_undefined():
    assert t_interval([0.5, 0.9]) == (0, 1)
    assert t_interval([0.8]) is t_interval([0.8, 0.8]) is None


@pytest.mark.parametrize(
    ("margin", "score", "gate"),
    [(0.01, -1.812, "fail"), (0.05, -0.426, "inconclusive"), (0.15, 2.668, "pass")],
)
def test_the_gate_gives_the_worked_scores(margin, score, gate):
    assert tango_score(6, 16, 161, -margin) == pytest.approx(score, abs=5e-4)
    assert tango_gate(6, 16, 161, margin) == gate


def test_the_score_gives_tangos_published_interval():
    assert tango_score(6, 16, 161, -0.1240) == pytest.approx(Z, abs=5e-3)
    assert tango_score(6, 16, 161, -0.0054) == pytest.approx(-Z, abs=5e-3)


def test_the_same_answers_pass_a_margin_only_on_enough_stories():
    gates = [tango_gate(0, 0, stories, 0.02) for stories in (20, 1000)]
    assert gates == ["inconclusive", "pass"]
    assert tango_gate(0, 0, 1000, 0) == "inconclusive"


@pytest.mark.parametrize("stories", SIZES)
def test_a_side_that_is_worse_by_the_margin_passes_about_one_time_in_twenty(stories):
    tables = np.random.default_rng(0).multinomial(stories, [0.05, 0.1, 0.85], size=4000).tolist()
    passes = [tango_gate(new, old, stories, 0.05) == "pass" for new, old, _ in tables]
    assert 0.025 < measured(f"gate, {stories} stories", passes) < 0.06


def test_planning_gives_the_worked_values():
    assert stories_needed(0.05, 0.15) == 509
    assert [detectable_gap(stories, 0.15) for stories in SIZES] == [0.143, 0.069, 0.033]
    assert runs_needed(0.05, 0.04) == 12
    assert stories_needed(0, 0.15) is runs_needed(0, 0.04) is detectable_gap(3, 0.3) is None


def test_the_stories_that_are_said_to_be_needed_find_the_gap_four_times_in_five():
    stories = stories_needed(0.05, 0.15)
    tables = np.random.default_rng(0).multinomial(stories, [0.1, 0.05, 0.85], size=2000).tolist()
    found = [mcnemar(only_a, only_b) < ALPHA for only_a, only_b, _ in tables]
    assert measured("power", found) == pytest.approx(0.8, abs=0.04)


def test_the_threshold_gives_the_worked_value():
    rows = zip(GRID, [200, 170, 150, 120, 70], [20, 12, 7, 3, 1], strict=True)
    assert lowest_safe_threshold(rows, 0.9) == 0.85


def test_no_approved_story_shows_no_threshold():
    assert lowest_safe_threshold([(0.9, 0, 0)], 0.5) is None


@pytest.mark.parametrize("stories", SIZES)
def test_a_threshold_seldom_misses_its_target(stories):
    """Confidence is honest and even from 0.5 to 1, so a threshold t gives (1 + t) / 2."""
    rng = np.random.default_rng(0)
    target = 0.901  # just above what 0.8 gives, which is the hardest case
    misses = []
    for _ in range(2000):
        confidence = rng.uniform(0.5, 1, stories)
        wrong = rng.random(stories) > confidence
        rows = [(t, int((confidence >= t).sum()), int(wrong[confidence >= t].sum())) for t in GRID]
        chosen = lowest_safe_threshold(rows, target)
        misses.append(chosen is not None and (1 + chosen) / 2 < target)
    assert measured(f"threshold, {stories} stories", misses) <= ALPHA
