"""Editing, publishing, featuring, retiring, renaming and removing."""

import json
import shutil

import pytest
from support import files_under
from tampering import edit_corpus, ids, stamps

from cyclotron_catalog import InputError, NotFoundError, RefusedError
from cyclotron_catalog.curating.actions import actions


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
        assert [id for id in "ab" if two_drafts.read(id)["featured"]] == featured
        assert ids(two_drafts.api, featured=True) == featured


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
        (lambda r: r["source"]["private"].update(sha256="0" * 64), "private.jsonl does not match"),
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
    path = two_drafts.path / "a/recording.json"
    expected = two_drafts.read("a") | {"status": "published"}
    as_on_windows = json.dumps(two_drafts.read("a"), indent="\t").replace("\n", "\r\n")
    path.write_bytes(as_on_windows.encode("utf-8-sig"))
    path.chmod(0o640)
    two_drafts.api.publish("a")
    assert path.read_text() == json.dumps(expected, sort_keys=True, indent=2) + "\n"
    assert path.stat().st_mode & 0o777 == 0o640


def test_a_command_that_changes_nothing_touches_no_file(two_drafts, short_run):
    two_drafts.api.publish("a", featured=True)
    two_drafts.edit("a", lambda _: None)  # another layout of the same document
    two_drafts.edit("b", lambda recording: recording.pop("featured"))
    before = stamps(two_drafts.path)
    api = two_drafts.api
    changed = [
        api.publish("a", featured=True),
        api.unfeature("b"),
        api.unpublish("b"),
        api.upgrade("a"),
        api.rename("b", "b"),
        api.edit("a", "b", summary="A summary.", replicate_of=""),
    ]
    assert changed == [False] * 6
    assert stamps(two_drafts.path) == before


def test_edit_replaces_adds_and_removes(two_drafts):
    flags = "--title New --add-notice Second. --tag x --tag y --add-tag z"
    two_drafts.ok("edit", "a", *flags.split())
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
    with pytest.raises(RefusedError, match="local path in title"):
        two_drafts.api.edit("a", title="From /data/runs/a")
    assert two_drafts.api.edit("b", notices=[])


def test_several_recordings_are_edited_as_one_change(two_drafts):
    two_drafts.api.edit("a", add_tags="only-a")
    said = two_drafts.ok("edit", "a", "b", "--remove-tag", "only-a", "--replicate-of", "pair")
    assert said == "edited a, b\n"
    assert ids(two_drafts.api, where="replicate_of = 'pair'") == ["a", "b"]
    assert two_drafts.read("a")["tags"] == []
    two_drafts.api.publish("b")
    assert "no recording 'c'" in two_drafts.refused("edit", "a", "c", "--title", "New")
    assert "no summary" in two_drafts.refused("edit", "a", "b", "--summary", "")
    two_drafts.api.edit("a", replicate_of="")
    assert two_drafts.read("a")["source"]["replicate_of"] is None


@pytest.mark.parametrize("command", [["retire", "a"], ["edit", "a", "--title", "New"]])
def test_a_change_of_description_opens_no_file_of_stories(launch, two_drafts, command):
    outcome = launch(two_drafts, *command)
    assert outcome.code == 0
    assert {path.rpartition("/")[2] for path in outcome.read if "/a/" in path} == {"recording.json"}


def test_only_the_step_from_draft_asks_before_labels_are_given_away(five_runs):
    message = five_runs.refused("publish", "half-weak")
    hidden = 140 - five_runs.read("half-weak")["setup"]["review"]["stories_reviewed"]
    assert f"{hidden} of its 140 stories" in message
    assert "--disclose-labels" in message
    assert actions(five_runs.read("half-weak")).unrevealed == hidden
    five_runs.ok("publish", "half-weak", "--disclose-labels")
    assert five_runs.api.publish("half-weak", featured=True)
    assert five_runs.api.export_published(five_runs.folder / "site").published == ["half-weak"]
    assert [finding for finding in five_runs.api.check() if finding.severity == "error"] == []


@pytest.mark.parametrize("licence", [None, " "])
def test_a_draft_needs_every_storys_licence_and_what_is_published_stays(
    empty_catalog, short_run, licence
):
    edit_corpus(short_run, lambda stories: stories[4].update(license=licence))
    empty_catalog.add("a", short_run, window_size=10)
    with pytest.raises(RefusedError, match=r"no licence for 1 of its 30 stories.*cycle 5"):
        empty_catalog.api.publish("a")
    empty_catalog.edit("a", lambda recording: recording.update(status="published"))
    assert empty_catalog.api.publish("a", featured=True)
    assert empty_catalog.api.export_published(empty_catalog.folder / "site").published == ["a"]


def test_nothing_is_featured_while_another_recording_cannot_be_read(two_drafts):
    two_drafts.api.publish("a", featured=True)
    two_drafts.write("catalog/a/recording.json", two_drafts.files()["a/recording.json"] + b",")
    assert "a/recording.json is not valid" in two_drafts.refused("publish", "b", "--featured")
    assert two_drafts.api.publish("b")


def test_featuring_clears_the_claim_of_a_draft_too(two_drafts):
    two_drafts.edit("b", lambda recording: recording.update(featured=True))
    two_drafts.api.publish("a", featured=True)
    assert two_drafts.read("b")["featured"] is False


@pytest.mark.parametrize("notices", [[], ["A notice."]])
@pytest.mark.parametrize("featured", [False, True])
@pytest.mark.parametrize("status", ["draft", "published", "retired"])
def test_the_actions_on_offer_are_those_that_change_the_recording(
    two_drafts, status, featured, notices
):
    two_drafts.edit("a", lambda r: r.update(status=status, featured=featured, notice=notices))
    stored = two_drafts.files()["a/recording.json"]
    offered = actions(two_drafts.read("a"))
    api = two_drafts.api
    for name, act in {
        "publish": api.publish,
        "feature": lambda id: api.publish(id, featured=True),
        "unfeature": api.unfeature,
    }.items():
        two_drafts.write("catalog/a/recording.json", stored)
        try:
            changed = act("a")
        except RefusedError:
            changed = False
        assert changed == getattr(offered, name), name
    assert (offered.unpublish, offered.retire) == (status != "draft", status != "retired")


def test_rename_moves_the_whole_folder_and_changes_only_the_id(two_drafts):
    (two_drafts.path / "a/notes").mkdir()
    two_drafts.write("catalog/a/notes/mine.txt", "mine")
    before = files_under(two_drafts.path / "a")
    assert two_drafts.ok("rename", "a", "best") == "renamed a to best\n"
    before["recording.json"] = before["recording.json"].replace(b'"id": "a"', b'"id": "best"')
    assert files_under(two_drafts.path / "best") == before
    assert not (two_drafts.path / "a").exists()
    assert two_drafts.rows("SELECT DISTINCT recording_id FROM outcomes ORDER BY 1") == [
        ("b",),
        ("best",),
    ]


@pytest.mark.parametrize(
    ("new", "reason"),
    [("b", "already exists"), ("notes", "already exists"), ("../c", "not a valid id")],
)
def test_rename_takes_no_name_that_is_used_or_invalid(two_drafts, new, reason):
    (two_drafts.path / "notes").mkdir()
    assert reason in two_drafts.refused("rename", "a", new)


def test_remove_leaves_the_users_own_files_and_says_so(two_drafts):
    two_drafts.write("catalog/a/notes.txt", "mine")
    assert two_drafts.api.remove("a", "b")
    assert two_drafts.files() == {"a/notes.txt": b"mine"}
    assert not (two_drafts.path / "b").exists()
    assert two_drafts.warnings[-1].endswith("/a stays, as it holds files of your own")
    assert two_drafts.api.list() == two_drafts.api.check() == []


@pytest.mark.parametrize("command", [["rename", "b", "c"], ["remove", "a", "b"]])
def test_an_id_that_the_site_or_a_collection_relies_on_stays(two_drafts, short_run, command):
    two_drafts.api.publish("b")
    assert "b is published" in two_drafts.refused(*command)
    two_drafts.api.unpublish("b")
    two_drafts.ok("collection", "add", short_run.corpus, "--name", "desk")
    two_drafts.api.trials.save_settings("desk", "engine=replay,recording=b")
    assert "the collection desk replay b" in two_drafts.refused(*command)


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
