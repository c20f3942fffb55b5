"""`replicates`: sets of runs, with the run as the unit."""

import statistics

import pytest

from cyclotron_catalog import NotFoundError, RefusedError


def load(workspace, name, rights, **flags):
    """An import of 20 stories for each number of right answers, the wrong ones last. The baseline is 0.5."""
    for number, right in enumerate(rights):
        rows = [f"{n},{'ab'[n % 2]},{'ab'[(n + (n >= right)) % 2]}\n" for n in range(20)]
        file = workspace.write("a.csv", "".join(["id,gold,label\n", *rows]))
        workspace.api.import_predictions(
            file, id=f"{name}-{number}", title="Run", replicate_of=name, **flags
        )


def test_one_set_is_summarised(empty_catalog):
    load(empty_catalog, "x", [10, 11, 18])
    result = empty_catalog.json("replicates", "x")
    (summary,) = result["sets"]
    assert summary["values"] == {"x-0": 0.5, "x-1": 0.55, "x-2": 0.9}
    assert (summary["mean"], summary["sd"]) == pytest.approx(
        (0.65, statistics.stdev([0.5, 0.55, 0.9]))
    )
    assert (summary["median"], summary["range"], result["contrast"]) == (0.55, [0.5, 0.9], None)
    assert (summary["above_baseline"]["k"], summary["above_baseline"]["n"]) == (2, 3)


def test_two_sets_are_tested_alike_in_both_orders(empty_catalog):
    load(empty_catalog, "x", [16, 17, 18, 19], model="large")
    load(empty_catalog, "y", [10, 11, 12, 13], model="small")
    forth, back = (
        empty_catalog.api.replicates("x", "y").contrast,
        empty_catalog.api.replicates("y", "x").contrast,
    )
    assert (
        (forth.p, forth.conclusion, forth.too_few_runs)
        == (back.p, back.conclusion, False)
        == (2 / 70, "x is better", False)
    )
    assert forth.difference == -back.difference == pytest.approx(0.3)
    assert (forth.differences, empty_catalog.warnings) == (["decision_model"], [])


def test_too_few_runs_are_said_to_be_too_few(empty_catalog):
    load(empty_catalog, "x", [18, 19])
    load(empty_catalog, "y", [10])
    printed = empty_catalog.ok("replicates", "x", "y")
    assert "too few runs to tell" in printed
    assert "smallest possible p is 0.3333" in printed


def test_runs_are_judged_on_their_last_window_and_imports_on_every_row(five_runs):
    load(five_runs, "x", [15], window_size=10)
    assert five_runs.json("replicates", "x")["sets"][0]["values"] == {"x-0": 0.75}
    assert five_runs.api.replicates("x", metric="final_window_accuracy").sets[0].values == {
        "x-0": 0.5
    }
    last = five_runs.read("weak")["results"]["final_window_accuracy"]
    assert five_runs.json("replicates", "all")["sets"][0]["values"]["weak"] == last


def test_a_tag_that_mixes_setups_gets_a_warning(five_runs):
    assert len(five_runs.api.replicates("synthetic").sets[0].values) == 5
    assert (
        "not all one setup: they differ in review_policy, decision_model" in five_runs.warnings[0]
    )


def test_unknown_and_overlapping_sets_are_refused(five_runs):
    with pytest.raises(NotFoundError, match="did you mean synthetic"):
        five_runs.api.replicates("synthetik")
    with pytest.raises(RefusedError, match="both hold middling, strong, weak"):
        five_runs.api.replicates("synthetic", "all")
