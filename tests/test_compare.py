"""Paired comparisons of recordings."""

import csv
import json
import shlex

import pytest
from scipy.stats import binomtest

from cyclotron_catalog import InputError, NotFoundError, RefusedError
from cyclotron_catalog.analysis.options import parse_cycles
from cyclotron_catalog.domain.statistics import holm


def counted(workspace, a, b, side, cycles=slice(None)):
    """Scored, right for only a, and right for only b, from the files and the corpus."""
    corpus = (workspace.folder / "runs/corpus-140.jsonl").read_bytes().splitlines()
    gold = {story["id"]: story["simulated_label"] for story in map(json.loads, corpus)}
    rights = []
    for id in (a, b):
        lines = (workspace.path / id / "predictions.jsonl").read_bytes().splitlines()
        rows = map(json.loads, lines[cycles])
        rights.append([row[f"{side}_label"] == gold[row["id"]] for row in rows])
    pairs = list(zip(*rights, strict=True))
    return len(pairs), pairs.count((True, False)), pairs.count((False, True))


def counts(test):
    return test.scored, test.only_a, test.only_b


def load(workspace, id, answers, gold=None, **options):
    """Import a letter for each answer. Unless it is given, the gold label is always `a`."""
    stories = zip(gold or "a" * len(answers), answers, strict=True)
    rows = "".join(f"s{n},{label},{answer}\n" for n, (label, answer) in enumerate(stories))
    file = workspace.write(f"{id}.csv", f"id,gold,label\n{rows}")
    workspace.api.import_predictions(file, id=id, title=id, **options)


def load_right(workspace, id, right, stories=100, **options):
    """Import a classifier of two labels that is right on the first stories only."""
    gold = "ab" * (stories // 2)
    wrong = "ba" * (stories // 2)
    load(workspace, id, gold[:right] + wrong[right:], gold, **options)


def test_json_holds_the_exact_test_of_final_and_of_raw_answers(five_runs):
    (pair,) = five_runs.json("compare", "strong", "weak")["pairs"]
    assert (pair["a"], pair["b"]) == ("strong", "weak")
    for side in ("final", "raw"):
        test = pair[side]
        scored, only_a, only_b = counted(five_runs, "strong", "weak", side)
        assert (test["scored"], test["only_a"], test["only_b"]) == (scored, only_a, only_b)
        assert test["differ"] == only_a + only_b
        exact = binomtest(only_a, only_a + only_b).pvalue
        assert test["p"] == test["p_holm"] == pytest.approx(exact)
        assert test["difference"] == (only_a - only_b) / scored
        assert test["interval"][0] < test["difference"] < test["interval"][1]


@pytest.mark.parametrize(
    ("a", "b"), [("strong", "weak"), ("half-strong", "half-weak"), ("half-strong", "weak")]
)
def test_every_story_is_scored_in_either_order(five_runs, a, b):
    one = five_runs.api.compare(a, b, vary=["review_policy"])
    other = five_runs.api.compare(b, a, vary=["review_policy"])
    assert one.headline == other.headline
    assert one.pairs_of(b) == other.pairs
    assert counts(one.pairs[0].final) == counted(five_runs, a, b, "final")
    assert counts(one.pairs[0].raw) == counted(five_runs, a, b, "raw")


def test_the_output_opens_with_the_gap_from_the_leaders_side(empty_catalog):
    load_right(empty_catalog, "good", 90)
    load_right(empty_catalog, "poor", 70)
    result = empty_catalog.api.compare("poor", "good")
    assert (result.winner, result.pairs[0].final.conclusion) == ("good", "good is better")
    assert result.headline.startswith(
        "good is better than poor in accuracy: 90.0% against 70.0% on 100 stories (+20.0 points"
    )
    opening, *rest = empty_catalog.ok("compare", "poor", "good").split("\n\n")
    assert opening.split() == result.headline.split()
    assert not any(word in " ".join(rest) for word in ("window", "replicates", "raw"))


def test_no_clear_difference_says_what_the_stories_could_have_shown(empty_catalog):
    load(empty_catalog, "x", "a" * 28 + "b" * 14 + "a" * 238)
    load(empty_catalog, "y", "b" * 28 + "a" * 14 + "a" * 238)
    load(empty_catalog, "z", "b" * 24 + "a" * 18 + "a" * 238)
    close = empty_catalog.api.compare("x", "z")
    assert close.winner is None
    assert close.headline.startswith("No clear difference in accuracy: x 95.0%, z 91.4%")
    assert close.headline.endswith(
        "6.6 points, and it would take about 890 to settle the one seen."
    )
    assert "No clear winner" in empty_catalog.api.compare("x", "y", "z").headline


def test_a_learning_run_scores_higher_and_the_advice_tests_its_setup(five_runs):
    result = five_runs.api.compare("strong", "weak")
    assert (result.winner, result.pairs[0].final.conclusion) == (None, "strong scored higher")
    printed = five_runs.ok(
        "compare", "half-strong", "weak", "--vary", "review-policy", "--cycles=71:"
    )
    assert "is better" not in printed
    command = shlex.split(printed.splitlines()[-1].strip("`"))
    assert command[0] == "replicates"
    arms = five_runs.json(*command)["sets"]
    shown = five_runs.api.compare("half-strong", "weak", vary="review_policy", cycles="71:")
    assert {arm["mean"] for arm in arms} == {entry.score for entry in shown.recordings}


def test_two_runs_of_one_setup_are_said_to_be_so(five_runs):
    protocol = {"decision_model": "synthetic-weak"}
    five_runs.add("again", five_runs.write_run("again", count=140, seed=7, protocol=protocol))
    result = five_runs.api.compare("weak", "again")
    assert "runs of one setup" in result.headline
    assert (result.winner, result.advice) == (None, [])


def test_imports_are_one_setup_only_when_a_set_names_them(empty_catalog):
    load_right(empty_catalog, "lucky", 90, replicate_of="judge")
    load_right(empty_catalog, "unlucky", 70, replicate_of="judge")
    result = empty_catalog.api.compare("lucky", "unlucky")
    assert result.winner is None
    assert "luck between runs" in result.headline


def test_balanced_accuracy_stops_a_model_that_never_finds_the_rare_label(empty_catalog):
    gold = "p" * 30 + "n" * 570
    load(empty_catalog, "finder", "p" * 24 + "n" * 6 + "p" * 50 + "n" * 520, gold)
    load(empty_catalog, "never", "n" * 600, gold)
    load(empty_catalog, "worst", "n" * 300 + "p" * 300, gold)
    result = empty_catalog.api.compare("finder", "never")
    assert (result.winner, result.pairs[0].final.conclusion) == (None, "never scored higher")
    assert "finder is clearly ahead in balanced accuracy" in result.headline
    assert empty_catalog.api.compare("finder", "never", "worst").winner is None
    assert "metrics disagree" in empty_catalog.ok("compare", "finder", "never", "worst")
    assert empty_catalog.api.compare("finder", "never", metric="accuracy").winner == "never"
    by_recall = empty_catalog.api.compare("finder", "never", metric="Recall", positive_label="P")
    assert (by_recall.winner, counts(by_recall.pairs[0].final)) == ("finder", (30, 24, 0))
    undefined = empty_catalog.api.compare("finder", "never", metric="precision", positive_label="p")
    assert undefined.pairs[0].final.p is None
    assert "never never answers p" in undefined.headline


def test_a_metric_of_one_label_needs_a_label_that_occurs(empty_catalog):
    load_right(empty_catalog, "x", 90)
    load_right(empty_catalog, "y", 70)
    assert "--positive-label LABEL`, from a and b" in empty_catalog.refused(
        "compare", "x", "y", "--metric", "f1"
    )
    with pytest.raises(InputError, match="the labels are a and b"):
        empty_catalog.api.compare("x", "y", metric="f1", positive_label="c")
    with pytest.raises(InputError, match="did you mean recall"):
        empty_catalog.api.compare("x", "y", metric="recal")


def test_different_benchmarks_need_vary_or_force(five_runs):
    with pytest.raises(RefusedError, match='review_policy: "all" in weak'):
        five_runs.api.compare("weak", "half-weak", vary=["cycles"])
    assert five_runs.api.compare("weak", "half-weak", vary=["review_policy"]).forced == []
    assert five_runs.warnings == []
    forced = five_runs.run("compare", "weak", "half-weak", "--force")
    assert "WARNING: forced" in forced.stdout
    assert "FORCED" in forced.stderr


def test_a_difference_outside_the_fingerprint_is_a_confound_unless_varied(five_runs):
    protocol = {"item_fields": ["title", "text"], "decision_model": "synthetic-weak"}
    five_runs.add("fuller", five_runs.write_run("fuller", count=140, skill=0.4, protocol=protocol))
    assert five_runs.api.compare("fuller", "weak").confounds == ["item_fields"]
    assert "Possible confound" in five_runs.ok("compare", "fuller", "weak")
    assert five_runs.api.compare("fuller", "weak", vary="item_fields").confounds == []
    assert five_runs.api.compare("strong", "weak").confounds == []


def test_a_range_of_cycles_includes_both_ends(five_runs):
    result = five_runs.api.compare("strong", "weak", cycles="61:")
    expected = counted(five_runs, "strong", "weak", "final", slice(60, None))
    assert counts(result.pairs[0].final) == expected
    assert result.cycles == (61, 140)
    assert [window["first_cycle"] for window in result.recordings[0].windows] == [71]
    assert [*map(parse_cycles, ("1:70", " 1 - 70", ":70"))] == [(1, 70), (1, 70), (None, 70)]
    for text in ("70", "a:b", "1:2:3", "-1:5", "0:5", "9:3", "1:141"):
        with pytest.raises(InputError, match="cycles"):
            five_runs.api.compare("strong", "weak", cycles=text)


def test_the_costs_of_ranges_add_up_to_the_runs(five_runs):
    def cost(cycles):
        return five_runs.api.compare("strong", "weak", cycles=cycles).recordings[0].usd_total

    assert 0 < cost("1:33") < cost("34:")
    assert cost("1:33") + cost("34:") == pytest.approx(cost(None), abs=1e-5)


def test_a_part_of_an_import_has_no_known_cost(empty_catalog):
    load_right(empty_catalog, "x", 90, cost=2)
    load_right(empty_catalog, "y", 70, cost=1)
    entries = empty_catalog.api.compare("x", "y", cycles="1:50").recordings
    assert [(entry.usd_total, entry.unbeaten) for entry in entries] == [(None, False)] * 2


def test_many_recordings_are_ranked_and_their_tests_corrected(five_runs):
    benchmark = five_runs.read("weak")["benchmark"]["id"]
    result = five_runs.api.compare(benchmark=benchmark)
    ranks = {entry.id: entry.rank for entry in result.recordings}
    assert ranks == {"strong": 1, "middling": 2, "weak": 3}
    for tests in ([pair.final for pair in result.pairs], [pair.raw for pair in result.pairs]):
        uncorrected = [test.p for test in tests]
        assert [test.p_holm for test in tests] == holm(uncorrected) != uncorrected
    asked = ["compare", "--benchmark", benchmark]
    rows = csv.DictReader(
        five_runs.ok(*asked, "--baseline", "weak", "--format", "csv").splitlines()
    )
    pairs = [(row["a"], row["b"]) for row in rows if row["side"] == "final"]
    assert pairs == [("middling", "weak"), ("strong", "weak")]
    assert "**Each against strong" in five_runs.ok(*asked, "--format", "md")
    assert "raw answers" not in five_runs.ok(*asked)
    assert "raw answers" in five_runs.ok(*asked, "--details")


def test_twelve_recordings_fit_on_a_screen(empty_catalog):
    ids = [f"a-classifier-that-has-a-very-long-name-{number}" for number in range(12)]
    for number, id in enumerate(ids):
        load_right(empty_catalog, id, 55 + 4 * number, model="a-model-" * 4, cost=number + 0.01)
    lines = empty_catalog.ok("compare", *ids).splitlines()
    assert len(lines) <= 45
    assert max(map(len, lines)) <= 120
    shown = [line.split()[1] for line in lines if line.split()[1:] and line.split()[0].isdigit()]
    assert [id for id in shown if id in ids] == ids[::-1]
    assert not any("borderline" in line for line in lines)


def test_a_headline_with_slices_is_still_two_sentences(five_runs):
    compared = five_runs.api.compare("strong", "weak", slice="gold")
    described = five_runs.api.stats("strong", slice="gold", target=0.7)
    for result in (compared, described):
        assert "by gold" in result.headline
        assert result.headline.count(". ") == 1


def test_a_winner_among_many_is_clearly_ahead_of_each_other(empty_catalog):
    for id, right in {"best": 98, "close": 96, "far": 70, "last": 50}.items():
        load_right(empty_catalog, id, right)
    assert empty_catalog.api.compare("last", "best", "far").winner == "best"
    assert empty_catalog.api.compare("last", "best", "close").winner is None
    against_last = empty_catalog.api.compare("best", "close", baseline="last")
    assert (against_last.leader, against_last.winner) == ("best", None)
    assert "best and close are better than the baseline last" in against_last.headline


def test_a_lucky_run_does_not_make_its_setup_the_first_or_unbeaten(empty_catalog):
    for id, right in {"shaky-1": 96, "shaky-2": 60, "steady-1": 86, "steady-2": 88}.items():
        load_right(empty_catalog, id, right, replicate_of=id[:-2], cost=1)
    result = empty_catalog.api.compare("shaky-1", "shaky-2", "steady-1", "steady-2")
    standings = [(entry.rank, entry.unbeaten) for entry in result.recordings]
    assert standings == [(2, False), (2, False), (1, True), (1, True)]
    assert (result.leader, result.winner) == ("shaky-1", None)
    assert "the setup of steady-1 has the highest mean, 87.0%" in result.headline


def test_only_a_known_cost_earns_the_unbeaten_mark(empty_catalog):
    arms = {
        "best": ("aaaa", 9),
        "cheap": ("aabb", 1),
        "beaten": ("aabb", 2),
        "unpriced": ("aaaa", None),
        "guessed": ("aaaa", 0),
    }
    for id, (answers, cost) in arms.items():
        load(empty_catalog, id, answers, cost=cost)
    empty_catalog.edit("guessed", lambda recording: recording["cost"].update(estimated=True))
    entries = empty_catalog.api.compare(*arms).recordings
    assert [entry.id for entry in entries if entry.unbeaten] == ["best", "cheap"]


def test_disagreements_show_each_answer_and_the_gold_label(empty_catalog):
    load(empty_catalog, "x", "abab")
    load(empty_catalog, "y", "aaba")
    assert empty_catalog.api.compare("x", "y", disagreements=2).disagreements == [
        ("s1", None, "a", {"x": "b", "y": "a"}, True),
        ("s2", None, "a", {"x": "a", "y": "b"}, True),
    ]


def test_a_result_says_which_labels_were_never_revealed(five_runs):
    result = five_runs.api.compare("half-strong", "half-weak", disagreements=140)
    query = "SELECT story_id FROM outcomes WHERE revealed AND recording_id LIKE 'half-%'"
    revealed = {story for (story,) in five_runs.rows(query)}
    assert {story.revealed for story in result.disagreements} == {True, False}
    assert all(story.revealed == (story.story_id in revealed) for story in result.disagreements)
    entries = five_runs.api.compare("weak", "half-weak", force=True, cycles="1:1").recordings
    assert [entry.has_unrevealed for entry in entries] == [False, True]


def test_conflicting_gold_labels_are_an_error_even_when_forced(empty_catalog):
    load(empty_catalog, "x", "aaaa")
    load(empty_catalog, "y", "aaaa", gold="aaab")
    with pytest.raises(RefusedError, match="s3 is a in x and b in y"):
        empty_catalog.api.compare("x", "y", force=True)


def test_with_no_gold_label_nothing_is_tested(empty_catalog):
    load(empty_catalog, "x", "aaaa", gold=[""] * 4)
    load(empty_catalog, "y", "aaab", gold=[""] * 4)
    load(empty_catalog, "z", "aabb", gold=[""] * 4)
    result = empty_catalog.api.compare("x", "y")
    assert (result.leader, result.winner, result.pairs[0].final.differ) == (None, None, 1)
    assert "no story that both decided has a known label" in empty_catalog.ok("compare", "x", "y")
    assert "none leads" in empty_catalog.ok("compare", "x", "y", "z")
    assert empty_catalog.api.compare("x", "y", "z").winner is None


def test_mistaken_arguments_are_explained(five_runs):
    with pytest.raises(NotFoundError, match="did you mean strong"):
        five_runs.api.compare("strnog", "weak")
    with pytest.raises(NotFoundError, match="no recording has the benchmark"):
        five_runs.api.compare(benchmark="nothing")
    with pytest.raises(InputError, match="two or more different"):
        five_runs.api.compare("weak", "weak")
    with pytest.raises(InputError, match="did you mean starting_rubric"):
        five_runs.api.compare("strong", "weak", vary=["start_rubric"])
    with pytest.raises(InputError, match="one by one"):
        five_runs.api.compare(["weak", "strong"])
    with pytest.raises(TypeError, match="metrik"):
        five_runs.api.compare("weak", "strong", metrik="f1")
    assert "no file was named" in five_runs.refused("compare", "weak", "strong", "--keep-na")
