"""What reaches the site, and what an export may delete there."""

import json
import shutil

import pytest
from support import Workspace, edit_json, files_under
from tampering import edit_corpus, edit_events, stamps

from cyclotron_catalog import CatalogError, InputError, RefusedError

MARKER = ".cyclotron-recordings"


@pytest.fixture
def site(two_drafts):
    """An export of `a`."""
    two_drafts.api.publish("a")
    two_drafts.api.export_published(two_drafts.folder / "site")
    return two_drafts.folder / "site"


def refusal(workspace, site, watched=None):
    before = files_under(watched or site)
    with pytest.raises(CatalogError) as refused:
        workspace.api.export_published(site)
    assert files_under(watched or site) == before
    return str(refused.value)


def test_the_site_gets_the_published_recordings_without_their_source(two_drafts, site):
    exported = files_under(site)
    assert set(exported) == {
        MARKER,
        "index.json",
        "a/recording.json",
        "a/fixture.json",
        "a/predictions.jsonl",
    }
    assert json.loads(exported["a/recording.json"]) == {
        k: v for k, v in two_drafts.read("a").items() if k != "source"
    }
    assert all(
        exported[name] == two_drafts.files()[name]
        for name in ("a/fixture.json", "a/predictions.jsonl")
    )
    entry = {
        "id": "a",
        "title": "The run a",
        "summary": "A summary.",
        "tags": [],
        "featured": False,
    }
    assert json.loads(exported["index.json"]) == {
        "schema": "cyclotron-recordings-index/v1",
        "recordings": [entry],
    }


def test_the_index_has_the_featured_first_then_the_newest_then_by_id(two_drafts, short_run, site):
    for id, created in zip(
        "abcd", ["2026-01-02", "2026-01-02", "2026-01-03", "2026-01-01"], strict=True
    ):
        two_drafts.add(id, short_run, window_size=10, replace=True)
        two_drafts.edit(id, lambda recording, created=created: recording.update(created=created))
        two_drafts.api.publish(id, featured=id == "d")
    two_drafts.api.export_published(site)
    assert [
        entry["id"] for entry in json.loads((site / "index.json").read_bytes())["recordings"]
    ] == list("dcab")


def test_only_the_files_that_differ_are_written(two_drafts, site):
    before = stamps(site)
    assert two_drafts.api.export_published(site).changes == []
    two_drafts.api.edit("a", add_notices=["Another."])
    two_drafts.api.export_published(site)
    assert [path for path, stamp in stamps(site).items() if stamp != before[path]] == [
        site / "a/recording.json"
    ]


def test_a_dry_run_shows_the_changes_of_the_real_one_and_makes_none(two_drafts, site):
    two_drafts.api.retire("a")
    two_drafts.api.publish("b")
    before = files_under(site)
    planned = two_drafts.json("export-published", "--to", site, "--dry-run")
    assert files_under(site) == before
    assert planned == [change._asdict() for change in two_drafts.api.export_published(site).changes]
    assert [change["action"] for change in planned] == ["create"] * 3 + ["update"] + ["delete"] * 3
    assert not (site / "a").exists()


def test_pruning_deletes_only_what_an_export_wrote(two_drafts, site):
    mine = {
        "a/logo.svg": b"mine",
        "other/recording.json": b'{"format": "audio"}',
        "notes.txt": b"mine",
    }
    (site / "other").mkdir()
    for name, content in mine.items():
        (site / name).write_bytes(content)
    two_drafts.api.unpublish("a")
    two_drafts.api.export_published(site)
    assert files_under(site).keys() - {MARKER, "index.json"} == mine.keys()


def test_an_unmarked_folder_is_not_pruned(two_drafts, site):
    (site / MARKER).unlink()
    two_drafts.api.unpublish("a")
    two_drafts.api.export_published(site)
    assert (site / "a/fixture.json").exists()


def test_every_failing_recording_is_named_before_anything_is_written(two_drafts, short_run, site):
    for id in "cd":
        two_drafts.add(id, short_run, window_size=10)
        two_drafts.edit(id, lambda recording: recording.update(status="published", featured=True))
    two_drafts.write("catalog/a/fixture.json", "{}")
    two_drafts.write("catalog/b/recording.json", "{")
    message = refusal(two_drafts, site)
    for part in (
        "a/fixture.json does not match",
        "b/recording.json is not valid",
        "c and d are each featured",
    ):
        assert part in message


def test_a_broken_link_in_the_catalog_does_not_prune_the_site(two_drafts, site):
    (two_drafts.path / "a/recording.json").unlink()
    (two_drafts.path / "a/recording.json").symlink_to("moved")
    assert "a/recording.json cannot be read" in refusal(two_drafts, site)


@pytest.mark.parametrize("exists", [False, True])
def test_a_missing_or_empty_catalog_does_not_wipe_the_site(two_drafts, site, exists):
    mistyped = Workspace(two_drafts.folder / "mistyped")
    if exists:
        mistyped.path.mkdir(parents=True)
    assert "--catalog" in refusal(mistyped, site)


@pytest.mark.parametrize("to", ["catalog", "catalog/inside", ".", "link", "other", "other/catalog"])
def test_a_destination_that_is_or_holds_a_catalog_is_refused(two_drafts, site, to):
    (two_drafts.folder / "link").symlink_to(two_drafts.path)
    shutil.copytree(two_drafts.path / "a", two_drafts.folder / "other/catalog/a")
    assert (
        "catalog"
        in refusal(two_drafts, two_drafts.folder / to, two_drafts.folder / "other").partition(": ")[
            2
        ]
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [("index.json", '{"pages": []}'), ("a/recording.json", "<<<<<<< HEAD\nsomebody's work")],
)
def test_a_file_that_no_export_wrote_is_not_overwritten(two_drafts, site, name, content):
    (site / MARKER).unlink()
    (site / name).write_text(content)
    assert name in refusal(two_drafts, site)


def test_an_export_does_not_write_through_a_linked_folder(two_drafts, site):
    (site / "a").rename(two_drafts.folder / "elsewhere")
    (site / "a").symlink_to(two_drafts.folder / "elsewhere")
    two_drafts.api.edit("a", title="New")
    assert "is a link" in refusal(two_drafts, site, two_drafts.folder / "elsewhere")


def test_an_empty_destination_is_not_the_current_folder(two_drafts, site, monkeypatch):
    monkeypatch.chdir(site)
    with pytest.raises(InputError, match="--to is empty"):
        two_drafts.api.export_published("")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("See /home/ana/runs/x.", "See [local path]."),
        ("/data/models/small.gguf", "[local path]"),
        (r"In C:\Users\ana\x and D:/ana/y", "In [local path] and [local path]"),
        (r"On \\server\share\x, or ~/x", "On [local path], or [local path]"),
        ("See https://example.org/home/x and /blog/post, 3/4 of it", None),
    ],
)
def test_local_paths_are_hidden_and_links_are_not(two_drafts, site, text, shown):
    two_drafts.edit("a", lambda recording: recording.update(summary=text, mine={text: 1}))
    two_drafts.api.export_published(site)
    exported = json.loads((site / "a/recording.json").read_bytes())
    assert (exported["summary"], exported["mine"]) == (shown or text, {shown or text: 1})
    assert json.loads((site / "index.json").read_bytes())["recordings"][0]["summary"] == (
        shown or text
    )
    assert bool(two_drafts.warnings) == bool(shown)


def test_nothing_private_in_a_run_reaches_the_site(empty_catalog, short_run):
    name = "Secret-Deployment"
    private = {
        "decision_provider": "foundry",
        "decision_model": name,
        "seeded_answers": "/home/secret/answers",
    }
    edit_json(
        short_run.run_dir / "protocol.json",
        lambda p: p.update(private, rubric_gate={"judge": name}),
    )
    edit_corpus(
        short_run,
        lambda stories: [
            s.update(text="secret", source_url="file:///home/secret/x") for s in stories
        ],
    )
    provenance = {"fit_on": "/home/secret/labels", "training_ids": ["secret"]}
    extras = {"content": "secret", "version": f"{name}@3", "calibration_provenance": provenance}
    extras["feedback"] = {"edit_comment_value": "As in /home/secret/notes"}
    edit_events(short_run, lambda events: [event.update(extras) for event in events])

    def add_secrets(results):
        results["feedback_policy"].update(seed="secret", summary=f"All that {name} said")
        results["cycles"][24]["outcomes"][0]["result"]["proposal"] = "secret"

    edit_json(short_run.run_dir / "all/results.json", add_secrets)
    prices = empty_catalog.write(
        "prices.toml", f'[{name}]\ninput = 1\noutput = 1\nsource = "The bill for {name}"'
    )
    with pytest.raises(InputError, match="the title holds the name of the private deployment"):
        empty_catalog.add("a", short_run, window_size=10, title=f"A run on {name}")
    empty_catalog.add("a", short_run, window_size=10, prices=prices, decision_model_price=name)
    empty_catalog.api.publish("a")
    empty_catalog.api.export_published(empty_catalog.folder / "site")
    exported = b"".join(files_under(empty_catalog.folder / "site").values())
    assert b"microsoft-decision-1" in exported
    assert b"secret" not in exported.lower()
    assert bytes(empty_catalog.folder) not in exported


def test_a_deployment_name_that_an_older_recording_holds_is_hidden_or_stops_the_export(
    two_drafts, site
):
    def name_it(name):
        two_drafts.edit(
            "a", lambda r: r["setup"].update(decision_provider="foundry", decision_model=name)
        )

    name_it("our-deployment")
    two_drafts.api.export_published(site)
    assert (
        json.loads((site / "a/recording.json").read_bytes())["setup"]["decision_model"]
        == "microsoft-decision-1"
    )
    name_it("story-00001")  # a string that the pinned files hold
    with pytest.raises(
        RefusedError, match=r"a/fixture\.json holds a local path or deployment name"
    ):
        two_drafts.api.export_published(site)
