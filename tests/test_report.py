import base64
import re
from xml.etree import ElementTree

import pytest

from cyclotron_catalog import RefusedError
from cyclotron_catalog.web.report import render_report

MARKUP = '</title><script>alert(1)</script><img src=x onerror="alert(2)"> {{ 7 * 7 }} $x^2$'


def report(workspace, *args):
    workspace.ok("report", *args, "--output", workspace.folder / "report.html")
    return (workspace.folder / "report.html").read_text("utf-8")


def charts(page):
    """The text of each embedded chart."""
    sources = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', page)
    return [
        " ".join(ElementTree.fromstring(base64.b64decode(source)).itertext()) for source in sources
    ]


def test_a_report_on_one_recording_has_its_story_plots_and_cost(five_runs):
    page = report(five_runs, "strong")
    for text in (
        "A notice.",
        "Confusion matrix, final",
        "Auto-approve",
        "Recorded tokens",
        "nobody reviewed them",
    ):
        assert text in page
    learning, reliability = charts(page)
    assert all(
        word in learning
        for word in ("Cycle", "Accuracy", "final", "raw", "baseline", "rubric changed")
    )
    assert "Confidence" in reliability


def test_a_report_on_several_agrees_with_compare_and_fetches_nothing(five_runs):
    page = report(five_runs, "strong", "weak")
    result = five_runs.api.compare("strong", "weak", disagreements=1)
    assert f"{result.pairs[0].final.difference * 100:+.1f} points" in page
    assert result.disagreements[0].title in page
    assert "Ranking" in page
    assert len(charts(page)) == 3
    assert len(page.encode()) < 2 * 10**6
    assert all(url.startswith("data:") for url in re.findall(r'(?:src|href)="([^"]*)"', page))


def test_a_report_obeys_the_guard_and_keeps_the_old_file_when_refused(five_runs):
    old = five_runs.write("report.html", "mine")
    assert "review_policy" in five_runs.refused("report", "strong", "half-weak", "--output", old)
    assert old.read_text() == "mine"
    assert "revealed stories only" in report(
        five_runs, "strong", "half-weak", "--vary", "review_policy"
    )
    assert "forced across benchmarks" in report(five_runs, "strong", "half-weak", "--force")


def test_a_report_cannot_overwrite_a_recording(five_runs):
    assert ".html" in five_runs.refused(
        "report", "strong", "--output", five_runs.path / "strong" / "recording.json"
    )


def test_a_report_holds_nothing_that_an_export_drops(five_runs):
    def make_private(recording):
        recording["source"] = {"run_dir": "/data/lab/secret-run", "replicate_of": "secret-set"}
        recording["notice"] = ["Made in /data/lab/secret-run with secret-deployment."]
        recording["setup"] |= {
            "decision_provider": "foundry",
            "decision_model": "secret-deployment",
        }
        recording["setup"]["parameters"]["rubric_gate"] = {"file": "/home/secret/" + "gate" * 30}

    five_runs.edit("strong", make_private)
    for ids in (["strong"], ["strong", "weak"], ["strong", "weak", "middling"]):
        page = render_report(five_runs.api, *ids)
        assert "secret" not in page + " ".join(charts(page))
        assert str(five_runs.folder) not in page
        assert "microsoft-decision-1" in page


def test_a_corpus_scores_every_story_but_shows_no_unrevealed_label(five_runs):
    corpus, ids = five_runs.folder / "runs" / "corpus-140.jsonl", ("half-strong", "half-weak")
    hidden = next(
        d for d in five_runs.api.compare(*ids, disagreements=50).disagreements if d.gold is None
    )
    page = render_report(five_runs.api, *ids, corpus=corpus)
    assert "140 stories scored" in page
    assert re.search(rf"{hidden.story_id}</td><td[^>]*>-</td>", page)


def test_markup_stays_text(five_runs):
    rows = "".join(
        f"{n},<b>yes</b>,{'<b>yes</b>' if n % 3 else '$no$'},0.8,<i>story</i>\n" for n in range(20)
    )
    five_runs.api.import_predictions(
        five_runs.write("a.csv", f"id,gold,label,confidence,title\n{rows}"), id="a", title=MARKUP
    )
    page = render_report(five_runs.api, "a")
    assert not re.search("<script|<b>|<i>|<img src=x", page)
    assert "&lt;script&gt;alert(1)" in page
    assert "{{ 7 * 7 }}" in page


def test_a_recording_without_probabilities_or_cost_still_gets_a_report(five_runs):
    for name, answer in [("a", "x"), ("b", "y")]:
        file = five_runs.write(f"{name}.csv", f"id,gold,label\n1,x,{answer}\n2,y,y\n3,,x\n")
        five_runs.api.import_predictions(file, id=name, title=name)
    assert "2 of 3 stories scored" in render_report(five_runs.api, "a")
    assert "2 stories scored" in render_report(five_runs.api, "a", "b")


@pytest.mark.parametrize("ids", [["half-weak"], ["half-weak", "half-strong"]])
def test_a_corpus_cannot_single_out_an_unrevealed_label(five_runs, ids):
    corpus = five_runs.folder / "runs" / "corpus-140.jsonl"
    with pytest.raises(RefusedError, match="whole windows"):
        render_report(five_runs.api, *ids, corpus=corpus, cycles=(30, 30))
    assert "70 stories scored" in render_report(
        five_runs.api, *ids, corpus=corpus, cycles=(71, 140)
    )


def test_labels_that_look_like_paths_stay_apart_and_an_unknown_origin_is_said(empty_catalog):
    file = empty_catalog.write(
        "a.csv", "id,gold,label\n1,/Arts/Music,/Arts/Music\n2,/News/Sport,/Arts/Music\n"
    )
    empty_catalog.api.import_predictions(file, id="a", title="A")
    page = render_report(empty_catalog.api, "a")
    assert "/Arts/Music precision" in page
    assert "/News/Sport recall" in page
    assert "Labels: Of unstated origin." in page
