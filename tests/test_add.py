"""From a run directory to a draft."""

import hashlib
import json
import os
import sqlite3
from contextlib import closing

import pytest
from support import edit_json, files_under
from tampering import add_args, edit_corpus, edit_events, ids, timeless

from cyclotron_catalog import CatalogError, InputError, RefusedError


@pytest.fixture
def add(empty_catalog, short_run):
    return lambda id="a", **flags: empty_catalog.add(id, short_run, **{"window_size": 10} | flags)


def cycles_of(workspace, id="a"):
    return workspace.read(id, "fixture.json")["scenarios"]["run"]["cycles"]


def set_protocol(run, **values):
    edit_json(run.run_dir / "protocol.json", lambda protocol: protocol.update(values))


def edit_results(run, change):
    edit_json(run.run_dir / "all/results.json", change)


def predictions(events):
    return [event for event in events if event["kind"] == "prediction"]


def test_the_command_writes_a_pinned_draft_in_canonical_form(empty_catalog, short_run):
    flags = ["--notice", "Café ✅", "--tag", "x", "--tag", "x"]
    flags += ["--replicate-of", "set", "--engine-commit", "abc"]
    assert "added a as a draft: 30 stories" in empty_catalog.ok(*add_args(short_run, "a", *flags))
    recording = empty_catalog.read("a")
    files = empty_catalog.files()
    assert (recording["status"], recording["notice"], recording["tags"]) == (
        "draft",
        ["Café ✅"],
        ["x"],
    )
    source = recording["source"]
    assert (source["run_dir"], source["replicate_of"]) == (str(short_run.run_dir), "set")
    assert source["private"]["sha256"] == hashlib.sha256(files["a/private.jsonl"]).hexdigest()
    assert recording["engine"] == {"commit": "abc"}
    assert recording["fixture_sha256"] == hashlib.sha256(files["a/fixture.json"]).hexdigest()
    assert (
        recording["predictions_sha256"] == hashlib.sha256(files["a/predictions.jsonl"]).hexdigest()
    )
    canonical = json.dumps(recording, sort_keys=True, indent=2, ensure_ascii=False) + "\n"
    assert files["a/recording.json"] == canonical.encode()


def test_windows_score_every_story_while_predictions_know_only_revealed_labels(empty_catalog):
    run = empty_catalog.write_run(count=140, modes=["reject_half"])
    recording = empty_catalog.add("a", run)
    cycles = json.loads((run.run_dir / "reject_half/results.json").read_bytes())["cycles"]
    golds = [json.loads(line)["simulated_label"] for line in run.corpus.read_bytes().splitlines()]
    right = [cycle["predicted_label"] == gold for cycle, gold in zip(cycles, golds, strict=True)]
    shown = [hit for hit, cycle in zip(right, cycles, strict=True) if cycle["human_label"]]
    results = recording["results"]
    assert results["final_window_accuracy"] == round(sum(right[70:]) / 70, 3)
    assert results["windows"][1]["majority_baseline"] == round(
        max(map(golds[70:].count, set(golds))) / 70, 3
    )
    assert results["final_accuracy"] == round(sum(shown) / len(shown), 3)
    assert recording["setup"]["review"]["stories_reviewed"] == len(shown) < 140
    assert [cycle.get("actual") for cycle in cycles_of(empty_catalog)] == [
        cycle["human_label"] for cycle in cycles
    ]
    lines = empty_catalog.files()["a/predictions.jsonl"].splitlines()
    assert [json.loads(line)["gold"] for line in lines] == [c["human_label"] for c in cycles]
    assert empty_catalog.rows("SELECT gold FROM predictions ORDER BY n") == list(zip(golds))


def test_a_short_last_window_is_kept_but_is_not_the_final_window(add):
    results = add(window_size=14)["results"]
    assert [window["last_cycle"] for window in results["windows"]] == [14, 28, 30]
    second, short = (window["cyclotron_accuracy"] for window in results["windows"][1:])
    assert results["final_window_accuracy"] == results["post_warm_up_accuracy"] == second != short


def test_a_cut_leaves_out_later_cycles_their_cost_and_their_rubric(add):
    whole = add("whole")
    cut = add("cut", cycles=20)
    assert (whole["results"]["first_rubric_cycle"], cut["results"]["first_rubric_cycle"]) == (
        25,
        None,
    )
    assert (cut["cost"]["decision_requests"], cut["cost"]["optimizer_requests"]) == (20, 0)
    assert cut["setup"]["corpus"]["stories"] == 30
    assert cut["benchmark"]["id"] != whole["benchmark"]["id"]


def test_a_head_refit_or_an_activation_outside_a_cycle_is_no_first_rubric(short_run, add):
    refit = {"kind": "classifier-activated", "step_stage": "classifier", "cycle_number": 3}
    edit_events(short_run, lambda events: events.extend([refit, {"kind": "classifier-activated"}]))
    assert add()["results"]["first_rubric_cycle"] == 25


def test_the_benchmark_ignores_the_decision_model_and_the_item_fields(short_run, add):
    first = add("first")["benchmark"]
    set_protocol(
        short_run,
        decision_model="other",
        decision_provider="kev",
        item_fields=["text"],
        rubric_gate="strict",
    )
    second = add("second")
    assert second["benchmark"] == first
    assert second["setup"]["parameters"].items() >= {"rubric_gate": "strict"}.items()
    assert second["setup"]["parameters"]["item_fields"] == ["text"]
    canonical = json.dumps(first["inputs"], sort_keys=True, separators=(",", ":")).encode()
    assert first["id"] == f"synthetic-news-{hashlib.sha256(canonical).hexdigest()[:8]}"
    set_protocol(short_run, baseline_rubric="Publish good news.")
    third = add("third")
    assert (third["setup"]["starting_rubric"], third["setup"]["starting_rubric_text"]) == (
        "custom",
        "Publish good news.",
    )
    assert third["benchmark"]["id"] != first["id"]


@pytest.mark.parametrize(
    ("modes", "wanted", "taken", "said"),
    [
        (["reject_half"], None, "reject_half", False),
        (["all", "reject_half"], None, "all", True),
        (["all", "reject_half"], "reject-half", "reject_half", False),
    ],
)
def test_the_mode_is_the_named_one_else_the_only_one_else_all(
    empty_catalog, modes, wanted, taken, said
):
    recording = empty_catalog.add(
        "a", empty_catalog.write_run(count=10, modes=modes), window_size=10, mode=wanted
    )
    assert recording["setup"]["review"]["policy"] == taken
    assert any("taking all" in warning for warning in empty_catalog.warnings) == said


def test_several_selective_modes_need_a_choice(empty_catalog):
    with pytest.raises(InputError, match="`mode=`: casual_ten_percent, reject_half"):
        empty_catalog.add(
            "a", empty_catalog.write_run(count=10, modes=["reject_half", "casual_ten_percent"])
        )


def test_a_run_that_stopped_early_is_added_up_to_its_last_cycle(empty_catalog, short_run, add):
    edit_results(short_run, lambda results: results.update(cycles=results["cycles"][:23]))
    edit_events(short_run, lambda events: [e.clear() for e in events if e["cycle_number"] > 23])
    assert add()["cost"]["decision_requests"] == len(cycles_of(empty_catalog)) == 23
    assert "23 of the 30" in empty_catalog.warnings[0]


def test_the_oldest_protocol_is_added_with_its_gaps_named(empty_catalog, short_run, add):
    (short_run.run_dir / "protocol.json").write_text("{}")
    recording = add()
    assert (recording["setup"]["decision_model"], recording["setup"]["objective"]) == (
        None,
        "unspecified",
    )
    assert recording["engine"] == {"commit": None}
    assert any("engine commit is unknown" in warning for warning in empty_catalog.warnings)


@pytest.mark.parametrize("through_link", [False, True])
def test_the_revision_is_the_last_one_on_the_card(empty_catalog, short_run, through_link):
    empty_catalog.write(
        "runs/run.card.json",
        json.dumps({"argv": ["--decision-revision", "r1", "--decision-revision=r2"]}),
    )
    (empty_catalog.folder / "latest").symlink_to(short_run.run_dir)
    short_run = (
        short_run._replace(run_dir=empty_catalog.folder / "latest") if through_link else short_run
    )
    assert (
        empty_catalog.add("a", short_run, window_size=10)["setup"]["decision_model_detail"][
            "revision"
        ]
        == "r2"
    )


def change_usage(**usage):
    return lambda run: edit_events(run, lambda events: events[1].update(usage=usage))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda run: set_protocol(run, operational_sha256="f" * 64), "another corpus"),
        (
            lambda run: run.corpus.write_bytes(run.corpus.read_bytes().replace(b"ferry", b"boat")),
            "is not the corpus",
        ),
        (
            lambda run: run.corpus.write_text(run.corpus.read_text(), "utf-16"),
            "save it as UTF-8",
        ),
        (
            lambda run: run.corpus.write_bytes(b"\n" * 1_000_001),
            "limit of 1,000,000 rows",
        ),
        (lambda run: os.truncate(run.corpus, 2**30 + 1), "limit of 1,024 MiB"),
        (lambda run: run.corpus_manifest.unlink(), "manifest-30.json"),
        (
            lambda run: edit_json(run.corpus_manifest, lambda m: m.update(actual_count=31)),
            "manifest says 31",
        ),
        (
            lambda run: edit_corpus(run, lambda s: s[1].update(id=s[0]["id"])),
            "line 2 repeats the id",
        ),
        (
            lambda run: edit_corpus(run, lambda s: s[0].update(id="other")),
            "not in the corpus",
        ),
        (
            lambda run: edit_corpus(run, lambda s: [x.update(simulated_label="reject") for x in s]),
            "corpus says",
        ),
        (lambda run: (run.run_dir / "all/runtime.sqlite3").unlink(), "does not exist"),
        (
            lambda run: (run.run_dir / "all/runtime.sqlite3").write_text("garbage " * 99),
            "cannot read the event log",
        ),
        (
            lambda run: edit_events(run, lambda e: e.remove(predictions(e)[3])),
            "cycle 4 has no prediction",
        ),
        (
            lambda run: edit_events(run, lambda e: predictions(e)[3].update(cycle_item_id="x")),
            "another in the event",
        ),
        (
            lambda run: edit_events(run, lambda e: predictions(e)[3].update(confidence=71)),
            "from 0 to 1",
        ),
        (
            lambda run: edit_events(
                run, lambda e: predictions(e)[3].update(confidence=float("nan"))
            ),
            "confidence",
        ),
        (change_usage(input_tokens=-5), "input_tokens"),
        (change_usage(input_tokens=900.5), "input_tokens"),
        (
            change_usage(input_tokens=5, prompt_tokens_details={"cached_tokens": 9}),
            "9 cached tokens",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_run_that_does_not_add_up_is_refused_and_creates_nothing(
    empty_catalog, short_run, add, damage, message
):
    damage(short_run)
    with pytest.raises(InputError, match=message):
        add()
    assert not empty_catalog.path.exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        *(
            ({"id": id}, "not a valid id")
            for id in ["../x", "a\n", "A", "a--b", "", "_ledger", "a" * 201]
        ),
        ({"cycles": 25}, "not a multiple"),
        ({"cycles": 40}, "outside the run"),
        ({"window_size": 70}, "window_size="),
        ({"window_size": 0}, "at least 1"),
        ({"mode": "other"}, "no mode 'other'"),
        ({"title": "\udcff"}, "not valid Unicode"),
    ],
)
def test_bad_flags_are_refused_and_create_nothing(empty_catalog, add, flags, message):
    with pytest.raises(CatalogError, match=message):
        add(**flags)
    assert os.listdir(empty_catalog.folder) == ["runs"]


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\n\n"),
        lambda data: data.rstrip(),
    ],
    ids=["bom", "crlf", "blank lines", "no final newline"],
)
def test_files_that_an_editor_saved_again_give_the_same_recording(
    empty_catalog, short_run, add, resave
):
    edit_corpus(short_run, lambda stories: stories[0].update(title="Two\u2028lines ✅"))
    expected = add()
    for path in (
        short_run.corpus,
        short_run.corpus_manifest,
        short_run.run_dir / "protocol.json",
        short_run.run_dir / "all/results.json",
    ):
        path.write_bytes(resave(path.read_bytes()))
    assert timeless(add(replace=True)) == timeless(expected)
    assert empty_catalog.rows("SELECT title FROM predictions WHERE n = 1") == [
        ("Two\u2028lines ✅",)
    ]


def test_nan_and_half_an_emoji_in_what_the_engine_wrote_are_no_obstacle(
    empty_catalog, short_run, add
):
    odd = {"score": float("nan"), "text": "cut short \ud83d"}
    edit_results(
        short_run, lambda results: results["cycles"][0]["metrics"].update(odd, brier=float("nan"))
    )
    edit_events(short_run, lambda events: [event.update(odd) for event in events])
    edit_corpus(short_run, lambda stories: stories[0].update(score=float("nan")))
    assert add()["cost"]["decision_requests"] == 30
    assert cycles_of(empty_catalog)[0]["metrics"]["brier"] is None


def test_a_manifest_that_says_nothing_of_its_labels_gives_no_provenance(
    empty_catalog, short_run, add
):
    edit_json(short_run.corpus_manifest, lambda manifest: manifest.pop("label_provenance"))
    assert "synthetic labels" in add()["setup"]["corpus"]["label_provenance"]
    edit_json(short_run.corpus_manifest, lambda manifest: manifest.pop("label_disclosure"))
    add(replace=True)
    with pytest.raises(RefusedError, match="label_provenance"):
        empty_catalog.api.publish("a")


def test_a_missing_corpus_hash_and_missing_titles_are_not_passed_over_in_silence(
    empty_catalog, short_run, add
):
    edit_corpus(short_run, lambda stories: stories[0].pop("title"))
    edit_json(short_run.corpus_manifest, lambda manifest: manifest.pop("operational_sha256"))
    set_protocol(short_run, operational_sha256=None)
    assert add()["benchmark"]["id"] is None
    assert "1 of the stories have no `title`" in empty_catalog.warnings[0]
    assert "no benchmark" in empty_catalog.warnings[1]


def test_an_existing_id_needs_replace_which_says_what_it_undoes_and_keeps_other_files(
    empty_catalog, add
):
    add()
    empty_catalog.api.publish("a", featured=True)
    empty_catalog.write("catalog/a/notes.md", "mine")
    with pytest.raises(RefusedError, match="replace=True"):
        add(title="New")
    add(title="New", replace=True)
    assert empty_catalog.warnings == ["a was published, and is now a draft again"]
    assert (
        ids(empty_catalog.api, status="draft", search="new"),
        ids(empty_catalog.api, featured=True),
    ) == (["a"], [])
    assert empty_catalog.files()["a/notes.md"] == b"mine"


def test_a_finished_log_is_left_without_side_files_and_a_live_one_is_read_to_its_end(
    short_run, add
):
    log = short_run.run_dir / "all/runtime.sqlite3"
    with closing(sqlite3.connect(log)) as engine:
        engine.execute("PRAGMA journal_mode = WAL")
    before = files_under(short_run.run_dir)
    assert add()["cost"]["optimizer_requests"] == 1
    assert files_under(short_run.run_dir) == before
    with closing(sqlite3.connect(log, isolation_level=None)) as engine:
        engine.execute(
            "INSERT INTO runtime_events (payload) VALUES (?)", ['{"kind": "optimizer-response"}']
        )
        assert add(replace=True)["cost"]["optimizer_requests"] == 2
