"""`replicates`: the table of arms, with the run as the unit."""

import csv
import json
import shlex
import statistics

import pytest
from released import copy_released

from cyclotron_catalog import InputError, NotFoundError, RefusedError

WORKED = {"a": ["11111100", "11111000", "11111110"], "b": ["10100011", "00100011", "10110001"]}


def import_rows(workspace, id, rows, **options):
    lines = [f"s{number},{gold},{answer}\n" for number, (gold, answer) in enumerate(rows)]
    file = workspace.write(f"{id}.csv", "".join(["id,gold,label\n", *lines]))
    workspace.api.import_predictions(file, id=id, **options)


def import_set(workspace, name, runs, **options):
    """Import each run, given as a 1 for a right answer and a 0 for a wrong one."""
    for number, marks in enumerate(runs):
        rows = [("xy"[n % 2], "xy"[(n + (mark == "0")) % 2]) for n, mark in enumerate(marks)]
        import_rows(workspace, f"{name}{number}", rows, replicate_of=name, **options)


def right_on_first(*counts):
    return ["1" * count + "0" * (100 - count) for count in counts]


def add_runs(workspace, name, seeds, *, model=None, settings=(), flags=(), **options):
    protocol = {"decision_model": model or name, **dict(settings)}
    for seed in seeds:
        id = f"{name}-{seed}"
        run = workspace.write_run(id, **{"count": 140} | options, seed=seed, protocol=protocol)
        workspace.add(id, run, **{"tags": [name]} | dict(flags))


def suggested(printed):
    """The words of the `replicates` command with which an output ends."""
    return shlex.split(printed[printed.rindex("replicates ") :].strip("`.\n"))


def test_one_set_is_summed_up(empty_catalog):
    import_set(empty_catalog, "x", right_on_first(50, 55, 90))
    result = empty_catalog.json("replicates", "x")
    (arm,) = result["sets"]
    assert arm["values"] == {"x0": 0.5, "x1": 0.55, "x2": 0.9}
    assert (arm["mean"], arm["sd"]) == pytest.approx((0.65, statistics.stdev([0.5, 0.55, 0.9])))
    assert (arm["median"], arm["range"]) == (0.55, [0.5, 0.9])
    assert (arm["above_baseline"]["k"], arm["above_baseline"]["n"]) == (2, 3)
    assert (result["contrast"], result["winner"]) == (None, None)
    assert result["headline"].startswith("x averages 65.0% in accuracy over 3 runs")


def test_two_sets_give_the_worked_interval_in_either_order(empty_catalog):
    for name, runs in WORKED.items():
        import_set(empty_catalog, name, runs)
    forth = empty_catalog.api.replicates("a", "b")
    back = empty_catalog.api.replicates("b", "a")
    found = [forth.contrast.difference, *forth.contrast.interval]
    assert found == pytest.approx([0.2917, -0.2625, 0.8459], abs=1e-4)
    assert back.contrast.difference == -forth.contrast.difference
    assert back.headline == forth.headline
    assert forth.headline.startswith("No clear difference in accuracy: a 75.0%, b 45.8%")
    assert "runs of each on at least" in forth.headline
    assert forth.winner is None


def test_the_conclusion_leads_and_each_arm_has_one_row(empty_catalog):
    import_set(empty_catalog, "weak", right_on_first(58, 60, 62))
    import_set(empty_catalog, "strong", right_on_first(88, 90, 92))
    import_set(empty_catalog, "middling", right_on_first(68, 70, 72))
    lines = empty_catalog.ok("replicates").splitlines()
    assert lines[0].startswith("strong is better than each of the other 2")
    assert "+20.0 points" in " ".join(lines[:3])
    rows = [line.split() for line in lines if line.endswith(("winner", "worse"))]
    assert [row[:3] for row in rows] == [
        ["strong", "3", "90.0%"],
        ["middling", "3", "70.0%"],
        ["weak", "3", "60.0%"],
    ]


def test_holm_counts_every_pair_for_a_leader_and_only_its_own_for_a_baseline(empty_catalog):
    for name, right in [("top", 80), ("next", 74), ("last", 73)]:
        import_set(empty_catalog, name, right_on_first(right - 1, right, right + 1))

    def factor(**options):
        result = empty_catalog.api.replicates("top", "next", "last", **options)
        return max(arm.contrast.p_holm / arm.contrast.p for arm in result.sets[1:])

    assert (factor(), factor(baseline="top")) == pytest.approx((3, 2))


def test_an_arm_that_beats_only_the_baseline_is_no_winner(empty_catalog):
    for name, right in [("old", 50), ("one", 90), ("two", 89)]:
        import_set(empty_catalog, name, right_on_first(right - 1, right, right + 1))
    result = empty_catalog.api.replicates("one", "two", baseline="old")
    assert result.headline.startswith("one and two are better than the baseline old (50.0%)")
    assert result.winner is None


def test_a_tie_is_no_lead(empty_catalog):
    for name, right in [("a", (80, 82)), ("b", (79, 83)), ("c", (50, 52))]:
        import_set(empty_catalog, name, right_on_first(*right))
    assert "a shares the lead with 81.0%" in empty_catalog.api.replicates().headline
    import_set(empty_catalog, "d", right_on_first(80))
    assert "a0 shares the lead with 80.0%" in empty_catalog.api.compare("a0", "c0", "d0").headline


def test_an_arm_of_several_settings_goes_by_their_values(empty_catalog):
    add_runs(empty_catalog, "a", [1], settings={"temperature": 0})
    add_runs(empty_catalog, "b", [2], settings={"temperature": 1})
    result = empty_catalog.api.replicates(by=["decision_model", "temperature"])
    assert {arm.name for arm in result.sets} == {"a / temperature 0", "b / temperature 1"}


def test_a_lone_run_is_too_few(empty_catalog):
    import_set(empty_catalog, "x", right_on_first(95, 96))
    import_set(empty_catalog, "y", right_on_first(50))
    result = empty_catalog.api.replicates("x", "y")
    assert (result.winner, result.contrast.p, result.contrast.too_few_runs) == (None, None, True)
    assert result.headline.startswith("Too few runs to tell")


@pytest.fixture
def rare_label(empty_catalog):
    """The set `lazy` is the more accurate, and only `finder` ever finds the rare label."""
    for number in range(3):
        finder = [("yes", "yes")] * 48 + [("yes", "no")] * 12
        finder += [("no", "yes")] * (90 + number) + [("no", "no")] * (1050 - number)
        lazy = [("yes", "no")] * 60 + [("no", "yes")] * number + [("no", "no")] * (1140 - number)
        import_rows(empty_catalog, f"finder{number}", finder, replicate_of="finder")
        import_rows(empty_catalog, f"lazy{number}", lazy, replicate_of="lazy")
    return empty_catalog


def test_always_rejecting_does_not_win_on_a_rare_label(rare_label):
    result = rare_label.api.replicates("finder", "lazy")
    assert result.contrast.p < 0.001
    assert result.winner is None
    assert "balanced accuracy" in result.headline
    assert rare_label.api.replicates("finder", "lazy", metric="accuracy").winner == "lazy"
    recall = rare_label.api.replicates("finder", "lazy", metric="recall", positive_label="yes")
    assert (recall.winner, recall.contrast.stories) == ("finder", 60)
    assert recall.contrast.difference == pytest.approx(0.8)


def test_always_rejecting_neither_passes_a_gate_nor_beats_a_baseline(rare_label):
    gated = rare_label.api.replicates("lazy", baseline="finder", margin=2)
    assert gated.gate == "inconclusive"
    assert gated.headline.startswith("Inconclusive: accuracy hides that lazy does worse")
    asked = rare_label.api.replicates("lazy", baseline="finder", margin=2, metric="accuracy")
    assert asked.gate == "pass"
    for number in range(3):
        rows = [("yes", "yes")] * 60 + [("no", "yes")] * number + [("no", "no")] * (1140 - number)
        import_rows(rare_label, f"best{number}", rows, replicate_of="best")
    result = rare_label.api.replicates("best", "lazy", baseline="finder")
    assert result.headline.startswith("best is better than the baseline finder")
    assert "metrics disagree" in str(result)


def test_the_command_that_compare_suggests_keeps_the_objection(rare_label):
    command = suggested(rare_label.ok("compare", "finder0", "lazy0"))
    assert rare_label.json(*command)["winner"] is None


def test_a_positive_label_matches_in_any_case_and_must_occur(rare_label):
    result = rare_label.api.replicates("finder", metric="Recall", positive_label="YES")
    assert (result.positive_label, result.sets[0].mean) == ("yes", pytest.approx(0.8))
    with pytest.raises(InputError, match="the labels are no and yes"):
        rare_label.api.replicates("finder", columns="recall", positive_label="maybe")


def test_the_winner_of_two_goes_by_the_stories_that_they_share(empty_catalog):
    import_set(empty_catalog, "short", right_on_first(79, 80, 81))
    import_set(empty_catalog, "long", [run + "1" * 900 for run in right_on_first(49, 50, 51)])
    result = empty_catalog.api.replicates("long", "short", vary=["corpus_sha256", "cycles"])
    assert result.ranked[0].name == "long"
    assert result.winner == "short"


def test_csv_has_a_row_for_each_arm(empty_catalog):
    for name, runs in WORKED.items():
        import_set(empty_catalog, name, runs, cost=2)
    printed = empty_catalog.ok("replicates", "--columns", "dollars", "--format", "csv")
    a, b = csv.DictReader(printed.splitlines())
    assert [a[name] for name in ("arm", "runs", "mean", "difference")] == ["a", "3", "0.75", ""]
    figures = [float(b[name]) for name in ("difference", "difference_low", "dollars")]
    assert figures == pytest.approx([-0.2917, -0.8459, 2], abs=1e-4)


def test_twelve_arms_with_long_names_fit_a_terminal_and_stay_whole_in_markdown(empty_catalog):
    names = [f"llama-70b-instruct-with-five-worked-examples-and-a-rubric-{n}x" for n in range(12)]
    for number, name in enumerate(names):
        import_set(empty_catalog, name, right_on_first(50 + 4 * number, 53 + 4 * number))
    lines = empty_catalog.ok("replicates").splitlines()
    assert len(lines) <= 45
    assert max(map(len, lines)) <= 120
    assert len({line.split()[0] for line in lines if "..." in line}) == 12
    markdown = empty_catalog.ok("replicates", "--format", "md")
    assert all(f"| {name} |" in markdown for name in names)


@pytest.mark.parametrize(
    ("margin", "gate", "status"), [(20, "pass", 0), (1, "fail", 3), (10, "inconclusive", 4)]
)
def test_the_gate_of_sets(empty_catalog, margin, gate, status):
    import_set(empty_catalog, "new", right_on_first(79, 80, 81))
    import_set(empty_catalog, "old", right_on_first(89, 90, 91))
    flags = ["--baseline", "old", "--margin", margin, "--format", "json"]
    done = empty_catalog.run("replicates", "new", *flags)
    result = json.loads(done.stdout)
    assert (done.returncode, result["gate"]) == (status, gate)
    assert result["headline"].startswith(gate.capitalize())


def test_runs_of_one_setup_are_replicates_without_a_name(empty_catalog):
    add_runs(empty_catalog, "strong", [1, 2, 3], skill=2.5)
    add_runs(empty_catalog, "weak", [4, 5, 6], skill=0.3)
    add_runs(empty_catalog, "other", [7], count=70)
    result = empty_catalog.api.replicates(setup_of=["weak-5", "strong-1"])
    assert [(arm.name, len(arm.values)) for arm in result.sets] == [("strong", 3), ("weak", 3)]
    assert (result.metric, result.winner) == ("final_window_accuracy", "strong")
    stated = empty_catalog.read("weak-4")["results"]["final_window_accuracy"]
    assert result.sets[1].values["weak-4"] == pytest.approx(stated, abs=5e-4)


def test_the_command_that_compare_ends_with_tests_the_setups(empty_catalog):
    add_runs(empty_catalog, "plain", [1, 2], model="m")
    add_runs(empty_catalog, "gated", [3, 4], model="m", settings={"rubric_gate": {"gain": 1}})
    printed = empty_catalog.ok("compare", "plain-1", "gated-3", "--vary", "rubric_gate")
    assert "--metric" not in suggested(printed)
    result = empty_catalog.json(*suggested(printed))
    assert [len(arm["values"]) for arm in result["sets"]] == [2, 2]
    assert (result["metric"], result["cycles"]) == ("accuracy", [1, 140])
    printed = empty_catalog.ok("compare", "plain-1", "gated-3", "--metric", "f1")
    assert "sets have no test of F1" in printed
    assert empty_catalog.json(*suggested(printed))["columns"] == ["f1"]


def test_a_gate_of_one_setup_is_sent_to_the_engines_commits(empty_catalog):
    add_runs(empty_catalog, "old", [1, 2], model="m", flags={"engine_commit": "aaa"})
    add_runs(empty_catalog, "new", [3, 4], model="m", flags={"engine_commit": "bbb"})
    gate = ["--baseline", "old-1", "--margin", "90"]
    result = empty_catalog.json(*suggested(empty_catalog.refused("compare", "new-3", *gate)))
    assert (result["reference"], result["gate"]) == ("aaa", "pass")
    assert "These two have one setup" in empty_catalog.refused("compare", "old-2", *gate)


def test_a_suggested_command_names_the_catalog_that_was_named(five_runs):
    named = ["--catalog", str(five_runs.path)]
    assert suggested(five_runs.ok("compare", "strong", "weak"))[-2:] == named
    gate = ["--baseline", "weak", "--margin", "2"]
    assert suggested(five_runs.refused("compare", "strong", *gate))[-2:] == named


def test_a_baseline_brings_the_runs_of_its_setup(empty_catalog):
    add_runs(empty_catalog, "old", [1, 2])
    add_runs(empty_catalog, "new", [3, 4])
    result = empty_catalog.api.replicates(setup_of="new-3", baseline="old-1")
    assert (result.baseline, [len(arm.values) for arm in result.sets]) == ("old", [2, 2])


def test_a_confound_is_a_difference_between_arms(empty_catalog):
    for name, seeds in [("a", [1, 2]), ("b", [3, 4])]:
        for seed in seeds:
            flags = {"engine_commit": name * 3}
            add_runs(empty_catalog, name, [seed], settings={"temperature": seed % 2}, flags=flags)
    replicates = empty_catalog.api.replicates
    assert replicates("a", "b", vary="temperature").confounds == []
    assert replicates("a", force=True).confounds == []
    assert "decision_model" in replicates(by="engine_commit", vary="temperature").confounds


def test_the_columns_follow_the_chosen_cycles(empty_catalog):
    add_runs(empty_catalog, "half", [1, 2], modes=["reject_half"], count=210)
    columns = "windows,recall,labels,slipped,whole-system,dollars,minutes,ece"
    result = empty_catalog.api.replicates("half", cycles="71:210", columns=columns)
    [expected] = empty_catalog.rows(
        "SELECT avg(final_right), sum(revealed) / 2.0,"
        " sum(NOT revealed AND NOT final_right) / 2.0,"
        " avg(final_right) FILTER (WHERE gold = 'publish'),"
        " sum(decision_usd + optimizer_usd) / 2, sum(seconds) / 120"
        " FROM outcomes WHERE n > 70"
    )
    (arm,) = result.sets
    names = ["labels", "slipped", "recall", "dollars", "minutes"]
    assert [arm.mean, *map(arm.columns.get, names)] == pytest.approx(expected, abs=1e-5)
    assert arm.columns["whole_system"] == pytest.approx(1 - arm.columns["slipped"] / 140)
    assert [point.first_cycle for point in arm.curve] == [71, 141]
    table = empty_catalog.ok("replicates", "half", "--columns", columns, "--format", "md")
    assert "| 1-70 | 71-140 | 141-210 | recall |" in table


def test_arms_are_made_by_a_setting_that_is_kept_privately(empty_catalog):
    add_runs(empty_catalog, "cold", [1, 2], model="m", settings={"prompt_file": "/secret/a"})
    add_runs(empty_catalog, "plain", [3, 4], model="m")
    result = empty_catalog.api.replicates(by="Prompt-File")
    assert {arm.name for arm in result.sets} == {"/secret/a", "none"}
    assert (result.confounds, result.differences) == ([], ["prompt_file"])
    assert "secret" not in str(tuple(empty_catalog.api.replicates(by="prompt_file", public=True)))


def test_the_engines_commit_is_no_setting_but_can_make_arms(empty_catalog):
    add_runs(empty_catalog, "old", [1, 2], model="m", flags={"engine_commit": "aaa"})
    add_runs(empty_catalog, "new", [3, 4], model="m", flags={"engine_commit": "bbb"})
    together = empty_catalog.api.replicates()
    assert (len(together.sets), together.differences) == (1, ["engine_commit"])
    apart = empty_catalog.api.replicates(by="engine_commit")
    assert {arm.name for arm in apart.sets} == {"aaa", "bbb"}


def test_a_set_that_mixes_setups_is_refused_unless_that_is_varied(five_runs):
    assert "all mixes decision_model (`--vary decision_model`)" in five_runs.refused(
        "replicates", "all"
    )
    assert len(five_runs.api.replicates("all", vary="decision_model").sets[0].values) == 3


def test_sets_of_different_benchmarks_are_refused_unless_that_is_varied(empty_catalog):
    add_runs(empty_catalog, "all", [1, 2], model="m")
    add_runs(empty_catalog, "half", [3, 4], model="m", modes=["reject_half"])
    assert "--vary review_policy" in empty_catalog.refused("replicates", "all", "half")
    varied = empty_catalog.api.replicates("all", "half", vary=["review_policy"])
    assert (varied.contrast.differences, varied.confounds) == (["review_policy"], [])


def test_an_older_recording_joins_the_one_setup_that_it_could_belong_to(empty_catalog):
    add_runs(empty_catalog, "m", [1, 2, 3], settings={"temperature": 0.7})
    empty_catalog.edit("m-3", lambda recording: recording["source"].pop("settings"))
    assert len(empty_catalog.api.replicates("m").sets[0].values) == 3
    assert [len(arm.values) for arm in empty_catalog.api.replicates().sets] == [3]
    add_runs(empty_catalog, "other", [4, 5], model="m", settings={"temperature": 0})
    assert sorted(len(arm.values) for arm in empty_catalog.api.replicates().sets) == [1, 2, 2]


def test_recordings_of_one_run_count_once(empty_catalog, short_run):
    for id in "abcd":
        empty_catalog.add(id, short_run, window_size=10, replicate_of="set")
    assert list(empty_catalog.api.replicates("set").sets[0].values) == ["a"]
    assert "d records the same run as a, so the run counts once" in empty_catalog.warnings


def test_imports_are_one_setup_only_when_a_set_names_them(empty_catalog):
    for id, answer in [("a", "x"), ("b", "y")]:
        import_rows(empty_catalog, id, [("x", answer), ("y", "y")])
    assert [list(arm.values) for arm in empty_catalog.api.replicates().sets] == [["a"], ["b"]]


def test_a_run_without_its_labels_is_summed_up_from_its_windows(empty_catalog):
    released = copy_released(empty_catalog)
    result = released.api.replicates(setup_of="half", columns="slipped,ece")
    stated = released.read("half")["results"]["final_window_accuracy"]
    assert result.sets[0].values["half"] == pytest.approx(stated, abs=5e-4)
    assert result.sets[0].columns["ece"] is None
    with pytest.raises(RefusedError, match="upgrade half corpus=FILE"):
        released.api.replicates(setup_of="half", cycles="15:27")


@pytest.mark.parametrize(
    ("sets", "options", "error", "words"),
    [
        (["synthetik"], {}, NotFoundError, "did you mean synthetic"),
        (["weak"], {}, NotFoundError, "setup_of=weak"),
        (["synthetic", "all"], {}, RefusedError, "both hold middling, strong, weak"),
        ([], {"tags": ["none"]}, NotFoundError, "no recording matches"),
        ([], {"by": "decision_modle"}, InputError, "did you mean decision_model"),
        (["all"], {"columns": "dolars"}, InputError, "did you mean dollars"),
        (["all"], {"metric": "F1"}, InputError, "columns=f1"),
        (["all"], {"margin": 2}, InputError, "needs `baseline=`"),
        ([], {"tags": "all", "baseline": "nobody"}, NotFoundError, "no arm is called"),
    ],
)
def test_a_slip_is_named(five_runs, sets, options, error, words):
    with pytest.raises(error, match=words):
        five_runs.api.replicates(*sets, **options)
