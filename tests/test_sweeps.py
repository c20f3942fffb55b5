"""Adding many runs in one command."""

import shutil

import pytest
from tampering import ids, stamps

from cyclotron_catalog import Catalog, InputError
from cyclotron_catalog.ingest.synthetic import mishaps


@pytest.fixture
def runs(empty_catalog):
    """Rep_1, Rep_2 and Rep_3, in the folder `runs`."""
    return [empty_catalog.write_run(f"Rep_{n}", count=70, seed=n) for n in (1, 2, 3)]


@pytest.fixture
def corpus(runs):
    return {"corpus": runs[0].corpus, "corpus_manifest": runs[0].corpus_manifest}


@pytest.fixture
def flags(runs):
    return ["--corpus", runs[0].corpus, "--corpus-manifest", runs[0].corpus_manifest]


def test_a_folder_of_runs_is_added_under_their_names_with_progress(empty_catalog, runs, corpus):
    (empty_catalog.folder / "runs/latest").symlink_to(runs[2].run_dir)
    (empty_catalog.folder / "runs/plots").mkdir()
    steps = []
    catalog = Catalog(empty_catalog.path, progress=lambda *step: steps.append(step))
    sweep = catalog.add_runs(empty_catalog.folder / "runs", **corpus)
    assert [(added["id"], added["title"]) for added in sweep.added] == [
        (id, id) for id in ("rep-1", "rep-2", "rep-3")
    ]
    assert sweep.failed == {}
    assert [done for task, done, _ in steps if task == "adding"] == [0, 1, 2, 3]


def test_a_bad_run_is_named_and_a_second_go_adds_only_it(empty_catalog, runs, flags):
    protocol = runs[1].run_dir / "protocol.json"
    aside = protocol.rename(empty_catalog.folder / "aside")
    done = empty_catalog.run("add", empty_catalog.folder / "runs", *flags)
    assert done.returncode == 1
    assert done.stdout.startswith("added 2 of 3 runs: 0 already in the catalog, 1 failed")
    assert "Rep_2: cannot read" in done.stderr
    empty_catalog.api.rename("rep-3", "best")
    before = stamps(empty_catalog.path)
    aside.rename(protocol)
    empty_catalog.write("runs/Rep_1.card.json", "{}")
    said = empty_catalog.ok("add", *(empty_catalog.folder / "runs").iterdir(), *flags)
    assert said.startswith("added 1 of 3 runs: 2 already in the catalog")
    assert ids(empty_catalog.api) == ["best", "rep-1", "rep-2"]
    assert stamps(empty_catalog.path).items() >= before.items()


def test_a_run_that_an_older_recording_holds_is_known(empty_catalog, runs, corpus):
    empty_catalog.api.add(runs[0].run_dir, id="older", **corpus)
    empty_catalog.edit("older", lambda recording: recording["source"].pop("run_key"))
    warnings = []
    catalog = Catalog(empty_catalog.path, warn=warnings.append)
    sweep = catalog.add_runs(empty_catalog.folder / "runs", **corpus)
    assert sweep.skipped == {str(runs[0].run_dir): "older"}
    catalog.add(runs[0].run_dir, id="again", **corpus)
    assert "the catalog already holds this run, as older" in warnings


def test_a_sweep_that_was_moved_is_still_known(empty_catalog, runs, corpus):
    empty_catalog.api.add_runs(empty_catalog.folder / "runs", **corpus)
    moved = shutil.copytree(empty_catalog.folder / "runs", empty_catalog.folder / "moved")
    sweep = empty_catalog.api.add_runs(moved, **corpus)
    assert (sweep.added, list(sweep.skipped.values())) == ([], ["rep-1", "rep-2", "rep-3"])


def test_a_run_that_changed_is_not_taken_for_the_one_that_is_held(empty_catalog, runs, corpus):
    options = corpus | {"window_size": 10}
    empty_catalog.api.add_runs(runs[0].run_dir, **options)
    mishaps.kill(runs[0].run_dir / "all", 41)
    [reason] = empty_catalog.api.add_runs(runs[0].run_dir, **options).failed.values()
    assert "rep-1 already exists, with other cycles" in reason
    [added] = empty_catalog.api.add_runs(runs[0].run_dir, **options, replace=True).added
    assert added["setup"]["review"]["stories_total"] == 40


def test_two_runs_of_one_name_never_replace_each_other(empty_catalog, runs, corpus):
    namesake = shutil.copytree(runs[1].run_dir, empty_catalog.folder / "other/rep.1")
    sweep = empty_catalog.api.add_runs(runs[0].run_dir, namesake, **corpus, replace=True)
    assert list(sweep.failed) == [str(namesake)]
    assert empty_catalog.read("rep-1")["source"]["run_dir"] == str(runs[0].run_dir)


def test_a_run_that_is_held_under_another_id_is_added_with_a_warning(empty_catalog, runs, corpus):
    shutil.copytree(runs[0].run_dir, empty_catalog.folder / "runs/Rep_4")
    assert len(empty_catalog.api.add_runs(empty_catalog.folder / "runs", **corpus).added) == 4
    assert empty_catalog.warnings == ["rep-4: the catalog already holds this run, as rep-1"]


def test_what_several_runs_have_in_common_is_said_once(empty_catalog, runs, corpus):
    for run in runs:
        (run.run_dir / "all/results.json").unlink()
    empty_catalog.api.add_runs(empty_catalog.folder / "runs", **corpus)
    [warning] = empty_catalog.warnings
    assert warning.startswith("rep-1, rep-2, rep-3: there is no results.json")


def test_the_folder_of_a_mode_stands_for_that_mode(empty_catalog, corpus):
    run = empty_catalog.write_run("Both", count=70, modes=["all", "reject_half"])
    added = empty_catalog.api.add(run.run_dir / "reject_half", **corpus)
    assert (added["id"], added["setup"]["review"]["policy"]) == ("both-reject-half", "reject_half")
    assert added["source"]["run_dir"] == str(run.run_dir)
    with pytest.raises(InputError, match="another mode"):
        empty_catalog.api.add(run.run_dir / "reject_half", **corpus, mode="all")


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--id", "one"], "--id"),
        (["--keep-column", "plaec"], "did you mean place"),
        (["--optimizer-price", "unheard-of"], "no price is known"),
    ],
)
def test_what_would_stop_every_run_is_said_once(empty_catalog, flags, more, message):
    said = empty_catalog.refused("add", empty_catalog.folder / "runs", *flags, *more)
    assert said.count(message) == 1


def test_a_refused_add_does_not_wait_for_sqlalchemy(empty_catalog, runs, flags):
    (runs[0].run_dir / "all/runtime.sqlite3").unlink()
    said = empty_catalog.refused(
        "add", runs[0].run_dir, *flags, env={"PYTHONPROFILEIMPORTTIME": "1"}
    )
    assert "msgspec" in said
    assert "sqlalchemy" not in said


def test_a_setting_that_is_no_finite_number_is_recorded_as_null(empty_catalog):
    protocol = {"rubric_gate": {"margin": float("inf")}, "patience": float("nan")}
    run = empty_catalog.write_run("run", count=70, protocol=protocol)
    added = empty_catalog.api.add(**run._asdict())
    assert added["setup"]["parameters"]["rubric_gate"] == {"margin": None}
    assert added["source"]["settings"]["patience"] is None
