"""Editing, publishing, featuring and retiring."""

import json
import shutil

import pytest
from small import ids, stamps

from cyclotron_catalog import InputError, NotFoundError, RefusedError

pytest_plugins = ["small"]


def test_each_command_moves_the_status_and_the_one_featured_flag(pair):
    for command, said, statuses, featured in [
        ("publish a --featured", "a is now published and featured", "published draft", ["a"]),
        ("publish a", "a is already published", "published draft", ["a"]),
        ("publish b --featured", "b is now published and featured", "published published", ["b"]),
        ("unfeature b", "b is now not featured", "published published", []),
        ("retire a", "a is now retired", "retired published", []),
        ("unpublish a", "a is now a draft", "draft published", []),
    ]:
        assert pair.ok(*command.split()).strip() == said
        assert [pair.read(id)["status"] for id in "ab"] == statuses.split()
        assert [id for id in "ab" if pair.read(id)["featured"]] == ids(pair.api, featured=True) == featured


@pytest.mark.parametrize("command", ["unpublish", "retire"])
def test_a_recording_that_is_withdrawn_is_no_longer_featured(pair, command):
    pair.api.publish("a", featured=True)
    getattr(pair.api, command)("a")
    assert pair.read("a")["featured"] is False


def test_a_retired_recording_must_be_unpublished_first(pair):
    pair.api.retire("a")
    with pytest.raises(RefusedError, match="unpublish a"):
        pair.api.publish("a")
    assert pair.api.unpublish("a")
    assert pair.api.publish("a")


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        (lambda r: r.update(title=" ", summary=None), "(?s)no title.*no summary"),
        (lambda r: r.update(notice=[""]), "no notice"),
        (lambda r: r["setup"]["corpus"].pop("label_provenance"), "label_provenance"),
        (lambda r: r.pop("cost"), "(?s)price_basis.*usd_total"),
        (lambda r: r["results"]["windows"][1].pop("majority_baseline"), r"windows\[1\].majority_baseline"),
        (lambda r: r["cost"].update(usd_total=float("nan")), "usd_total is nan"),
        (lambda r: r.update(fixture_sha256=None), "fixture_sha256"),
        (lambda r: r.update(predictions_sha256="0" * 64), "predictions_sha256"),
        (lambda r: r.update(fixture="../a/fixture.json"), "in the same folder"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refused_publish_names_every_gap_and_unfeatures_nobody(pair, damage, named):
    pair.api.publish("a", featured=True)
    pair.edit("b", damage)
    before = pair.files()
    with pytest.raises(RefusedError, match=named):
        pair.api.publish("b", featured=True)
    assert pair.files() == before


def test_a_change_keeps_unknown_keys_number_spellings_and_the_files_mode(pair):
    pair.edit("a", lambda recording: recording.update(mine={"small": 1e-05, "whole": 1, "point": 1.0}))
    path, expected = pair.path / "a/recording.json", pair.read("a") | {"status": "published"}
    path.write_bytes(b"\xef\xbb\xbf" + json.dumps(pair.read("a"), indent="\t").replace("\n", "\r\n").encode())
    path.chmod(0o640)
    pair.api.publish("a")
    assert path.read_text() == json.dumps(expected, sort_keys=True, indent=2) + "\n"
    assert path.stat().st_mode & 0o777 == 0o640


def test_a_command_that_changes_nothing_touches_no_file(pair, run):
    pair.api.publish("a", featured=True)
    pair.edit("a", lambda _: None)  # another layout of the same document
    pair.edit("b", lambda recording: recording.pop("featured"))
    before, api = stamps(pair.path), pair.api
    changed = [api.publish("a", featured=True), api.unfeature("b"), api.unpublish("b"), api.upgrade("a")]
    assert [*changed, api.edit("a", title="The run a")] == [False] * 5
    assert stamps(pair.path) == before


def test_edit_replaces_adds_and_removes(pair):
    pair.ok("edit", "a", "--title", "New", "--add-notice", "Second.", "--tag", "x", "--tag", "y", "--add-tag", "z")
    pair.api.edit("a", remove_tags=["y"])
    recording = pair.read("a")
    assert (recording["title"], recording["summary"]) == ("New", "A summary.")
    assert (recording["notice"], recording["tags"]) == (["A notice.", "Second."], ["x", "z"])
    with pytest.raises(RefusedError, match="no tag 'y'"):
        pair.api.edit("a", remove_tags=["y"])


def test_an_edit_cannot_leave_a_published_recording_unpublishable(pair):
    pair.api.publish("a")
    with pytest.raises(RefusedError, match="no notice"):
        pair.api.edit("a", notices=[])
    assert pair.api.edit("b", notices=[])


def test_a_copied_folder_never_changes_its_original(pair):
    shutil.copytree(pair.path / "a", pair.path / "copy")
    before = pair.files()
    with pytest.raises(InputError, match="unlike its folder"):
        pair.api.retire("copy")
    assert pair.files() == before


@pytest.mark.parametrize("id", ["../outside", "a\n", "a/", "a/../b", ".", "", "c"])
def test_an_id_reaches_nothing_but_its_own_folder(pair, id):
    shutil.copytree(pair.path / "a", pair.folder / "outside")
    with pytest.raises(NotFoundError, match="no recording"):
        pair.api.retire(id)


def test_a_title_reaches_an_old_console_as_harmless_text(pair):
    pair.api.edit("a", title="✅ \x1b]0;owned\x07")
    listed = pair.ok("list", env={"PYTHONIOENCODING": "cp1252"})
    assert "✅ \\u001b]0;owned\\u0007" in listed
