import re
from html import unescape

import pytest
import sweep
from hypothesis import given
from hypothesis import strategies as st
from released import copy_released

from cyclotron_catalog import InputError, RefusedError
from cyclotron_catalog.web import charts
from cyclotron_catalog.web.report import write_report
from cyclotron_catalog.web.short_names import short_names

MARKUP = '</title><script>alert(1)</script><img src=x onerror="alert(2)"> {{ 7 * 7 }} $x^2$'


def report(workspace, *names, **options):
    path = workspace.folder / "report.html"
    write_report(workspace.api, *names, output=path, **options)
    return path.read_text("utf-8")


def words(page):
    """What a reader sees of a page."""
    body = page.partition("<body>")[2] or page
    joined = re.sub("</?span[^>]*>", "", body)
    return " ".join(unescape(re.sub("<[^>]*>", " ", joined)).split())


def add_predictions(workspace, id, rows, **options):
    file = workspace.write(f"{id}.csv", rows)
    workspace.api.import_predictions(file, id=id, **{"title": id} | options)


def test_a_report_on_one_recording_has_its_conclusion_plots_and_cost(five_runs):
    text = words(report(five_runs, "strong"))
    assert text.startswith(f"The run strong A summary. {five_runs.api.stats('strong').headline}")
    for part in (
        "A notice.",
        "Accuracy in each window",
        "rubric changed",
        "Confusion matrix, final",
    ):
        assert part in text
    for part in (
        "Reliability, final",
        "Auto-approve",
        "cost of the whole run",
        "nobody reviewed them",
    ):
        assert part in text


def test_a_report_on_several_agrees_with_compare_and_fetches_nothing(five_runs):
    page = report(five_runs, "weak", "strong", "middling", disagreements=5)
    result = five_runs.api.compare("weak", "strong", "middling", disagreements=1000)
    assert words(page).startswith(f"3 recordings compared {result.headline}")
    assert f"The first 5 of {len(result.disagreements)} stories" in page
    assert result.disagreements[0].title in page
    assert re.findall(r'(?:src|href)="([^"]*)"', page) == ["data:,"]
    assert "<script" not in page


def test_the_command_takes_the_flags_of_compare_and_of_replicates(five_runs):
    path = five_runs.folder / "report.html"
    five_runs.ok("report", "strong", "weak", "--metric", "f1", "--cycles", "71:", "-o", path)
    compared = five_runs.api.compare("strong", "weak", metric="f1", cycles="71:")
    assert compared.headline in words(path.read_text("utf-8"))

    arms = five_runs.api.replicates("all", by=["decision_model"], columns=["recall"])
    five_runs.ok("report", "all", "--by", "decision_model", "--columns", "recall", "-o", path)
    assert arms.headline in words(path.read_text("utf-8"))
    assert "does not take --metric" in five_runs.refused(
        "report", "weak", "--metric", "f1", "-o", path
    ).replace("`", "")


def test_a_report_obeys_the_guard_and_keeps_the_old_file_when_refused(five_runs):
    old = five_runs.write("report.html", "mine")
    assert "review_policy" in five_runs.refused("report", "strong", "half-weak", "--output", old)
    assert old.read_text() == "mine"
    varied = report(five_runs, "strong", "half-weak", vary=["review_policy"])
    assert "What varies: review_policy (all against reject_half)" in varied
    assert "forced across benchmarks" in report(five_runs, "strong", "half-weak", force=True)


def test_a_report_cannot_overwrite_a_recording(five_runs):
    target = five_runs.path / "strong" / "recording.json"
    assert ".html" in five_runs.refused("report", "strong", "--output", target)


def test_a_file_must_be_imported_first(five_runs):
    file = five_runs.write("a.csv", "id,gold,label\n1,x,x\n")
    with pytest.raises(InputError, match="`import` the file"):
        report(five_runs, "strong", str(file))


def test_each_word_is_explained_once_where_it_first_appears(five_runs):
    page = report(five_runs, "strong", "weak")
    explained = re.findall("<dt>([^<]*):</dt>", page)
    assert {"Story", "95% interval", "Window", "Gold", "Raw"} <= set(explained)
    assert "Arm" not in explained
    assert len(explained) == len(set(explained))
    assert page.index("<dt>Story") < page.index("<h2>Ranking") < page.index("<dt>Window")


def test_a_report_holds_nothing_that_an_export_drops(five_runs):
    def make_private(recording):
        recording["source"] |= {"run_dir": "/data/lab/secret-run", "replicate_of": "secret-set"}
        recording["source"]["settings"]["placement"] = "secret-value"
        recording["notice"] = ["Made with secret-deployment."]
        recording["setup"]["decision_provider"] = "foundry"
        recording["setup"]["decision_model"] = "secret-deployment"
        recording["setup"]["parameters"]["rubric_gate"] = {"file": "/home/secret/" + "gate" * 30}

    five_runs.edit("strong", make_private)
    pages = [
        report(five_runs, "strong"),
        report(five_runs, "strong", "weak"),
        report(five_runs, "strong", "weak", "middling"),
        report(five_runs, tags=["all"]),
        report(five_runs, tags=["all"], by=["placement"], force=True),
    ]
    for page in pages:
        assert "secret" not in page
        assert str(five_runs.folder) not in page
        assert "placement" in page
    assert "microsoft-decision-1" in pages[0]


def test_a_report_lists_no_rubric_or_field(five_runs):
    rubrics = [text for (text,) in five_runs.rows("SELECT text FROM rubrics WHERE text != ''")]
    assert rubrics
    for page in (report(five_runs, "strong"), report(five_runs, "strong", "weak")):
        assert not any(text in unescape(page) for text in rubrics)
    with pytest.raises(RefusedError, match="fields are private"):
        report(five_runs, "strong", slice="gold")


def test_prose_with_a_path_stops_a_report(five_runs):
    five_runs.edit("weak", lambda recording: recording.update(notice=["In /data/lab/a b.txt"]))
    for names, options in [(["weak"], {}), (["weak", "strong"], {}), ([], {"tags": ["all"]})]:
        with pytest.raises(RefusedError, match=r"weak/recording.json has a local path in notice"):
            report(five_runs, *names, **options)


def test_story_ids_lose_their_common_folder(empty_catalog):
    for id, answer in [("a", "cat"), ("b", "dog")]:
        rows = f"id,gold,label\n/home/me/secret/1.jpg,cat,{answer}\n/home/me/secret/2.jpg,dog,dog\n"
        add_predictions(empty_catalog, id, rows)
    page = report(empty_catalog, "a", "b")
    assert "secret" not in page
    assert ">1.jpg<" in page


def test_every_story_is_scored_but_no_unrevealed_label_is_listed(five_runs):
    ids = ("half-strong", "half-weak")
    stories = five_runs.api.compare(*ids, disagreements=50).disagreements
    assert {story.revealed for story in stories} == {True, False}
    text = words(report(five_runs, *ids))
    assert "on 140 stories" in text
    for story in stories:
        assert f"{story.story_id} {story.title} {story.gold if story.revealed else '-'} " in text


@pytest.mark.parametrize(
    ("names", "options"),
    [
        (["half-weak"], {}),
        (["half-weak", "half-strong"], {}),
        (["strong", "half-weak"], {"force": True}),
        ([], {"tags": ["reject_half"]}),
    ],
)
def test_a_range_cannot_single_out_an_unrevealed_label(five_runs, names, options):
    for cycles in [(30, 30), "1:71", "2:"]:
        with pytest.raises(RefusedError, match="whole windows"):
            report(five_runs, *names, cycles=cycles, **options)
    assert "cycles 71 to 140" in report(five_runs, *names, cycles="71:", **options)


def test_what_is_left_out_is_said(five_runs):
    answers = five_runs.rows(
        "SELECT story_id, gold, final_label FROM outcomes WHERE recording_id = 'weak'"
    )
    add_predictions(five_runs, "free", "\n".join(["id,gold,label", *map(",".join, answers)]))
    mixed = report(five_runs, "strong", "free", force=True)
    assert "Left out, for lack of a cost: free." in mixed
    assert "Imported predictions do not learn, and have no curve." in mixed
    ranged = report(five_runs, "strong", cycles="5:60")
    assert "Only cycles 5 to 60 are scored." in ranged
    assert "cycles 5 to 60 hold no whole window" in ranged


def test_markup_stays_text(five_runs):
    rows = "id,gold,label,confidence,title\n"
    for n in range(20):
        rows += f"{n},<b>yes<b>,{'<b>yes<b>' if n % 3 else '$no$'},0.8,<i>story<i>\n"
    add_predictions(five_runs, "a", rows, title=MARKUP)
    page = report(five_runs, "a")
    assert not re.search("<script|<b>yes|<i>|<img src=x", page)
    assert "&lt;script&gt;alert(1)" in page
    assert "{{ 7 * 7 }}" in page


def test_backticks_in_a_label_or_a_setting_stay_text(empty_catalog):
    rows = "id,gold,label\n1,`force=True`,b\n2,b,b\n3,c,c\n"
    for id, model in [("first", "`by=x`"), ("second", "plain")]:
        add_predictions(empty_catalog, id, rows, model=model, label_provenance="From `since=1`")
    one = words(report(empty_catalog, "first"))
    assert empty_catalog.api.stats("first").headline in one
    assert "label `force=True`" in one
    both = words(report(empty_catalog, "first", "second"))
    assert "(`by=x` against plain)" in both
    assert "Labels: From `since=1`" in both


def test_a_recording_without_probabilities_or_cost_still_gets_a_report(empty_catalog):
    for id, answer in [("a", "x"), ("b", "y")]:
        add_predictions(empty_catalog, id, f"id,gold,label\n1,x,{answer}\n2,y,y\n3,,x\n")
    assert "the 2 stories that have a gold label" in report(empty_catalog, "a")
    assert "on 2 stories" in report(empty_catalog, "a", "b")
    assert "Of unstated origin." in report(empty_catalog, "a", "b")


def test_a_report_of_a_thousand_labels_stays_small(empty_catalog):
    add_predictions(empty_catalog, "many", sweep.predictions(1000, 20_000, 0.5))
    page = report(empty_catalog, "many")
    assert len(page.encode()) < 10**6
    assert "Of 1,000 labels, these are the 60" in page


def test_the_first_releases_recordings_get_reports(empty_catalog):
    released = copy_released(empty_catalog)
    for names in (["full"], ["half"], ["imported"]):
        assert released.api.stats(*names).headline in words(report(released, *names))
    text = words(report(released, "half", "half-weak"))
    assert released.api.compare("half", "half-weak").headline in text
    assert "Gap in accuracy" not in text


def test_a_short_name_keeps_its_brackets_whole():
    names = [f"naive-bayes-{model} (setup of {model}-seed-1)" for model in ("words", "chars")]
    assert short_names(names).labels[names[0]] == "words (setup of words-seed-1)"


def test_long_names_drop_only_what_they_share():
    siblings = short_names(sweep.RUNS[:4])
    assert list(siblings.labels.values()) == ["seed-1", "seed-2", "seed-3", "seed-4"]
    assert siblings.pattern == "topics-roberta-lr00-\u2026-finetuned"
    assert short_names(["large", "large-again"]).labels["large-again"] == "large-again"


@given(st.sets(st.lists(st.sampled_from(["a", "1", "-", "roberta-large"])).map("".join)))
def test_short_names_stay_distinct_and_fill_their_pattern(names):
    labels, pattern = short_names(sorted(names))
    assert len(set(labels.values())) == len(names)
    for name, label in labels.items():
        assert (pattern or "\u2026").replace("\u2026", label) == name


@given(st.lists(st.floats(-1, 1) | st.floats(0, 10**6), min_size=1))
def test_an_axis_holds_every_value_in_a_few_steps(values):
    axis = charts.axis("", values, str)
    assert 2 <= len(axis.ticks) <= 8
    assert all(0 <= axis.place(value) <= 100 for value in values)
