"""`Catalog` does what the command line does, and its results show themselves."""

import re
import subprocess
import sys
from urllib.request import urlopen

import pytest

from cyclotron_catalog import InputError, RefusedError


def words(text):
    """The text without its line breaks, which a terminal and `print` place differently."""
    return str(text).split()


@pytest.mark.parametrize("asked", [["compare", "strong", "middling", "weak"], ["stats", "strong"]])
def test_an_analysis_prints_as_its_command_does(five_runs, asked):
    command, *ids = asked
    result = getattr(five_runs.api, command)(*ids)._replace(advice=[])
    plain = words(five_runs.run(*asked).stdout)
    detailed = words(five_runs.run(*asked, "--details").stdout)
    assert words(result) == plain[: len(words(result))]
    assert words(result.detailed()) == detailed[: len(words(result.detailed()))]
    assert len(result.detailed()) > len(str(result)) > len(repr(result))
    assert result.headline in repr(result)
    assert "| " in result._repr_markdown_()


@pytest.mark.parametrize("count", [0, 1, 20, 21, 140])
def test_showing_rows_uses_none_of_them_up(five_runs, count):
    query = "SELECT n FROM predictions WHERE recording_id = 'weak' AND n <= :last ORDER BY n"
    rows = five_runs.api.sql(query, {"last": count})
    reading = iter(rows)
    first = [str(n) for n in range(1, min(count, 20) + 1)]
    assert re.findall(r"^ *(\d+)$", str(rows), re.MULTILINE) == first
    assert re.findall(r"^\| *(\d+) *\|$", rows._repr_markdown_(), re.MULTILINE) == first
    assert ("first 20 rows" in str(rows)) == (count > 20)
    assert [row["n"] for row in reading] == list(range(1, count + 1))


def test_a_relation_prints_as_schema_does(five_runs):
    (tags,) = five_runs.api.schema("tags")
    assert f"{tags}\n" == five_runs.run("schema", "tags").stdout


def test_a_sweep_says_what_became_of_each_run(empty_catalog, short_run):
    inputs = {"corpus": short_run.corpus, "corpus_manifest": short_run.corpus_manifest}
    sweep = empty_catalog.api.add_runs(short_run.run_dir, window_size=10, **inputs)
    id = sweep.added[0]["id"]
    assert repr(sweep) == "<Sweep: added 1 of 1 runs: 0 already in the catalog, 0 failed>"
    assert str(sweep).splitlines()[1:] == [f"added {id}"]
    again = empty_catalog.api.add_runs(short_run.run_dir, window_size=10, **inputs)
    assert words(again)[-5:] == ["in", "the", "catalog", "as", id]


def test_a_long_sheet_and_a_trial_show_themselves_briefly(five_runs):
    trials = five_runs.api.trials
    trials.add_collection(five_runs.folder / "runs" / "corpus-140.jsonl", name="backlog")
    sheet = trials.decisions("backlog")
    assert repr(sheet).startswith("<StorySheet: 140 rows of id, ")
    assert str(sheet).startswith("The first 20 of 140 stories.")
    assert sheet.rows[19]["id"] in str(sheet)
    assert sheet.rows[20]["id"] not in str(sheet)
    assert str(trials.queue("backlog")) == "0 stories."

    run = trials.run_trial("backlog")
    assert repr(run) == f"<Run: trial {run.id} on backlog: succeeded>"
    assert words(run) == words(five_runs.run("ledger", "show", run.id).stdout)
    assert "| " in run._repr_markdown_()


def test_a_catalog_serves_its_panel(five_runs):
    script = "import sys, cyclotron_catalog; cyclotron_catalog.Catalog(sys.argv[1]).serve(0)"
    command = [sys.executable, "-u", "-c", script, five_runs.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())[0]
            with urlopen(address) as page:
                assert b"strong" in page.read()
        finally:
            server.terminate()


def test_pages_without_their_extra_say_what_to_install(five_runs, monkeypatch):
    monkeypatch.setitem(sys.modules, "flask", None)
    with pytest.raises(RefusedError, match=r"needs the extra \[web\]"):
        five_runs.api.report("strong", output=five_runs.folder / "strong.html")
    with pytest.raises(RefusedError, match=r"needs the extra \[web\]"):
        five_runs.api.serve(0)


@pytest.mark.parametrize("sets", [("a", None), (["a", "b"],)])
def test_sets_that_are_not_names_are_refused(five_runs, sets):
    with pytest.raises(InputError, match="one by one"):
        five_runs.api.replicates(*sets)
