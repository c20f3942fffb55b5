"""How often `compare` and `stats` conclude wrongly, on seeded synthetic classifiers.

`pytest -s tests/test_false_alarms.py` prints the rates that docs/statistics.md states.
"""

import numpy as np
import pytest

from cyclotron_catalog.analysis.compare import compare_subjects
from cyclotron_catalog.analysis.options import CompareOptions, StatsOptions
from cyclotron_catalog.analysis.setups import setup_from_document
from cyclotron_catalog.analysis.stats import describe_subject
from cyclotron_catalog.analysis.subject import Subject
from cyclotron_catalog.domain.metrics import METRICS, Confusion, Metric

SIZES = [70, 280, 1200]
LABELS = np.array(["no", "yes"], dtype=object)


class Simulated(Subject):
    """A classifier's answers in memory, so that thousands of comparisons take seconds."""

    def __init__(self, id, gold, answers, parts=None):
        setup = {"corpus": {}, "labels": ["no", "yes"], "positive_label": "yes"}
        document = {"id": id, "kind": "imported", "setup": setup, "benchmark": {"id": "same"}}
        super().__init__(setup_from_document(document), len(gold), None)
        self.parts = parts
        self.gold = LABELS[gold.astype(int)].tolist()
        self.final = LABELS[answers.astype(int)].tolist()

    def column(self, name):
        return map(str, range(self.stories)) if name == "story_id" else [None] * self.stories

    def field_names(self):
        return ["part"]

    def field(self, name):
        return self.parts


def classifiers(rng, stories, skills, parts=None):
    """A third of the stories are positive, and hard for all alike. A skill of 0.84 scores 80%."""
    gold = rng.random(stories) < 1 / 3
    difficulty = 0.86 * rng.normal(size=stories)
    subjects = []
    for number, skill in enumerate(skills):
        right = skill + difficulty + 0.51 * rng.normal(size=stories) > 0
        subjects.append(Simulated(f"m{number}", gold, gold == right, parts))
    return subjects


def compared(subjects, **options):
    return compare_subjects(subjects, CompareOptions(**options), pytest.fail)


def measured(what, outcomes):
    share = np.mean(outcomes)
    print(f"\n{what}: {share:.1%} of {len(outcomes)}")
    return share


def true_gap(metric, skills):
    subjects = classifiers(np.random.default_rng(1), 400_000, skills)
    a, b = (Confusion(zip(s.gold, s.final, strict=True)) for s in subjects)
    return a.score(Metric(metric, "yes")) - b.score(Metric(metric, "yes"))


@pytest.mark.parametrize("stories", SIZES)
@pytest.mark.parametrize("metric", METRICS)
def test_equal_classifiers_get_a_winner_at_most_about_one_time_in_twenty(metric, stories):
    rng = np.random.default_rng(0)
    results = [compared(classifiers(rng, stories, [0.84] * 2), metric=metric) for _ in range(600)]
    alarms = [result.winner is not None for result in results]
    assert measured(f"false winner, {metric}, {stories} stories", alarms) < 0.07


@pytest.mark.parametrize("metric", METRICS)
def test_an_interval_covers_the_true_gap_and_a_gate_at_it_seldom_passes(metric):
    skills = [0.67, 0.84]
    gap = true_gap(metric, skills)
    for stories in SIZES:
        rng = np.random.default_rng(0)
        gate = {"metric": metric, "baseline": "m1", "margin": -100 * gap}
        results = [compared(classifiers(rng, stories, skills), **gate) for _ in range(600)]
        intervals = [result.pairs[0].final.interval for result in results]
        covered = [low <= gap <= high for low, high in intervals]
        assert 0.925 < measured(f"coverage, {metric}, {stories} stories", covered) < 0.995
        passes = [result.gate == "pass" for result in results]
        assert measured(f"wrong pass, {metric}, {stories} stories", passes) < 0.075


@pytest.mark.parametrize("stories", [70, 280])
def test_the_leader_of_twelve_equals_is_seldom_clearly_ahead_of_any(stories):
    rng = np.random.default_rng(0)
    results = [compared(classifiers(rng, stories, [0.84] * 12)) for _ in range(200)]
    corrected = []
    uncorrected = []
    for result in results:
        pairs = result.pairs_of(result.leader)
        corrected.append(any(pair.ahead for pair in pairs))
        uncorrected.append(any(pair.final.p < 0.05 for pair in pairs))
    assert measured(f"leader of 12, {stories} stories", corrected) < 0.06
    assert measured(f"leader of 12, uncorrected, {stories} stories", uncorrected) > 0.15


@pytest.mark.parametrize("stories", SIZES)
def test_twenty_slices_that_are_alike_are_seldom_flagged(stories):
    rng = np.random.default_rng(0)
    parts = [str(story % 20) for story in range(stories)]
    of_one = []
    of_two = []
    for _ in range(300):
        subjects = classifiers(rng, stories, [0.84] * 2, parts)
        slices = describe_subject(subjects[0], StatsOptions(slice="part")).slices
        of_one.append(any(part.p_holm < 0.05 for part in slices))
        of_two.append(any(part.p_holm < 0.05 for part in compared(subjects, slice="part").slices))
    assert measured(f"slices of one, {stories} stories", of_one) < 0.07
    assert measured(f"slices of two, {stories} stories", of_two) < 0.07


@pytest.mark.parametrize("stories", SIZES)
def test_always_saying_no_does_not_beat_a_model_that_finds_a_rare_label(stories):
    """The model finds 80% of the positives, which are 5%, and wrongly flags 8% of the others."""
    rng = np.random.default_rng(0)
    by_default = []
    by_accuracy = []
    for _ in range(400):
        gold = rng.random(stories) < 0.05
        found = rng.random(stories) < np.where(gold, 0.8, 0.08)
        subjects = [Simulated("model", gold, found), Simulated("no", gold, np.zeros(stories))]
        by_default.append(compared(subjects).winner == "no")
        by_accuracy.append(compared(subjects, metric="accuracy").winner == "no")
    wins = measured(f"always no wins, {stories} stories", by_default)
    assert wins < 0.075
    assert measured(f"always no wins on accuracy alone, {stories} stories", by_accuracy) >= wins
