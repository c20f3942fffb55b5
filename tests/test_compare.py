"""Paired comparisons of recordings."""

import csv
import json

import pytest
from scipy.stats import binomtest

from cyclotron_catalog import InputError, NotFoundError, RefusedError
from cyclotron_catalog.analysis.subject import parse_cycles
from cyclotron_catalog.domain.statistics import holm


def predictions(desk, id):
    return [json.loads(line) for line in (desk.path / id / "predictions.jsonl").read_bytes().splitlines()]


def counted(desk, a, b, side, cycles=slice(None)):
    """Scored, right for only a, and right for only b, from the files."""
    rights = [
        (x[f"{side}_label"] == gold, y[f"{side}_label"] == gold)
        for x, y in zip(predictions(desk, a)[cycles], predictions(desk, b)[cycles], strict=True)
        if (gold := x["gold"] or y["gold"])
    ]
    return len(rights), rights.count((True, False)), rights.count((False, True))


def counts(test):
    return test.scored, test.only_a, test.only_b


def load(desk, id, answers, gold="aaaa", **flags):
    rows = [f"{n},{g},{answer}\n" for n, (g, answer) in enumerate(zip(gold, answers, strict=True))]
    desk.api.import_predictions(desk.write("a.csv", "".join(["id,gold,label\n", *rows])), id=id, title=id, **flags)


def test_json_holds_the_exact_test_of_final_and_of_raw_answers(desk):
    (pair,) = desk.json("compare", "strong", "weak")["pairs"]
    assert (pair["a"], pair["b"], pair["final"]["conclusion"]) == ("strong", "weak", "strong is better")
    for side in ("final", "raw"):
        test, (scored, only_a, only_b) = pair[side], counted(desk, "strong", "weak", side)
        assert (test["scored"], test["only_a"], test["only_b"]) == (scored, only_a, only_b)
        assert test["differ"] == only_a + only_b
        assert test["p"] == test["p_holm"] == pytest.approx(binomtest(only_a, only_a + only_b).pvalue)
        assert test["interval"][0] < test["difference"] == (only_a - only_b) / scored < test["interval"][1]


@pytest.mark.parametrize(("a", "b"), [("strong", "weak"), ("half-strong", "half-weak"), ("half-strong", "weak")])
def test_the_order_of_the_recordings_does_not_matter(desk, a, b):
    (one,), (other,) = (desk.api.compare(*ids, vary=["review_policy"]).pairs for ids in [(a, b), (b, a)])
    for side in ("final", "raw"):
        forth, back = getattr(one, side), getattr(other, side)
        assert counts(forth) == (back.scored, back.only_b, back.only_a) == counted(desk, a, b, side)
        assert forth.p is not None
        assert (forth.p, forth.conclusion, forth.difference) == (back.p, back.conclusion, -back.difference)
        assert forth.interval == pytest.approx((-back.interval[1], -back.interval[0]))


def test_figures_from_revealed_stories_are_marked_and_are_not_the_runs(desk):
    scored, _, _ = counted(desk, "half-strong", "half-weak", "final")
    printed = desk.ok("compare", "half-strong", "half-weak")
    assert f"{scored} stories scored; {140 - scored} left out" in printed
    assert f"final decisions, {scored} stories*" in printed
    assert "* Rests on revealed stories only" in printed
    partial, whole = (
        desk.api.compare("half-strong", "half-weak", corpus=corpus).recordings[1]
        for corpus in (None, desk.folder / "runs/corpus-140.jsonl")
    )
    assert partial.accuracy == whole.accuracy == whole.final.accuracy != partial.final.accuracy
    assert desk.api.compare("half-strong", "half-weak", cycles=(2, 140)).recordings[1].accuracy is None


def test_different_selective_policies_are_tested_only_on_the_corpus(desk):
    run = desk.write_run("casual", count=140, modes=["casual_ten_percent"])
    desk.add("casual", run)
    (pair,) = desk.api.compare("casual", "half-weak", vary="review-policy").pairs
    assert (pair.final.p, pair.final.interval, pair.raw.p) == (None, None, None)
    assert "review policies differ" in pair.untested
    (pair,) = desk.api.compare("casual", "half-weak", vary="review-policy", corpus=run.corpus).pairs
    assert (pair.final.scored, pair.untested) == (140, None)
    assert pair.final.p > 0


def test_another_corpus_is_refused_by_its_hash(desk):
    with pytest.raises(InputError, match="is not the corpus of strong"):
        desk.api.compare("strong", "weak", corpus=desk.write_run("longer", count=141).corpus)


def test_different_benchmarks_need_vary_or_force(desk):
    with pytest.raises(RefusedError, match='review_policy: "all" in weak, "reject_half" in half-weak'):
        desk.api.compare("weak", "half-weak", vary=["cycles"])
    assert desk.api.compare("weak", "half-weak", vary=["review_policy"]).forced == desk.warnings == []
    forced = desk.run("compare", "weak", "half-weak", "--force")
    assert "WARNING: forced" in forced.stdout
    assert "FORCED" in forced.stderr


def test_a_difference_outside_the_fingerprint_is_a_possible_confound(desk):
    protocol = {"item_fields": ["title", "text"], "idea_screening": {"enabled": True}}
    desk.add("fuller", desk.write_run("fuller", count=140, protocol=protocol))
    for id in ("kind", "stern"):
        desk.add(id, desk.write_run(id, count=140, protocol={"baseline_rubric": f"Be {id}."}))
    assert {"parameters.item_fields", "parameters.idea_screening.enabled"} <= {
        *desk.api.compare("fuller", "weak").confounds
    }
    assert desk.api.compare("kind", "stern").confounds == ["starting_rubric_text"]
    assert desk.api.compare("kind", "weak", vary=["starting_rubric"]).confounds == ["decision_model"]
    assert desk.api.compare("strong", "weak").confounds == []


def test_a_range_of_cycles_includes_both_ends(desk):
    result = desk.api.compare("strong", "weak", cycles=parse_cycles("61:"))
    assert counts(result.pairs[0].final) == counted(desk, "strong", "weak", "final", slice(60, None))
    assert (result.cycles, [w["first_cycle"] for w in result.recordings[0].windows]) == ((61, 140), [71])
    assert [parse_cycles(text) for text in ("1:70", " 1 - 70", ":70")] == [(1, 70), (1, 70), (None, 70)]
    for text in ("70", "a:b", "1:2:3", "-1:5", "0:5", "9:3", "1:141"):
        with pytest.raises(InputError, match="cycles"):
            desk.api.compare("strong", "weak", cycles=parse_cycles(text))


def test_many_recordings_are_ranked_and_their_tests_corrected(desk):
    benchmark = desk.read("weak")["benchmark"]["id"]
    result = desk.api.compare(benchmark=benchmark)
    assert {entry.id: entry.rank for entry in result.recordings} == {"strong": 1, "middling": 2, "weak": 3}
    for tests in ([pair.final for pair in result.pairs], [pair.raw for pair in result.pairs]):
        assert [test.p_holm for test in tests] == holm([test.p for test in tests]) != [test.p for test in tests]
    printed = desk.ok("compare", "--benchmark", benchmark, "--baseline", "weak", "--format", "csv")
    pairs = [(row["a"], row["b"]) for row in csv.DictReader(printed.splitlines()) if row["side"] == "final"]
    assert pairs == [("middling", "weak"), ("strong", "weak")]
    assert "**Ranking by final decisions" in desk.ok("compare", "--benchmark", benchmark, "--format", "md")


def test_only_a_known_cost_earns_the_unbeaten_mark(empty):
    arms = {"best": ("aaaa", 9), "cheap": ("aabb", 1), "beaten": ("aabb", 2), "unpriced": ("aaaa", None)}
    for id, (answers, cost) in (arms | {"guessed": ("aaaa", 0)}).items():
        load(empty, id, answers, cost=cost)
    empty.edit("guessed", lambda recording: recording["cost"].update(estimated=True))
    assert [e.id for e in empty.api.compare(*arms, "guessed").recordings if e.unbeaten] == ["best", "cheap"]


def test_disagreements_show_each_answer_and_the_gold_label(empty):
    load(empty, "x", "abab")
    load(empty, "y", "aaba")
    assert empty.api.compare("x", "y", disagreements=2).disagreements == [
        ("1", None, "a", {"x": "b", "y": "a"}),
        ("2", None, "a", {"x": "a", "y": "b"}),
    ]


def test_conflicting_gold_labels_are_an_error_even_when_forced(empty):
    load(empty, "x", "aaaa")
    load(empty, "y", "aaaa", gold="aaab")
    with pytest.raises(RefusedError, match="3 is a in x and b in y"):
        empty.api.compare("x", "y", force=True)


def test_with_no_label_revealed_nothing_is_tested(empty):
    load(empty, "x", "aaaa", gold=[""] * 4, replicate_of="again")
    load(empty, "y", "aaab", gold=[""] * 4)
    printed = empty.ok("compare", "x", "y")
    assert "no story can be scored; the answers differ on 1" in printed
    assert "run: replicates again" in printed


def test_mistaken_arguments_are_explained(desk):
    with pytest.raises(NotFoundError, match="did you mean strong"):
        desk.api.compare("strnog", "weak")
    with pytest.raises(NotFoundError, match="no recording has the benchmark"):
        desk.api.compare(benchmark="nothing")
    with pytest.raises(InputError, match="two or more different"):
        desk.api.compare("weak", "weak")
    with pytest.raises(InputError, match="did you mean starting_rubric"):
        desk.api.compare("strong", "weak", vary=["start_rubric"])
