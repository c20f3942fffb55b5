import pytest
from scipy.stats import binomtest
from trial_support import NAME, add_rows, add_titles, measure, synthetic, work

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
    assert c["macro_f1"] == pytest.approx(
        (1 / 2 + 2 / 3 + 1 / 2 + 0) / 4
    )  # publish, reject, none, hold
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
    tests = measure(empty_catalog, *configs, "engine=echo,columns=a,floor=0.5")["tests"]
    assert [picked(test, "a b only_a only_b") for test in tests] == [
        (1, 2, 12, 2),
        (1, 3, 3, 0),
        (2, 3, 5, 12),
    ]
    ab, ac, bc = binomtest(2, 14).pvalue, binomtest(0, 3).pvalue, binomtest(5, 17).pvalue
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


@pytest.mark.parametrize(
    "decisions", [["publish", "reject"] * 4, ["publish"] * 20, ["publish"] * 19 + ["reject"]]
)
def test_too_few_verdicts_give_null_and_a_reason_while_other_configurations_go_on(
    empty_catalog, decisions
):
    add_titles(
        empty_catalog, *((f"publish 0.9 {n}", decision) for n, decision in enumerate(decisions))
    )
    learner, other = measure(empty_catalog, "engine=parrot", "engine=echo")["configurations"]
    assert (learner["agreement"], other["verdicts"]) == (None, len(decisions))
    assert "too few verdicts" in learner["reason"]
