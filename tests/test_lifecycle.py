"""Editing, publishing, featuring and retiring."""

import json
import shutil

import pytest
from tampering import ids, stamps

from cyclotron_catalog import InputError, NotFoundError, RefusedError


def test_each_command_moves_the_status_and_the_one_featured_flag(two_drafts):
    for command, said, statuses, featured in [
        ("publish a --featured", "a is now published and featured", "published draft", ["a"]),
        ("publish a", "a is already published", "published draft", ["a"]),
        ("publish b --featured", "b is now published and featured", "published published", ["b"]),
        ("unfeature b", "b is now not featured", "published published", []),
        ("retire a", "a is now retired", "retired published", []),
        ("unpublish a", "a is now a draft", "draft published", []),
    ]:
        assert two_drafts.ok(*command.split()).strip() == said
        assert [two_drafts.read(id)["status"] for id in "ab"] == statuses.split()
        assert (
            [id for id in "ab" if two_drafts.read(id)["featured"]]
            == ids(two_drafts.api, featured=True)
            == featured
        )


@pytest.mark.parametrize("command", ["unpublish", "retire"])
def test_a_recording_that_is_withdrawn_is_no_longer_featured(two_drafts, command):
    two_drafts.api.publish("a", featured=True)
    getattr(two_drafts.api, command)("a")
    assert two_drafts.read("a")["featured"] is False


def test_a_retired_recording_must_be_unpublished_first(two_drafts):
    two_drafts.api.retire("a")
    with pytest.raises(RefusedError, match="unpublish a"):
        two_drafts.api.publish("a")
    assert two_drafts.api.unpublish("a")
    assert two_drafts.api.publish("a")


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        (lambda r: r.update(title=" ", summary=None), "(?s)no title.*no summary"),
        (lambda r: r.update(notice=[""]), "no notice"),
        (lambda r: r["setup"]["corpus"].pop("label_provenance"), "label_provenance"),
        (lambda r: r.pop("cost"), "(?s)price_basis.*usd_total"),
        (
            lambda r: r["results"]["windows"][1].pop("majority_baseline"),
            r"windows\[1\].majority_baseline",
        ),
        (lambda r: r["cost"].update(usd_total=float("nan")), "usd_total is nan"),
        (lambda r: r.update(fixture_sha256=None), "fixture_sha256"),
        (lambda r: r.update(predictions_sha256="0" * 64), "predictions_sha256"),
        (lambda r: r.update(fixture="../a/fixture.json"), "in the same folder"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refused_publish_names_every_gap_and_unfeatures_nobody(two_drafts, damage, named):
    two_drafts.api.publish("a", featured=True)
    two_drafts.edit("b", damage)
    before = two_drafts.files()
    with pytest.raises(RefusedError, match=named):
        two_drafts.api.publish("b", featured=True)
    assert two_drafts.files() == before


def test_a_change_keeps_unknown_keys_number_spellings_and_the_files_mode(two_drafts):
    two_drafts.edit(
        "a", lambda recording: recording.update(mine={"small": 1e-05, "whole": 1, "point": 1.0})
    )
    path, expected = (
        two_drafts.path / "a/recording.json",
        two_drafts.read("a") | {"status": "published"},
    )
    path.write_bytes(
        b"\xef\xbb\xbf"
        + json.dumps(two_drafts.read("a"), indent="\t").replace("\n", "\r\n").encode()
    )
    path.chmod(0o640)
    two_drafts.api.publish("a")
    assert path.read_text() == json.dumps(expected, sort_keys=True, indent=2) + "\n"
    assert path.stat().st_mode & 0o777 == 0o640


def test_a_command_that_changes_nothing_touches_no_file(two_drafts, short_run):
    two_drafts.api.publish("a", featured=True)
    two_drafts.edit("a", lambda _: None)  # another layout of the same document
    two_drafts.edit("b", lambda recording: recording.pop("featured"))
    before, api = stamps(two_drafts.path), two_drafts.api
    changed = [
        api.publish("a", featured=True),
        api.unfeature("b"),
        api.unpublish("b"),
        api.upgrade("a"),
    ]
    assert [*changed, api.edit("a", title="The run a")] == [False] * 5
    assert stamps(two_drafts.path) == before


def test_edit_replaces_adds_and_removes(two_drafts):
    two_drafts.ok(
        "edit",
        "a",
        "--title",
        "New",
        "--add-notice",
        "Second.",
        "--tag",
        "x",
        "--tag",
        "y",
        "--add-tag",
        "z",
    )
    two_drafts.api.edit("a", remove_tags=["y"])
    recording = two_drafts.read("a")
    assert (recording["title"], recording["summary"]) == ("New", "A summary.")
    assert (recording["notice"], recording["tags"]) == (["A notice.", "Second."], ["x", "z"])
    with pytest.raises(RefusedError, match="no tag 'y'"):
        two_drafts.api.edit("a", remove_tags=["y"])


def test_an_edit_cannot_leave_a_published_recording_unpublishable(two_drafts):
    two_drafts.api.publish("a")
    with pytest.raises(RefusedError, match="no notice"):
        two_drafts.api.edit("a", notices=[])
    assert two_drafts.api.edit("b", notices=[])


def test_a_copied_folder_never_changes_its_original(two_drafts):
    shutil.copytree(two_drafts.path / "a", two_drafts.path / "copy")
    before = two_drafts.files()
    with pytest.raises(InputError, match="unlike its folder"):
        two_drafts.api.retire("copy")
    assert two_drafts.files() == before


@pytest.mark.parametrize("id", ["../outside", "a\n", "a/", "a/../b", ".", "", "c"])
def test_an_id_reaches_nothing_but_its_own_folder(two_drafts, id):
    shutil.copytree(two_drafts.path / "a", two_drafts.folder / "outside")
    with pytest.raises(NotFoundError, match="no recording"):
        two_drafts.api.retire(id)


def test_a_title_reaches_an_old_console_as_harmless_text(two_drafts):
    two_drafts.api.edit("a", title="✅ \x1b]0;owned\x07")
    listed = two_drafts.ok("list", env={"PYTHONIOENCODING": "cp1252"})
    assert "✅ \\u001b]0;owned\\u0007" in listed
