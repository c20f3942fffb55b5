import random

import pytest
from scipy.stats import binomtest
from trial_support import NAME, add_rows, add_titles, measure, synthetic, work

from cyclotron_catalog.errors import RefusedError

pytestmark = pytest.mark.usefixtures("plug_ins")

LABELS = {"publish": "good news", "reject": "bad news"}


def picked(document, keys):
    return tuple(document[key] for key in keys.split())


@pytest.fixture
def known(empty_catalog):
    """Six verdicts and four undecided stories, whose titles are the echo engine's answers."""
    decided = [("publish 0.9", "publish"), ("publish 0.6", "publish"), ("publish 0.8", "reject")]
    decided += [("reject 0.7", "reject"), ("reject 0.2", "skip"), ("hold 0.9", "hold")]
    undecided = [("publish 0.9", ""), ("publish 0.7", ""), ("reject 0.8", ""), ("reject 0.6", "")]
    add_titles(empty_catalog, *decided, *undecided, labels=LABELS, none_label="skip")
    return empty_catalog


def test_the_figures_on_the_verdicts_are_those_worked_out_on_paper(known):
    result = measure(known, "engine=echo,floor=0.6")
    (c,) = result["configurations"]
    assert picked(result, "labels outside_labels majority_baseline") == (
        ["publish", "reject"],
        1,
        2 / 6,
    )
    assert picked(c, "verdicts agreed agreement coverage") == (6, 3, 0.5, 0.5)
    assert c["answered_agreement"] == pytest.approx(2 / 3)
    f1 = {"publish": 1 / 2, "reject": 2 / 3, "skip": 1 / 2, "hold": 0}
    assert c["macro_f1"] == pytest.approx(sum(f1.values()) / 4)
    assert c["agreement_interval"] == pytest.approx(
        list(binomtest(3, 6).proportion_ci(method="wilson"))
    )


def test_the_figures_on_the_sample_are_those_worked_out_on_paper(known):
    (c,) = measure(known, "engine=echo,floor=0.6")["configurations"]
    assert picked(c, "sample distribution abstention_rate pending") == (
        4,
        {"publish": 2, "reject": 1},
        0.25,
        4,
    )
    assert picked(c, "largest_share entropy_bits") == pytest.approx((2 / 3, 0.918296))
    assert c["projected_hours"] == pytest.approx(4 * c["seconds_per_story"] / 3600)


def test_each_labels_figures_are_those_worked_out_on_paper(known):
    (measured,) = measure(known, "engine=echo,floor=0.6")["configurations"]
    counts = {
        label: (
            picked(figures["recall"], "k n"),
            picked(figures["precision"], "k n"),
            *picked(figures, "mislabelled left_to_people"),
        )
        for label, figures in measured["per_label"].items()
    }
    assert counts == {
        "publish": ((1, 2), (1, 2), 0, 1),
        "reject": ((1, 2), (1, 1), 1, 0),
        "hold": ((0, 1), (0, 0), 0, 1),
        "skip": ((1, 1), (1, 3), 0, 0),
    }
    assert measured["per_label"]["hold"]["precision"]["value"] is None


def test_one_pass_gives_what_a_trial_of_each_floor_would(known):
    (measured,) = measure(known, "engine=echo")["configurations"]
    configs = [f"engine=echo,floor={row['floor']}" for row in measured["floors"]]
    apart = measure(known, *configs)["configurations"]
    assert len(apart) == 12
    for row, alone in zip(measured["floors"], apart, strict=True):
        assert picked(row, "coverage abstention_rate") == picked(alone, "coverage abstention_rate")
        assert row["answered_agreement"]["value"] == alone["answered_agreement"]


@pytest.fixture
def screened(empty_catalog):
    """400 verdicts, 50 of them `publish`. The echo engine errs only where it is unsure."""
    rows = [("reject 0.92", "reject")] * 300 + [("reject 0.65", "reject")] * 50
    rows += [("reject 0.65", "publish")] * 30 + [("publish 0.92", "publish")] * 20
    add_titles(empty_catalog, *rows, ("reject 0.65", ""), ("reject 0.92", ""))
    return empty_catalog


def test_the_first_sentences_say_what_is_missed_and_what_is_left_to_people(screened):
    shown = screened.ok(
        "trial", "run", NAME, "--config", "engine=echo", "--config", "engine=echo,floor=0.7"
    )
    assert shown.split("\n\n")[:2] == [
        "Configuration 1 agrees with 92.5% of 400 verdicts. It misses `publish` most: it gives "
        "30 of 50 another label. It leaves none of the sample to people.",
        "Configuration 2 agrees with 80.0% of 400 verdicts. It gives none of them a wrong label. "
        "It would leave 50.0% of the undecided stories to people.",
    ]
    assert any("floor=0.7" in line and "(320/400," in line for line in shown.splitlines())


@pytest.mark.parametrize(
    ("target", "floor", "for_publish"),
    [(0.7, 0, 0), (0.92, 0.7, None), (0.98, 0.7, None), (0.999, None, None)],
)
def test_a_target_gives_the_lowest_floor_that_is_shown_to_keep_it(
    screened, target, floor, for_publish
):
    """Floor 0 reaches 92.5%, and floor 0.7 reaches 100%, but neither shows more than it can."""
    result = measure(screened, "engine=echo", target=target)
    (measured,) = result["configurations"]
    assert measured["safe_floor"] == floor
    assert measured["per_label"]["publish"]["safe_floor"] == for_publish
    said = "has no floor that is shown" if floor is None else f"at a floor of {floor}"
    assert said in result["conclusion"]


def test_the_command_gives_one_ledger_row_and_writes_nothing_else(known):
    before = known.files()
    run = known.json(
        "trial",
        "run",
        NAME,
        "--config",
        "engine=echo",
        "--config",
        "engine=echo,floor=0.6",
        "--seed",
        7,
    )
    assert (*picked(run, "trial trigger status"), run["result"]["seed"]) == (
        True,
        "cli",
        "succeeded",
        7,
    )
    after = known.files()
    assert after.pop(f"_ledger/{run['id']}.json")
    assert after == before
    assert known.json("ledger", "show", run["id"]) == run
    shown = known.ok("ledger", "show", run["id"])
    assert "agreement on 6 recorded decisions" in shown
    assert "Different floors are not tested" in shown
    assert not any(word in shown for word in ("accuracy", "better", "best", "winner"))


def test_a_model_loads_once_and_floors_share_their_answers(known):
    log = known.folder / "log"
    measure(known, *(f"engine=echo,log={log},floor={floor}" for floor in (0, 0.5, 0.8)))
    lines = log.read_text().splitlines()
    assert (lines.count("loaded"), len(lines)) == (1, 1 + 10)


def test_only_equal_floors_are_tested_and_they_are_corrected_as_one_family(empty_catalog):
    def answer(right):
        return "publish 0.9" if right else "reject 0.9"

    rows = [
        {"id": n, "a": answer(n < 18), "b": answer(n >= 12), "c": answer(n < 15)} for n in range(20)
    ]
    add_rows(empty_catalog, [row | {"decision": "publish"} for row in rows], labels=LABELS)
    configs = [f"engine=echo,columns={column}" for column in "abc"]
    result = measure(empty_catalog, *configs, "engine=echo,columns=a,floor=0.5")
    assert result["conclusion"].splitlines()[:3] == [
        "On these verdicts, configuration 1 cannot be told apart from 3.",
        "On these verdicts, configuration 2 cannot be told apart from 3.",
        "Configuration 1 clearly agrees with more of the verdicts than 2.",
    ]
    tests = result["tests"]
    assert [picked(test, "a b only_a only_b") for test in tests] == [
        (1, 2, 12, 2),
        (1, 3, 3, 0),
        (2, 3, 5, 12),
    ]
    ab = binomtest(2, 14).pvalue
    ac = binomtest(0, 3).pvalue
    bc = binomtest(5, 17).pvalue
    assert [test["p"] for test in tests] == pytest.approx([ab, ac, bc])
    assert [test["p_holm"] for test in tests] == pytest.approx([3 * ab, max(ac, 2 * bc), 2 * bc])


def test_a_learner_is_never_scored_on_a_text_that_it_learned(empty_catalog):
    copies = [
        (spell(f"story {n}"), ("publish", "reject")[n % 2])
        for n in range(20)
        for spell in (str, str.upper)
    ]
    add_titles(empty_catalog, *copies, *((title, "") for title, _ in copies))
    (c,) = measure(empty_catalog, "engine=parrot")["configurations"]
    assert picked(c, "verdicts coverage") == (40, 0)
    assert c["abstention_rate"] == 0  # the sample's fit has seen every verdict


def test_near_copies_do_not_teach_a_learner_coin_flips(empty_catalog):
    rng = random.Random(1)
    pairs = []
    for _ in range(150):
        title = " ".join(f"word{n}" for n in rng.sample(range(3000), 9))
        flip = rng.choice(["publish", "reject"])
        pairs += [(title, flip), (f"{title} (updated)", flip)]
    add_titles(empty_catalog, *pairs)
    assert measure(empty_catalog)["configurations"][0]["agreement"] < 0.62


def test_max_verdicts_caps_what_is_scored_and_not_what_is_learned(empty_catalog):
    decisions = ["publish", "reject"] * 50 + [""] * 10
    add_titles(empty_catalog, *((f"story {n}", label) for n, label in enumerate(decisions)))
    floors = (0.079, 0.08, 0.099, 0.1)  # a fold's fit has 80 examples, and the sample's has 100
    result = measure(
        empty_catalog, *(f"engine=counting,floor={floor}" for floor in floors), max_verdicts=12
    )
    figures = [picked(c, "verdicts coverage abstention_rate") for c in result["configurations"]]
    assert figures == [(12, 1, 0), (12, 0, 0), (12, 0, 0), (12, 0, 1)]


def test_the_draw_follows_the_seed(empty_catalog):
    add_rows(empty_catalog, synthetic(100, decided=50))
    draws = [
        picked(
            measure(empty_catalog, "engine=counting", seed=seed, sample=10, max_verdicts=10),
            "verdict_ids sample_ids",
        )
        for seed in (2**70, 2**70, 2)
    ]
    assert draws[0] == draws[1] != draws[2]
    assert max(draws[2][0]) <= "story-00050" < min(draws[2][1])


def test_the_sample_is_what_every_configuration_can_read_stamped_or_not(empty_catalog):
    said = "publish 0.9"
    add_rows(
        empty_catalog,
        [{"id": "a", "title": said, "text": said}, {"id": "b", "title": said}],
        labels=LABELS,
    )
    work(empty_catalog, "engine=echo,columns=title")
    result = measure(empty_catalog, "columns=title", "columns=text")
    assert result["sample_ids"] == ["a"]
    assert [picked(c, "pending lacking_undecided") for c in result["configurations"]] == [
        (0, 0),
        (1, 1),
    ]


def test_without_verdicts_there_is_no_agreement_and_it_says_so(empty_catalog):
    add_titles(empty_catalog, ("publish 0.9", ""), labels=LABELS)
    run = empty_catalog.api.trials.run_trial(NAME, "engine=echo")
    (c,) = run.result["configurations"]
    assert picked(c, "verdicts agreement coverage macro_f1 abstention_rate") == (
        0,
        None,
        None,
        None,
        0,
    )
    assert "no verdicts yet" in empty_catalog.ok("ledger", "show", run.id)


def test_a_configuration_that_reads_nothing_leaves_the_others_their_sample(empty_catalog):
    rows = [{"id": n, "title": "publish 0.9"} for n in "abc"]
    add_rows(empty_catalog, [*rows, {"id": "d", "text": "reject 0.9", "decision": "reject"}])
    result = measure(empty_catalog, "engine=echo,columns=text", "engine=echo,columns=title")
    assert [measured["sample"] for measured in result["configurations"]] == [0, 3]


def test_a_handful_of_verdicts_is_said_to_be_too_few_and_is_given_no_baseline(empty_catalog):
    add_titles(empty_catalog, *[("publish 0.9", "publish")] * 4)
    done = empty_catalog.run("trial", "run", NAME, "--config", "engine=echo")
    assert "takes 10 verdicts: there are 4" in done.stderr
    assert done.stdout.startswith("There are too few verdicts to judge by")
    assert "of all 4" not in done.stdout


@pytest.mark.parametrize(
    ("publish", "need"),
    [
        ([], "some of `publish`: there are none"),
        (["one two"], "more of `publish`: there is 1"),
        (["one two", "Two, one!"], "more of `publish`: there are 2, but near copies share a fold"),
    ],
)
def test_too_few_verdicts_refuse_the_trial_and_say_what_is_needed(empty_catalog, publish, need):
    rejected = [(f"story {n}", "reject") for n in range(12)]
    published = [(title, "publish") for title in publish]
    add_titles(empty_catalog, *rejected, *published, labels=LABELS)
    assert need in empty_catalog.refused("trial", "run", NAME)
    assert empty_catalog.api.trials.ledger() == []


def test_every_need_is_said_at_once(empty_catalog):
    add_titles(empty_catalog, ("a", "reject"), ("b", "reject"), ("c", "reject"), ("d", "publish"))
    needs = "it needs 10 that it can read: there are 4, and more of `publish`: there is 1"
    assert needs in empty_catalog.refused("trial", "run", NAME)


def test_a_learner_that_cannot_run_is_left_out_with_a_warning_and_cannot_be_chosen(known):
    trials = known.api.trials
    run = trials.run_trial(NAME, ["engine=parrot", "engine=echo"])
    need = "too few verdicts to learn from; it needs 10 that it can read: there are 5"
    assert f"the trial leaves out configuration 1: {need}" in known.warnings
    learner, other = run.result["configurations"]
    assert picked(learner, "agreement reason runnable") == (None, need, False)
    assert picked(other, "verdicts sample runnable") == (6, 4, True)
    with pytest.raises(RefusedError, match=need):
        trials.use(run.id, 1)
