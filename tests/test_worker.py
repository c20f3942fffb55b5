import shutil
from collections import Counter

import pytest
from support import Workspace
from trial_support import (
    NAME,
    add_rows,
    add_titles,
    decisions,
    measure,
    synthetic,
    verdicts,
    work,
)

from cyclotron_catalog.errors import RefusedError

pytestmark = pytest.mark.usefixtures("plug_ins")

LABELS = {"publish": "good news", "reject": "bad news"}
TITLES = [
    ("publish 0.9", ""),
    ("reject 0.6", ""),
    ("invented 0.9", ""),
    ("reject 0.9", "publish"),
    ("", ""),
]


@pytest.fixture
def decided(empty_catalog):
    add_titles(empty_catalog, *TITLES, labels=LABELS)
    work(empty_catalog, "engine=echo,floor=0.6")
    return empty_catalog


def pending(workspace, config=None):
    return workspace.api.trials.preview(NAME, config).pending


def test_an_active_label_above_the_floor_is_kept_and_the_rest_is_left_to_people(decided):
    assert decisions(decided) == {"s0": "publish", "s1": None, "s2": None}
    assert decided.rows("SELECT story_id, score FROM review_queue ORDER BY 1") == [
        ("s1", 0.6),
        ("s2", 0.9),
        ("s4", None),
    ]
    assert verdicts(decided) == {"s3": "publish"}
    assert (pending(decided), decided.api.trials.preview(NAME).lacking) == (0, 1)
    assert work(decided)["decided"] == 0


def test_an_abstention_keeps_the_engines_best_guess(decided):
    guesses = decided.rows("SELECT story_id, guess FROM decisions WHERE label IS NULL ORDER BY 1")
    assert guesses == [("s1", "reject"), ("s2", "invented")]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda w: w.api.trials.save_settings(NAME, "floor=0.9"), "floor was 0.6 and is 0.9"),
        (
            lambda w: add_rows(w, [{"id": "s0", "title": "reject 1"}]),
            "0 stories were pending and 1",
        ),
    ],
)
def test_a_run_is_refused_if_it_would_not_do_what_was_shown(decided, change, said):
    trials = decided.api.trials
    shown = trials.preview(NAME)
    change(decided)
    with pytest.raises(RefusedError, match=said):
        trials.run_worker(NAME, shown=shown)
    assert trials.run_worker(NAME, shown=trials.preview(NAME)).status == "succeeded"


def test_a_label_that_no_verdict_has_is_not_active_by_default(empty_catalog):
    add_titles(empty_catalog, *TITLES)
    work(empty_catalog, "engine=echo")
    assert decisions(empty_catalog) == {"s0": "publish", "s1": None, "s2": None}


@pytest.mark.parametrize(
    "config", ["preset=words,floor=0.7", "preset=chars,columns=title,floor=0.8"]
)
def test_the_trial_and_the_worker_decide_alike(empty_catalog, config):
    add_rows(empty_catalog, synthetic(200, decided=80))
    result = measure(empty_catalog, config, sample=50)
    work(empty_catalog, config)
    made = decisions(empty_catalog)
    (c,) = result["configurations"]
    counts = Counter(made[story] for story in result["sample_ids"])
    assert len(counts) == 3
    assert (counts.pop(None) / 50, counts, len(made)) == (
        c["abstention_rate"],
        c["distribution"],
        c["pending"],
    )


def test_the_trial_and_the_worker_read_the_same_texts(empty_catalog):
    rows = [{"id": "a", "title": "publish 0.9", "text": "more"}, {"id": "b", "text": "reject 0.8"}]
    add_rows(empty_catalog, rows, labels=LABELS)
    log = empty_catalog.folder / "log"
    measure(empty_catalog, f"engine=echo,log={log}")
    work(empty_catalog, f"engine=echo,log={log}")
    _, in_trial, in_worker = (
        sorted(part.splitlines()) for part in log.read_text().split("loaded\n")
    )
    assert in_trial == in_worker == ["more", "publish 0.9", "reject 0.8"]


def test_a_change_of_configuration_or_description_makes_every_story_pending(decided):
    assert (pending(decided, "floor=0.5"), pending(decided, "engine=parrot"), pending(decided)) == (
        3,
        3,
        0,
    )
    add_titles(decided, *TITLES, labels=LABELS | {"reject": "dull news"})
    assert pending(decided) == 3


def test_a_changed_text_makes_its_story_pending_and_the_new_decision_wins(decided):
    add_rows(
        decided,
        [{"id": "s1", "title": "reject 0.7"}, {"id": "s0", "source": "a column that is not read"}],
    )
    assert work(decided)["decided"] == 1
    assert decisions(decided) == {"s0": "publish", "s1": "reject", "s2": None}


def test_a_story_that_gains_a_verdict_leaves_the_review_queue_and_the_pending_count(decided):
    add_rows(decided, [{"id": "s1", "decision": "reject"}])
    assert decided.rows("SELECT story_id FROM review_queue ORDER BY 1") == [("s2",), ("s4",)]
    assert pending(decided, "floor=0.5") == 2


def test_only_refit_redoes_the_decisions_of_an_older_fit(empty_catalog):
    add_rows(empty_catalog, synthetic(30, decided=20))
    work(empty_catalog, "engine=counting")
    add_rows(empty_catalog, synthetic(31, decided=22))
    preview = empty_catalog.json("worker", "preview", NAME)
    assert (preview["pending"], preview["outdated"]) == (1, 8)
    assert work(empty_catalog)["decided"] == 1
    assert empty_catalog.json("worker", "run", NAME, "--refit")["result"]["decided"] == 8
    assert empty_catalog.rows(
        "SELECT DISTINCT score FROM decisions WHERE story_id > 'story-00022'"
    ) == [(0.022,)]
    assert empty_catalog.api.trials.preview(NAME).outdated == 0


def test_a_preview_writes_nothing_and_neither_it_nor_saving_loads_a_model(decided):
    config = f"engine=echo,log={decided.folder / 'log'}"
    before = decided.files()
    assert "pending: 3" in decided.ok("worker", "preview", NAME, "--config", config)
    assert decided.files() == before
    assert decided.json("worker", "settings", NAME, "--config", config)["saved"]
    assert not (decided.folder / "log").exists()


def test_a_learner_without_enough_verdicts_is_refused_and_the_preview_says_why(empty_catalog):
    add_rows(empty_catalog, synthetic(30, decided=5))
    assert "too few verdicts" in empty_catalog.api.trials.preview(NAME).obstacle
    with pytest.raises(RefusedError, match="too few verdicts"):
        empty_catalog.api.trials.run_worker(NAME)
    assert empty_catalog.api.trials.ledger() == []


def test_a_run_only_adds_files(five_runs):
    add_rows(five_runs, synthetic(140, decided=20))
    five_runs.api.trials.save_settings(NAME, "engine=replay,recording=strong")
    before = five_runs.files()
    assert work(five_runs)["decided"] == 120
    assert before.items() < five_runs.files().items()


def test_the_runs_and_decisions_of_two_branches_merge(decided, tmp_path_factory):
    branch = Workspace(tmp_path_factory.mktemp("branch"))
    shutil.copytree(decided.path, branch.path)
    work(decided, "floor=0.95")
    work(branch, "floor=0.1")
    shutil.copytree(
        branch.path, decided.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".cyclotron")
    )
    assert len(decided.api.trials.ledger()) == 3
    work(decided)
    assert decided.rows("SELECT count(*) FROM decisions") == [(3,)]
    assert (decisions(decided), decided.warnings) == (decisions(branch), [])
