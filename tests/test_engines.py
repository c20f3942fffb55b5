import random
import re
import subprocess
import sys
import tomllib

import pytest
from support import CHECKOUT
from trial_support import (
    MODEL,
    NAME,
    add_rows,
    add_titles,
    decisions,
    encoder_files,
    install,
    measure,
    synthetic,
    work,
)

from cyclotron_catalog.errors import CatalogError, InputError
from cyclotron_catalog.trials.engines import ENTRY_POINT_GROUP

TOPICS = {"sport": "sports, matches and athletes", "food": "cooking, meals and recipes"}
HEADLINES = [
    ("The striker scored twice in the cup final", "sport"),
    ("A sprinter breaks the record at the Olympics", "sport"),
    ("Simmer the onions in butter until soft", "food"),
    ("How to bake a lemon cake", "food"),
]


@pytest.fixture
def reviewed(empty_catalog):
    """One selectively reviewed recording of 140 stories, and a collection of those and one more."""
    run = empty_catalog.write_run(count=140, modes=["reject_half"])
    empty_catalog.add("half", run)
    empty_catalog.api.trials.add_collection(run.corpus, name=NAME)
    add_rows(
        empty_catalog,
        [
            {"id": "new", "title": "Not recorded"},
            {"id": "old", "title": "Nor this", "decision": "reject"},
        ],
    )
    return empty_catalog


@pytest.mark.parametrize("preset", ["final", "raw"])
def test_a_replay_agrees_as_its_recording_did_and_counts_the_stories_that_it_lacks_apart(
    reviewed, preset
):
    ((scored, right),) = reviewed.rows(
        f"SELECT count(*), sum({preset}_right) FROM outcomes WHERE revealed"
    )
    (c,) = measure(reviewed, f"engine=replay,recording=half,preset={preset}")["configurations"]
    assert (c["verdicts"], c["agreed"], c["pending"]) == (scored, right, 140 - scored)
    assert (c["lacking"], c["lacking_undecided"], c["seconds_per_story"], c["projected_hours"]) == (
        1,
        1,
        None,
        None,
    )
    assert reviewed.warnings == []


def test_a_replay_applies_the_floor_to_the_stored_probabilities(reviewed):
    work(reviewed, "engine=replay,recording=half,floor=0.7")
    kept = "CASE WHEN confidence > 0.7 THEN final_label END"
    expected = f"SELECT story_id, {kept} FROM outcomes WHERE NOT revealed"
    assert decisions(reviewed) == dict(reviewed.rows(expected))
    assert None in decisions(reviewed).values()


def test_no_test_or_promise_rests_on_verdicts_that_the_replayed_run_chose_to_reveal(reviewed):
    replay = "engine=replay,recording=half"
    configs = (replay, f"{replay},preset=raw", "preset=words", "preset=chars")
    result = measure(reviewed, *configs, target=0.5)
    assert [(test["a"], test["b"]) for test in result["tests"]] == [(3, 4)]
    promised = [measured["safe_floor"] for measured in result["configurations"]]
    assert promised == [None, None, 0, 0]
    assert "No test or promise is given for configurations 1 and 2" in result["conclusion"]


@pytest.mark.parametrize("source", ["people", "a full review"])
def test_a_replay_is_tested_on_verdicts_that_exist_whatever_it_revealed(reviewed, source):
    if source == "people":
        rows = synthetic(140, decided=140)
        add_rows(reviewed, [{"id": row["id"], "decision": row["decision"]} for row in rows])
    else:
        reviewed.add("full", reviewed.write_run("full", count=140, modes=["all"]))
    replay = "engine=replay,recording=half"
    (test,) = measure(reviewed, replay, f"{replay},preset=raw")["tests"]
    assert (test["scored"], test["p"] is None) == (140, False)


def test_replacing_the_replayed_recording_makes_its_stories_pending(empty_catalog):
    def record(label):
        file = empty_catalog.write(
            "answers.csv", f"id,gold,label\ns0,publish,{label}\ns1,reject,reject\n"
        )
        empty_catalog.api.import_predictions(
            file, id="model", title="A model", replace=label == "reject"
        )

    record("publish")
    add_titles(empty_catalog, ("a", ""), ("b", ""))
    assert work(empty_catalog, "engine=replay,recording=model")["decided"] == 2
    assert "not of a corpus linked to backlog" in empty_catalog.warnings[0]
    record("reject")
    assert empty_catalog.api.trials.preview(NAME).pending == 2
    with pytest.raises(InputError, match="no floor but 0"):
        empty_catalog.api.trials.preview(NAME, "floor=0.5")


def test_a_replay_trial_imports_no_extra(reviewed):
    script = (
        "import sys; from cyclotron_catalog import Catalog;"
        "run = Catalog(sys.argv[1]).trials.run_trial('backlog', 'engine=replay,recording=half');"
        "print(run.status, {'sklearn', 'numpy', 'onnxruntime'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script, reviewed.path], text=True)
        == "succeeded set()\n"
    )


@pytest.mark.parametrize(
    "config", ["preset=words", "preset=chars", "engine=embedding,preset=learned"]
)
def test_a_learner_finds_real_labels_and_falls_to_chance_on_shuffled_ones(empty_catalog, config):
    if "embedding" in config:
        encoder_files()
    rows = synthetic(200, decided=200)
    add_rows(empty_catalog, rows)
    assert measure(empty_catalog, config)["configurations"][0]["macro_f1"] > 0.75
    shuffled = random.Random(0).sample([row["decision"] for row in rows], 200)
    add_rows(
        empty_catalog,
        [row | {"decision": label} for row, label in zip(rows, shuffled, strict=True)],
    )
    assert 0.35 < measure(empty_catalog, config)["configurations"][0]["macro_f1"] < 0.6


def test_no_label_applies_is_learned_like_any_label(empty_catalog):
    pairs = [
        (f"{word} {n}", label)
        for n in range(10)
        for word, label in [("goal", "sport"), ("advert", "skip")]
    ]
    add_titles(empty_catalog, *pairs, ("advert", ""), ("goal", ""), none_label="skip")
    assert measure(empty_catalog)["configurations"][0]["agreement"] == 1
    work(empty_catalog)
    assert decisions(empty_catalog) == {"s20": None, "s21": "sport"}


def test_zero_shot_by_hub_name_needs_only_the_descriptions(empty_catalog):
    encoder_files()
    add_titles(
        empty_catalog,
        *((title * 200, "") for title, _ in HEADLINES),
        labels={"a": TOPICS["sport"], "b": TOPICS["food"]},
    )
    work(empty_catalog, f"engine=embedding,model={MODEL}")
    assert decisions(empty_catalog) == {"s0": "a", "s1": "a", "s2": "b", "s3": "b"}


def test_a_model_loads_from_a_folder_and_other_files_there_make_stories_pending(
    empty_catalog, monkeypatch
):
    files = encoder_files()
    folder = empty_catalog.folder / "model"
    folder.mkdir()
    (folder / "model.onnx").symlink_to(files["onnx/model.onnx"])
    tokenizer = empty_catalog.write("model/tokenizer.json", files["tokenizer.json"].read_bytes())
    add_titles(empty_catalog, *((title, "") for title, _ in HEADLINES), labels=TOPICS)
    monkeypatch.chdir(empty_catalog.folder)
    assert work(empty_catalog, "engine=embedding,model=model")["settings"]["model"] == str(folder)
    assert [label for _, label in sorted(decisions(empty_catalog).items())] == [
        label for _, label in HEADLINES
    ]
    assert empty_catalog.api.trials.preview(NAME).pending == 0
    tokenizer.write_bytes(tokenizer.read_bytes() + b"\n")
    assert empty_catalog.api.trials.preview(NAME).pending == 4


def test_zero_shot_is_refused_a_lone_label(empty_catalog):
    add_titles(empty_catalog, *HEADLINES[:2])
    refusal = empty_catalog.refused("trial", "run", NAME, "--config", "engine=embedding")
    assert "too few labels are active" in refusal
    assert "collection add --label" in refusal


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("absent_module:Engine", "No module named"),
        ("raising:Engine", "no key"),
        ("json:loads", "not a subclass"),
    ],
)
def test_a_broken_plug_in_is_named(empty_catalog, monkeypatch, target, message):
    install(empty_catalog.folder / "site", monkeypatch, {"broken": target})
    empty_catalog.write("site/raising.py", "raise KeyError('no key')")
    add_titles(empty_catalog, ("a", ""))
    with pytest.raises(CatalogError, match=f"cannot load the engine broken.*{message}"):
        empty_catalog.api.trials.preview(NAME, "engine=broken")


def test_the_documented_plug_in_installs_and_runs(empty_catalog, monkeypatch):
    page = (CHECKOUT / "docs/engines.md").read_text()
    (source,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    (project,) = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    install(
        empty_catalog.folder / "site",
        monkeypatch,
        tomllib.loads(project)["project"]["entry-points"][ENTRY_POINT_GROUP],
    )
    empty_catalog.write("site/keyword_engine.py", source)
    add_titles(
        empty_catalog, ("Sports day", "sport"), ("Cooking meals", ""), ("Rain", ""), labels=TOPICS
    )
    trial = empty_catalog.json("trial", "run", NAME, "--config", "engine=keywords")
    assert trial["result"]["configurations"][0]["agreement"] == 1
    empty_catalog.ok("trial", "use", trial["id"], 1)
    empty_catalog.ok("worker", "run", NAME)
    assert decisions(empty_catalog) == {"s1": "food", "s2": None}
