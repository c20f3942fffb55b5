"""A kill or a full disk at any step leaves the catalog wholly old or wholly new."""

import json
import re
import shutil
import signal

import pytest
from support import Workspace, files_under, index_contents
from tampering import add_args, delete_index, ids, make_old

from cyclotron_catalog import RefusedError


@pytest.fixture(params=["add", "replace", "feature", "upgrade", "edit", "rename", "remove"])
def change(request, two_drafts, short_run):
    """The arguments of a command that changes several files."""
    two_drafts.api.publish("a", featured=True)
    if request.param == "upgrade":
        make_old(two_drafts, "b")
    if request.param == "remove":
        two_drafts.api.unpublish("a")
    two_drafts.write("catalog/b/notes.txt", "mine")
    return {
        "add": add_args(short_run, "c"),
        "replace": add_args(short_run, "a", "--replace", "--cycles", 20),
        "feature": ["publish", "b", "--featured"],
        "upgrade": ["upgrade", "b"],
        "edit": ["edit", "a", "b", "--add-tag", "both"],
        "rename": ["rename", "b", "c"],
        "remove": ["remove", "a", "b"],
    }[request.param]


def copy(workspace, name):
    twin = Workspace(workspace.folder / name)
    shutil.rmtree(twin.folder, ignore_errors=True)
    shutil.copytree(workspace.path, twin.path)
    return twin


def state(workspace):
    """What the next command finds, apart from the moment at which a run was added."""
    index_contents(workspace.api)  # any command first deals with an interrupted change
    for path in workspace.path.glob("*/recording.json"):
        path.write_bytes(re.sub(rb'"added_at": "[^"]*"', b'"added_at": null', path.read_bytes()))
    folders = sorted(path.name for path in workspace.path.glob("[a-z]*"))
    return index_contents(workspace.api), workspace.files(), folders


def is_torn(workspace):
    """Whether the next command will have to move a file."""
    twin = copy(workspace, "probe")
    twin.api.list()
    return twin.files() != workspace.files()


def finished(launch, workspace, args, **faults):
    twin = copy(workspace, "finished")
    outcome = launch(twin, *args, **faults)
    assert outcome.code == 0, outcome.stderr
    return twin, range(1, outcome.steps + 1)


def assert_old_then_new(found, old, new):
    committed = found.index(new)
    assert old != new
    assert committed > 0
    assert found == [old] * committed + [new] * (len(found) - committed)


def test_a_kill_at_any_step_is_all_or_nothing_even_if_the_index_is_then_deleted(
    launch, two_drafts, change
):
    old = state(two_drafts)
    found = []
    torn = False
    done, steps = finished(launch, two_drafts, change)
    for step in steps:
        victim = copy(two_drafts, "victim")
        assert launch(victim, *change, kill_at=step).code == -signal.SIGKILL
        torn = torn or is_torn(victim)
        without_index = copy(victim, "without-index")
        delete_index(without_index)
        found.append(state(victim))
        assert state(without_index) == found[-1], step
    assert_old_then_new(found, old, state(done))
    assert torn, "no kill fell between two files"


def test_a_disk_that_fills_at_any_step_is_all_or_nothing_and_says_which(launch, two_drafts, change):
    old = state(two_drafts)
    found = []
    done, steps = finished(launch, two_drafts, change, full_at=0)
    for step in steps:
        victim = copy(two_drafts, "victim")
        outcome = launch(victim, *change, full_at=step)
        found.append(state(victim))
        assert outcome.code == 1
        assert "No space left" in outcome.stderr
        assert ("The change is saved" in outcome.stderr) == (found[-1] != old), step
    assert_old_then_new(found, old, state(done))


def test_writes_cut_short_by_the_kernel_lose_nothing(launch, two_drafts, short_run):
    change = add_args(short_run, "a", "--replace", "--cycles", 20)
    old = state(two_drafts)
    new = state(finished(launch, two_drafts, change)[0])
    found = []
    for size_limit in (0, 1000, 20_000, 40_000, 70_000, 100_000, 10**7):
        victim = copy(two_drafts, "victim")
        outcome = launch(victim, *change, size_limit=size_limit)
        found.append(state(victim))
        assert (outcome.code == 0) == (found[-1] == new)
        assert "damaged" not in outcome.stderr + "".join(victim.warnings)
    assert_old_then_new(found, old, new)


def test_a_kill_while_the_index_is_first_built_does_no_harm(launch, two_drafts):
    expected = state(two_drafts)
    shutil.rmtree(two_drafts.path / ".cyclotron")
    for step in finished(launch, two_drafts, ["list"])[1]:
        victim = copy(two_drafts, "victim")
        assert launch(victim, "list", kill_at=step).code == -signal.SIGKILL
        assert state(victim) == expected


@pytest.fixture
def half_featured(launch, two_drafts):
    """Killed after `a` lost its flag, and before `b` gained it."""
    two_drafts.api.publish("a", featured=True)
    for step in finished(launch, two_drafts, ["publish", "b", "--featured"])[1]:
        victim = copy(two_drafts, "victim")
        launch(victim, "publish", "b", "--featured", kill_at=step)
        if not victim.read("a")["featured"]:
            assert not victim.read("b")["featured"]
            return victim
    pytest.fail("no kill fell between the two files")


def test_a_kill_during_the_recovery_is_recovered_too(launch, half_featured):
    done, steps = finished(launch, half_featured, ["list"])
    assert ids(done.api, featured=True) == ["b"]
    for step in steps:
        victim = copy(half_featured, "again")
        assert launch(victim, "list", kill_at=step).code == -signal.SIGKILL
        assert state(victim) == state(done)


def test_finishing_a_change_is_said_once_on_stderr(half_featured):
    assert "finished an interrupted change to a, b" in half_featured.run("list").stderr
    assert "interrupted" not in half_featured.run("list").stderr


def test_an_edit_after_a_kill_stops_the_recovery_and_is_kept(half_featured):
    half_featured.edit("b", lambda recording: recording.update(title="Mine"))
    with pytest.raises(RefusedError, match=r"b/recording\.json was edited"):
        half_featured.api.list()
    shutil.rmtree(half_featured.path / ".cyclotron/journal")
    assert ids(half_featured.api, search="mine") == ["b"]


def test_a_change_is_dropped_once_all_that_it_wrote_is_overwritten(half_featured):
    half_featured.edit("a", lambda recording: recording.update(title="Mine", featured=True))
    assert ids(half_featured.api, featured=True, search="mine") == ["a"]
    assert "an interrupted change to a, b is dropped" in half_featured.warnings[0]


def test_putting_the_tracked_files_back_after_any_kill_leaves_a_whole_catalog(
    launch, two_drafts, change
):
    """As `git restore .` does, which leaves new files where they are."""
    old = state(two_drafts)
    done, steps = finished(launch, two_drafts, change)
    new = state(done)
    for step in steps:
        victim = copy(two_drafts, "victim")
        launch(victim, *change, kill_at=step)
        ignored = shutil.ignore_patterns(".cyclotron")
        shutil.copytree(two_drafts.path, victim.path, dirs_exist_ok=True, ignore=ignored)
        assert state(victim)[1] in (old[1], new[1], new[1] | old[1]), step


def test_a_removal_that_touched_nothing_is_not_finished_on_a_branch_without_those_files(
    launch, two_drafts
):
    planned = 0
    for step in finished(launch, two_drafts, ["remove", "a", "b"])[1]:
        victim = copy(two_drafts, "victim")
        launch(victim, "remove", "a", "b", kill_at=step)
        has_plan = (victim.path / ".cyclotron/journal/plan.json").exists()
        if has_plan and victim.files() == two_drafts.files():
            planned += 1
            shutil.rmtree(victim.path / "a")
            assert ids(victim.api) == ["b"]
    assert planned


def test_a_killed_export_never_lists_a_missing_recording_and_leaves_no_draft_behind(
    launch, two_drafts, short_run
):
    two_drafts.add("c", short_run, window_size=10)
    before = two_drafts.folder / "before"
    site = two_drafts.folder / "site"
    export = ["export-published", "--to", site]
    two_drafts.api.publish("a")
    two_drafts.api.export_published(before)
    two_drafts.api.unpublish("a")
    two_drafts.api.publish("b")
    later = copy(two_drafts, "later")
    later.api.unpublish("b")
    later.api.publish("c")
    later.api.export_published(two_drafts.folder / "expected")

    shutil.copytree(before, site)
    for step in range(1, launch(two_drafts, *export).steps + 1):
        shutil.rmtree(site)
        shutil.copytree(before, site)
        assert launch(two_drafts, *export, kill_at=step).code == -signal.SIGKILL
        (listed,) = json.loads((site / "index.json").read_bytes())["recordings"]
        assert len(files_under(site / listed["id"])) == 3
        later.api.export_published(site)
        assert files_under(site) == files_under(two_drafts.folder / "expected"), step


def test_an_export_to_a_full_disk_leaves_the_site_whole(launch, two_drafts):
    site = two_drafts.folder / "site"
    two_drafts.api.publish("a")
    two_drafts.api.export_published(site)
    before = files_under(site)
    two_drafts.api.edit("a", title="New")
    outcome = launch(two_drafts, "export-published", "--to", site, size_limit=1000)
    assert outcome.code == 1
    assert str(site) in outcome.stderr
    assert files_under(site) == before
