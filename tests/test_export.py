"""What reaches the site, and what an export may delete there."""

import json
import shutil

import pytest
from support import Workspace, files_under
from tampering import stamps

from cyclotron_catalog import CatalogError, InputError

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
    assert two_drafts.warnings[-1].endswith("unpublished: a")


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
    assert str(mistyped.path) in refusal(mistyped, site)


@pytest.mark.parametrize("to", ["catalog", "catalog/inside", ".", "link", "other", "other/catalog"])
def test_a_destination_that_is_or_holds_a_catalog_is_refused(two_drafts, site, to):
    (two_drafts.folder / "link").symlink_to(two_drafts.path)
    shutil.copytree(two_drafts.path / "a", two_drafts.folder / "other/catalog/a")
    message = refusal(two_drafts, two_drafts.folder / to, watched=two_drafts.folder / "other")
    assert "catalog" in message.partition(": ")[2]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("index.json", '{"pages": []}'),
        ("a/recording.json", "<<<<<<< HEAD\nsomebody's work"),
        ("a/fixture.json", '{"edited": "by hand"}'),
        ("a/predictions.jsonl", ""),
    ],
)
def test_a_file_that_no_export_wrote_is_not_overwritten(two_drafts, site, name, content):
    (site / MARKER).unlink()
    (site / name).write_text(content)
    assert name in refusal(two_drafts, site)


@pytest.mark.parametrize("name", ["fixture.json", "predictions.jsonl"])
def test_a_marker_does_not_make_a_hand_made_folder_ours(two_drafts, site, name):
    (site / "b").mkdir()
    (site / "b" / name).write_text("mine")
    two_drafts.api.publish("b")
    assert f"no export wrote {site}/b/{name}" in refusal(two_drafts, site)


def test_a_link_beside_the_recordings_is_neither_followed_nor_pruned(two_drafts, site):
    (two_drafts.path / "latest").symlink_to("a")
    (site / "latest").symlink_to("a")
    assert two_drafts.api.export_published(site) == (["a"], [])
    assert (site / "latest").is_symlink()


def test_a_folder_that_lost_its_recording_json_does_not_prune_the_site(two_drafts, site):
    (two_drafts.path / "a/recording.json").unlink()
    assert "a/recording.json is missing" in refusal(two_drafts, site)


@pytest.mark.parametrize("name", ["predictions.jsonl", "fixture.json", "private.jsonl"])
def test_a_folder_of_the_users_is_not_taken_for_a_lost_recording(two_drafts, site, name):
    (two_drafts.path / "data").mkdir()
    (two_drafts.path / "data" / name).write_text('{"id": 1, "label": "cat"}\n')
    assert two_drafts.api.export_published(site).published == ["a"]
    assert len(two_drafts.api.list()) == 2
    assert len(two_drafts.rows("SELECT DISTINCT recording_id FROM predictions")) == 2
    assert two_drafts.warnings == []


def test_an_import_that_lost_its_recording_json_is_named(two_drafts, site):
    predictions = two_drafts.write("p.csv", "gold,label\ncat,cat\ndog,cat\n")
    two_drafts.api.import_predictions(predictions, id="p")
    (two_drafts.path / "p/recording.json").unlink()
    assert "p/recording.json is missing" in refusal(two_drafts, site)


def test_a_draft_that_claims_to_be_featured_does_not_take_the_flag(two_drafts, site):
    two_drafts.api.publish("a", featured=True)
    two_drafts.edit("b", lambda recording: recording.update(featured=True))
    two_drafts.api.export_published(site)
    (entry,) = json.loads((site / "index.json").read_bytes())["recordings"]
    assert (entry["id"], entry["featured"]) == ("a", True)


def test_an_export_does_not_write_through_a_linked_folder(two_drafts, site):
    (site / "a").rename(two_drafts.folder / "elsewhere")
    (site / "a").symlink_to(two_drafts.folder / "elsewhere")
    two_drafts.api.edit("a", title="New")
    assert "is a link" in refusal(two_drafts, site, two_drafts.folder / "elsewhere")


def test_an_empty_destination_is_not_the_current_folder(two_drafts, site, monkeypatch):
    monkeypatch.chdir(site)
    with pytest.raises(InputError, match="`to=` is empty"):
        two_drafts.api.export_published("")


# Whose site it is


def clone(workspace):
    twin = Workspace(workspace.folder / "clone")
    shutil.copytree(workspace.path, twin.path, ignore=shutil.ignore_patterns(".cyclotron"))
    return twin


@pytest.fixture
def other_catalog(two_drafts):
    """A second catalog, whose draft `a` is another run."""
    other = Workspace(two_drafts.folder / "second")
    other.add("a", other.write_run(count=20, seed=7), window_size=10)
    return other


@pytest.mark.parametrize("marker", ["as written", "", "Any words of an older version.\n", None])
def test_another_catalog_does_not_empty_the_site(other_catalog, site, marker):
    if marker is None:
        (site / MARKER).unlink()
    elif marker != "as written":
        (site / MARKER).write_text(marker)
    assert "recordings of another catalog: a" in refusal(other_catalog, site)


def test_another_catalog_does_not_replace_a_recording_of_the_same_id(other_catalog, site):
    other_catalog.api.publish("a")
    assert "another catalog" in refusal(other_catalog, site)


def test_a_copy_of_one_recording_does_not_make_the_site_another_catalogs(two_drafts, site):
    two_drafts.add("c", two_drafts.write_run("c", count=20, seed=3), window_size=10)
    two_drafts.api.publish("c")
    two_drafts.api.export_published(site)
    borrower = Workspace(two_drafts.folder / "borrower")
    shutil.copytree(two_drafts.path / "a", borrower.path / "a")
    assert "another catalog: c" in refusal(borrower, site)


def test_a_catalog_that_added_the_same_run_does_not_empty_the_site(two_drafts, short_run, site):
    colleague = Workspace(two_drafts.folder / "colleague")
    colleague.add("a", short_run, window_size=10)
    assert colleague.files()["a/fixture.json"] == (site / "a/fixture.json").read_bytes()
    assert "another catalog: a" in refusal(colleague, site)


def test_one_id_in_common_does_not_win_a_site_with_an_older_marker(two_drafts, other_catalog, site):
    two_drafts.api.publish("b")
    two_drafts.api.export_published(site)
    (site / MARKER).write_text("Any words of an older version.\n")
    other_catalog.api.publish("a")
    assert "another catalog: a, b" in refusal(other_catalog, site)


def test_a_clone_that_lacks_the_id_prunes_while_it_keeps_a_recording(two_drafts, site):
    two_drafts.api.publish("b")
    two_drafts.api.export_published(site)
    twin = clone(two_drafts)
    shutil.rmtree(twin.path / ".cyclotron-ids")
    twin.api.unpublish("b")
    assert twin.api.export_published(site).published == ["a"]
    assert not (site / "b").exists()


def test_a_site_whose_recordings_were_deleted_can_be_taken_over(two_drafts, other_catalog, site):
    shutil.rmtree(site / "a")
    other_catalog.api.publish("a")
    assert other_catalog.api.export_published(site).published == ["a"]
    assert "another catalog" in refusal(two_drafts, site)


def test_a_clone_prunes_even_when_it_has_removed_every_recording(two_drafts, site):
    twin = clone(two_drafts)
    twin.api.unpublish("a")
    twin.api.remove("a", "b")
    twin.api.export_published(site)
    assert files_under(site).keys() == {MARKER, "index.json"}


@pytest.mark.parametrize("change", ["unpublish", "rename", "replace"])
def test_a_site_with_an_older_marker_stays_its_catalogs(two_drafts, site, change):
    (site / MARKER).write_text("Any words of an older version.\n")
    shutil.rmtree(two_drafts.path / ".cyclotron-ids")
    twin = clone(two_drafts)
    twin.api.unpublish("a")
    twin.api.remove("b")
    if change == "rename":
        twin.api.rename("a", "c")
    if change == "replace":
        twin.add("a", twin.write_run(count=20, seed=7), window_size=10, replace=True)
        twin.api.publish("a")
    twin.api.export_published(site)
    exported = {path: data for path, data in files_under(site).items() if "fixture" in path}
    expected = {"a/fixture.json": twin.files()["a/fixture.json"]} if change == "replace" else {}
    assert exported == expected
