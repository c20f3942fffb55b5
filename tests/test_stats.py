"""`stats`: the figures of one recording."""

import json

import pytest
from sklearn import metrics

from cyclotron_catalog import InputError
from cyclotron_catalog.domain.statistics import wilson


def imported(workspace, text):
    workspace.api.import_predictions(workspace.write("x.csv", text), id="x", title="X")


def json_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.mark.parametrize("id", ["weak", "half-weak"])
def test_json_holds_unrounded_scores_of_both_sides_on_every_story(five_runs, id):
    rows = json_lines(five_runs.path / id / "predictions.jsonl")[10:100]
    corpus = json_lines(five_runs.folder / "runs/corpus-140.jsonl")[10:100]
    gold = [story["simulated_label"] for story in corpus]
    result = five_runs.json("stats", id, "--cycles", "11:100")
    for side in ("final", "raw"):
        said = [row[f"{side}_label"] for row in rows]
        scores = result[side]
        assert (scores["n"], scores["accuracy"]) == (90, metrics.accuracy_score(gold, said))
        assert scores["macro_f1"] == pytest.approx(metrics.f1_score(gold, said, average="macro"))
        matrix = metrics.confusion_matrix(gold, said)
        assert [cell["stories"] for cell in scores["confusion"]] == [*matrix.flat]
        chances = [row[f"{side}_probs"]["reject"] for row in rows]
        brier = metrics.brier_score_loss(gold, chances, pos_label="reject", scale_by_half=False)
        assert scores["calibration"]["brier"] == pytest.approx(brier)
    gap = result["final"]["accuracy"] - result["raw"]["accuracy"]
    assert result["final_vs_raw"]["difference"] == pytest.approx(gap)
    assert (result["revealed_only"], result["has_unrevealed"]) == (False, id == "half-weak")


def test_the_output_opens_with_the_headline_and_keeps_the_detail_for_a_flag(five_runs):
    result = five_runs.api.stats("half-weak")
    printed = five_runs.ok("stats", "half-weak")
    assert printed.split("\n\n")[0].split() == result.headline.split()
    assert f"right on {result.final.accuracy:.1%} of 140 stories" in result.headline
    assert f"recall is {result.final.per_class['publish'].recall.value:.1%}" in result.headline
    detailed = five_runs.ok("stats", "half-weak", "--details")
    for table in ("Reliability, raw", "Auto-approve", "for each answer", "least confident, final"):
        assert table in detailed
        assert table not in printed


def test_changes_of_rubric_and_head_are_those_within_the_cycles(five_runs):
    first = five_runs.read("weak")["results"]["first_rubric_cycle"]
    whole = five_runs.api.stats("weak")
    later = five_runs.api.stats("weak", cycles=(first + 1, None))
    assert whole.rubric_changes == [first, *later.rubric_changes]
    refits = "SELECT n FROM events WHERE recording_id = 'weak' AND type = 'head'"
    promoted = [n for (n,) in five_runs.rows(f"{refits} AND outcome = 'promoted'")]
    assert whole.head_changes == promoted != []


def test_an_abstention_has_a_column_and_no_confidence(empty_catalog):
    imported(empty_catalog, "id,gold,label,confidence\n1,a,a,0.9\n2,b,,\n3,c,a,0.5\n")
    result = empty_catalog.api.stats("x")
    assert (result.raw, result.final_vs_raw, result.final.calibration.brier) == (None, None, None)
    printed = " ".join(empty_catalog.ok("stats", "x").split())
    assert "gold / answer a b c (abstained) a 1 0 0 0 b 0 0 0 1 c 1 0 0 0" in printed
    assert "answers with a confidence 2" in printed
    assert "rubric" not in printed


def test_rows_with_no_gold_label_are_left_out(empty_catalog):
    imported(empty_catalog, "id,gold,label\n1,,a\n2,a,a\n3,b,a\n")
    assert "50.0% of the 2 stories that have a gold label" in empty_catalog.api.stats("x").headline
    final = empty_catalog.api.stats("x", cycles="1:1").final
    assert (final.n, final.accuracy, final.macro_f1, final.calibration) == (0, None, None, None)
    assert "none can be scored" in empty_catalog.ok("stats", "x", "--cycles", "1:1")


def test_many_numbered_classes_are_in_order_and_fit_on_a_screen(empty_catalog):
    rows = "".join(f"s{n},{n},{n if n % 7 else 1}\n" for n in range(1, 101))
    imported(empty_catalog, f"id,gold,label\n{rows}")
    final = empty_catalog.api.stats("x").final
    assert list(final.per_class) == [cell.gold for cell in final.confusion]
    assert list(final.per_class) == [str(n) for n in range(1, 101)]
    lines = empty_catalog.ok("stats", "x").splitlines()
    assert len(lines) < 60
    assert max(map(len, lines)) <= 120


def test_a_target_names_the_lowest_threshold_that_is_shown_to_keep_it(empty_catalog):
    bands = {0.76: (22, 8), 0.81: (15, 5), 0.86: (26, 4), 0.91: (48, 2), 0.96: (69, 1)}
    answers = []
    for confidence, (right, wrong) in bands.items():
        answers += [f"no,no,{confidence}"] * right + [f"no,yes,{confidence}"] * wrong
    rows = "".join(f"s{n},{answer}\n" for n, answer in enumerate(answers))
    imported(empty_catalog, f"id,gold,label,confidence\n{rows}")
    result = empty_catalog.api.stats("x", target=0.9)
    calibration = result.final.calibration
    assert result.threshold == 0.85
    assert calibration.auto_approve[0].got == 0.9  # reached at 0.75, but not shown
    assert calibration.auto_approve[2].interval == wilson(143, 150)
    thresholds = {label: own.threshold for label, own in calibration.by_label.items()}
    assert thresholds == {"no": 0.75, "yes": None}
    assert "is 0.85" in result.headline
    assert "falls short where the answer is yes (0.0%)" in result.headline
    assert "lowest that keeps the target" in empty_catalog.ok("stats", "x", "--target", 0.9)
    too_high = empty_catalog.api.stats("x", target=0.99)
    assert too_high.threshold is None
    assert "cannot show" in too_high.headline


@pytest.mark.parametrize("target", [0, 1, 95, float("nan")])
def test_a_target_is_a_fraction(five_runs, target):
    with pytest.raises(InputError, match="is a fraction"):
        five_runs.api.stats("weak", target=target)


def test_a_recording_replaced_in_mid_read_is_described_as_it_was(five_runs, monkeypatch):
    before = five_runs.api.stats("weak")

    def replace_first(*_):
        five_runs.add("weak", five_runs.write_run("other", count=140, seed=9), replace=True)

    with monkeypatch.context() as patched:
        patched.setattr("cyclotron_catalog.analysis.stats.corpus_labels", replace_first)
        assert five_runs.api.stats("weak") == before
    assert five_runs.api.stats("weak") != before
