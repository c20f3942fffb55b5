"""Paired comparisons of recordings."""

import csv
import json

import pytest
from scipy.stats import binomtest

from cyclotron_catalog import InputError, NotFoundError, RefusedError
from cyclotron_catalog.analysis.subject import parse_cycles
from cyclotron_catalog.domain.statistics import holm


def predictions(workspace, id):
    return [
        json.loads(line)
        for line in (workspace.path / id / "predictions.jsonl").read_bytes().splitlines()
    ]


def counted(workspace, a, b, side, cycles=slice(None)):
    """Scored, right for only a, and right for only b, from the files."""
    rights = [
        (x[f"{side}_label"] == gold, y[f"{side}_label"] == gold)
        for x, y in zip(
            predictions(workspace, a)[cycles], predictions(workspace, b)[cycles], strict=True
        )
        if (gold := x["gold"] or y["gold"])
    ]
    return len(rights), rights.count((True, False)), rights.count((False, True))


def counts(test):
    return test.scored, test.only_a, test.only_b


def load(workspace, id, answers, gold="aaaa", **flags):
    rows = [f"{n},{g},{answer}\n" for n, (g, answer) in enumerate(zip(gold, answers, strict=True))]
    workspace.api.import_predictions(
        workspace.write("a.csv", "".join(["id,gold,label\n", *rows])), id=id, title=id, **flags
    )


def test_json_holds_the_exact_test_of_final_and_of_raw_answers(five_runs):
    (pair,) = five_runs.json("compare", "strong", "weak")["pairs"]
    assert (pair["a"], pair["b"], pair["final"]["conclusion"]) == (
        "strong",
        "weak",
        "strong is better",
    )
    for side in ("final", "raw"):
        test, (scored, only_a, only_b) = pair[side], counted(five_runs, "strong", "weak", side)
        assert (test["scored"], test["only_a"], test["only_b"]) == (scored, only_a, only_b)
        assert test["differ"] == only_a + only_b
        assert (
            test["p"] == test["p_holm"] == pytest.approx(binomtest(only_a, only_a + only_b).pvalue)
        )
        assert (
            test["interval"][0]
            < test["difference"]
            == (only_a - only_b) / scored
            < test["interval"][1]
        )


@pytest.mark.parametrize(
    ("a", "b"), [("strong", "weak"), ("half-strong", "half-weak"), ("half-strong", "weak")]
)
def test_the_order_of_the_recordings_does_not_matter(five_runs, a, b):
    (one,), (other,) = (
        five_runs.api.compare(*ids, vary=["review_policy"]).pairs for ids in [(a, b), (b, a)]
    )
    for side in ("final", "raw"):
        forth, back = getattr(one, side), getattr(other, side)
        assert (
            counts(forth)
            == (back.scored, back.only_b, back.only_a)
            == counted(five_runs, a, b, side)
        )
        assert forth.p is not None
        assert (forth.p, forth.conclusion, forth.difference) == (
            back.p,
            back.conclusion,
            -back.difference,
        )
        assert forth.interval == pytest.approx((-back.interval[1], -back.interval[0]))


def test_figures_from_revealed_stories_are_marked_and_are_not_the_runs(five_runs):
    scored, _, _ = counted(five_runs, "half-strong", "half-weak", "final")
    printed = five_runs.ok("compare", "half-strong", "half-weak")
    assert f"{scored} stories scored; {140 - scored} left out" in printed
    assert f"final decisions, {scored} stories*" in printed
    assert "* Rests on revealed stories only" in printed
    partial, whole = (
        five_runs.api.compare("half-strong", "half-weak", corpus=corpus).recordings[1]
        for corpus in (None, five_runs.folder / "runs/corpus-140.jsonl")
    )
    assert partial.accuracy == whole.accuracy == whole.final.accuracy != partial.final.accuracy
    assert (
        five_runs.api.compare("half-strong", "half-weak", cycles=(2, 140)).recordings[1].accuracy
        is None
    )


def test_different_selective_policies_are_tested_only_on_the_corpus(five_runs):
    run = five_runs.write_run("casual", count=140, modes=["casual_ten_percent"])
    five_runs.add("casual", run)
    (pair,) = five_runs.api.compare("casual", "half-weak", vary="review-policy").pairs
    assert (pair.final.p, pair.final.interval, pair.raw.p) == (None, None, None)
    assert "review policies differ" in pair.untested
    (pair,) = five_runs.api.compare(
        "casual", "half-weak", vary="review-policy", corpus=run.corpus
    ).pairs
    assert (pair.final.scored, pair.untested) == (140, None)
    assert pair.final.p > 0


def test_another_corpus_is_refused_by_its_hash(five_runs):
    with pytest.raises(InputError, match="is not the corpus of strong"):
        five_runs.api.compare(
            "strong", "weak", corpus=five_runs.write_run("longer", count=141).corpus
        )


def test_different_benchmarks_need_vary_or_force(five_runs):
    with pytest.raises(
        RefusedError, match='review_policy: "all" in weak, "reject_half" in half-weak'
    ):
        five_runs.api.compare("weak", "half-weak", vary=["cycles"])
    assert (
        five_runs.api.compare("weak", "half-weak", vary=["review_policy"]).forced
        == five_runs.warnings
        == []
    )
    forced = five_runs.run("compare", "weak", "half-weak", "--force")
    assert "WARNING: forced" in forced.stdout
    assert "FORCED" in forced.stderr


def test_a_difference_outside_the_fingerprint_is_a_possible_confound(five_runs):
    protocol = {"item_fields": ["title", "text"], "idea_screening": {"enabled": True}}
    five_runs.add("fuller", five_runs.write_run("fuller", count=140, protocol=protocol))
    for id in ("kind", "stern"):
        five_runs.add(
            id, five_runs.write_run(id, count=140, protocol={"baseline_rubric": f"Be {id}."})
        )
    assert {"parameters.item_fields", "parameters.idea_screening.enabled"} <= {
        *five_runs.api.compare("fuller", "weak").confounds
    }
    assert five_runs.api.compare("kind", "stern").confounds == ["starting_rubric_text"]
    assert five_runs.api.compare("kind", "weak", vary=["starting_rubric"]).confounds == [
        "decision_model"
    ]
    assert five_runs.api.compare("strong", "weak").confounds == []


def test_a_range_of_cycles_includes_both_ends(five_runs):
    result = five_runs.api.compare("strong", "weak", cycles=parse_cycles("61:"))
    assert counts(result.pairs[0].final) == counted(
        five_runs, "strong", "weak", "final", slice(60, None)
    )
    assert (result.cycles, [w["first_cycle"] for w in result.recordings[0].windows]) == (
        (61, 140),
        [71],
    )
    assert [parse_cycles(text) for text in ("1:70", " 1 - 70", ":70")] == [
        (1, 70),
        (1, 70),
        (None, 70),
    ]
    for text in ("70", "a:b", "1:2:3", "-1:5", "0:5", "9:3", "1:141"):
        with pytest.raises(InputError, match="cycles"):
            five_runs.api.compare("strong", "weak", cycles=parse_cycles(text))


def test_many_recordings_are_ranked_and_their_tests_corrected(five_runs):
    benchmark = five_runs.read("weak")["benchmark"]["id"]
    result = five_runs.api.compare(benchmark=benchmark)
    assert {entry.id: entry.rank for entry in result.recordings} == {
        "strong": 1,
        "middling": 2,
        "weak": 3,
    }
    for tests in ([pair.final for pair in result.pairs], [pair.raw for pair in result.pairs]):
        assert (
            [test.p_holm for test in tests]
            == holm([test.p for test in tests])
            != [test.p for test in tests]
        )
    printed = five_runs.ok(
        "compare", "--benchmark", benchmark, "--baseline", "weak", "--format", "csv"
    )
    pairs = [
        (row["a"], row["b"])
        for row in csv.DictReader(printed.splitlines())
        if row["side"] == "final"
    ]
    assert pairs == [("middling", "weak"), ("strong", "weak")]
    assert "**Ranking by final decisions" in five_runs.ok(
        "compare", "--benchmark", benchmark, "--format", "md"
    )


def test_only_a_known_cost_earns_the_unbeaten_mark(empty_catalog):
    arms = {
        "best": ("aaaa", 9),
        "cheap": ("aabb", 1),
        "beaten": ("aabb", 2),
        "unpriced": ("aaaa", None),
    }
    for id, (answers, cost) in (arms | {"guessed": ("aaaa", 0)}).items():
        load(empty_catalog, id, answers, cost=cost)
    empty_catalog.edit("guessed", lambda recording: recording["cost"].update(estimated=True))
    assert [e.id for e in empty_catalog.api.compare(*arms, "guessed").recordings if e.unbeaten] == [
        "best",
        "cheap",
    ]


def test_disagreements_show_each_answer_and_the_gold_label(empty_catalog):
    load(empty_catalog, "x", "abab")
    load(empty_catalog, "y", "aaba")
    assert empty_catalog.api.compare("x", "y", disagreements=2).disagreements == [
        ("1", None, "a", {"x": "b", "y": "a"}),
        ("2", None, "a", {"x": "a", "y": "b"}),
    ]


def test_conflicting_gold_labels_are_an_error_even_when_forced(empty_catalog):
    load(empty_catalog, "x", "aaaa")
    load(empty_catalog, "y", "aaaa", gold="aaab")
    with pytest.raises(RefusedError, match="3 is a in x and b in y"):
        empty_catalog.api.compare("x", "y", force=True)


def test_with_no_label_revealed_nothing_is_tested(empty_catalog):
    load(empty_catalog, "x", "aaaa", gold=[""] * 4, replicate_of="again")
    load(empty_catalog, "y", "aaab", gold=[""] * 4)
    printed = empty_catalog.ok("compare", "x", "y")
    assert "no story can be scored; the answers differ on 1" in printed
    assert "run: replicates again" in printed


def test_mistaken_arguments_are_explained(five_runs):
    with pytest.raises(NotFoundError, match="did you mean strong"):
        five_runs.api.compare("strnog", "weak")
    with pytest.raises(NotFoundError, match="no recording has the benchmark"):
        five_runs.api.compare(benchmark="nothing")
    with pytest.raises(InputError, match="two or more different"):
        five_runs.api.compare("weak", "weak")
    with pytest.raises(InputError, match="did you mean starting_rubric"):
        five_runs.api.compare("strong", "weak", vary=["start_rubric"])
