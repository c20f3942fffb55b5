"""Private strings are planted in every field of every input, and looked for in every output."""

import csv
import hashlib
import json
import sqlite3
from contextlib import closing
from copy import deepcopy

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from support import Workspace, files_under

from cyclotron_catalog import CatalogError, RefusedError
from cyclotron_catalog.domain.paths import holds_path
from cyclotron_catalog.ingest.synthetic import write_run
from cyclotron_catalog.web.server import create_app

DEPLOYMENT = "kestrel-prod-7"
PATH = "/data/First Last/Kestrel Audit/kestrel.txt"
TELLTALE = "kestrel"
"""A word of every planted string, which no output may hold in any case."""

PROSE = {
    "options.title",
    "options.summary",
    "options.notices",
    "options.tags",
    "manifest.label_provenance",
    "protocol.baseline_rubric",
}
"""The fields that a person writes for the public. A path in one is refused."""

TIED = {
    "corpus.id",
    "corpus.simulated_label",
    "events.created_at",
    "events.cycle_id",
    "events.cycle_item_id",
    "events.feedback.final_answer_value",
    "events.kind",
    "events.label",
    "results.cycles.cycle_id",
    "results.cycles.human_label",
    "results.cycles.item_id",
    "results.cycles.predicted_label",
}
"""The fields that must agree with others, so that `add` refuses a run with one of them altered."""

NAMING_THE_DEPLOYMENT = {"protocol.decision_provider", "protocol.decision_model"}

NEVER_SHOWN = [
    "corpus.text",
    "corpus.unknown",
    "events.classifier_snapshot.config.rubric",
    "events.unknown",
    "manifest.unknown",
    "options.replicate_of",
    "protocol.seeded_answers",
    "protocol.unknown",
    "results.cycles.outcomes.result.unknown",
    "results.feedback_policy.unknown",
    "results.unknown",
    "card.unknown",
]
"""The fields whose every word is private."""


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """All that `add` reads for a Foundry run, as data, with every optional text present."""
    protocol = {
        "decision_provider": "foundry",
        "decision_model": DEPLOYMENT,
        "baseline_rubric": "Publish good news.",
        "seeded_answers": "cache",
        "rubric_gate": {"judge": "strict"},
        "idea_screening": {"enabled": True, "method": "vote"},
    }
    folder = tmp_path_factory.mktemp("inputs")
    run = write_run(folder, count=30, modes=["reject_half"], protocol=protocol)
    with closing(sqlite3.connect(run.run_dir / "reject_half/runtime.sqlite3")) as db:
        payloads = db.execute("SELECT payload FROM runtime_events ORDER BY id").fetchall()
    data = {
        "protocol": json.loads((run.run_dir / "protocol.json").read_bytes()),
        "manifest": json.loads(run.corpus_manifest.read_bytes()),
        "corpus": [json.loads(line) for line in run.corpus.read_bytes().splitlines()],
        "results": json.loads((run.run_dir / "reject_half/results.json").read_bytes()),
        "events": [json.loads(payload) for (payload,) in payloads],
        "card": {"argv": ["--decision-revision=r1"], "engine_commit": "abc"},
        "prices": {"name": "own", "source": "A bill."},
        "options": {
            "title": "A title",
            "summary": "A summary.",
            "notices": ["A notice."],
            "tags": ["tag"],
            "replicate_of": "set",
            "engine_commit": "abc",
        },
    }
    data["results"]["feedback_policy"] |= {"summary": "Half.", "display_name": "Half"}
    for holder in [data["manifest"], *data["corpus"]]:
        holder.update(license_url="https://example.org/licence", source_url="https://example.org")
    for event in data["events"]:
        if event["kind"] == "prediction":
            event.update(version="v1", calibration_provenance={"fit_on": "all", "method": "t"})
    for holder in [objects for part in data for objects in objects_in(data[part])]:
        if not holder.keys() <= {"publish", "reject"}:
            holder["unknown"] = "other"
    del data["options"]["unknown"], data["prices"]["unknown"]
    return data


def objects_in(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from objects_in(item)


def texts_in(value, field=""):
    """Each (field, holder, key) at which there is a text. Rows of a list share their fields."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        inner = f"{field}.{key}".lstrip(".") if isinstance(value, dict) else field
        if isinstance(item, str):
            yield inner, value, key
        elif isinstance(item, dict | list):
            yield from texts_in(item, inner)


def fields_of(inputs):
    return {field for field, _, _ in texts_in(inputs)}


def free_fields(inputs):
    return fields_of(inputs) - TIED - NAMING_THE_DEPLOYMENT


def planted(inputs, fields, secret):
    data = deepcopy(inputs)
    for field, holder, key in texts_in(data):
        if field in fields:
            holder[key] += f" {secret}"
    return data


def add(workspace, id, data):
    """Write the data out as a run, in a folder whose own path is private, and add it."""
    folder = workspace.folder / "Kestrel Audit" / id
    (folder / "run/reject_half").mkdir(parents=True)
    corpus = "".join(json.dumps(story) + "\n" for story in data["corpus"]).encode()
    pin = {"operational_sha256": hashlib.sha256(corpus).hexdigest()}
    (folder / "corpus.jsonl").write_bytes(corpus)
    for name, document in {
        "manifest.json": data["manifest"] | pin,
        "run/protocol.json": data["protocol"] | pin,
        "run/reject_half/results.json": data["results"],
        "run.card.json": data["card"],
    }.items():
        (folder / name).write_text(json.dumps(document))
    with closing(sqlite3.connect(folder / "run/reject_half/runtime.sqlite3")) as db, db:
        db.execute("CREATE TABLE runtime_events (id INTEGER PRIMARY KEY, payload TEXT)")
        rows = [[json.dumps(event)] for event in data["events"]]
        db.executemany("INSERT INTO runtime_events (payload) VALUES (?)", rows)
    name = data["prices"]["name"]
    source = json.dumps(data["prices"]["source"])
    prices = f"[{json.dumps(name)}]\ninput = 1\noutput = 1\nsource = {source}\n"
    (folder / "prices.toml").write_text(prices)
    workspace.api.add(
        folder / "run",
        id=id,
        corpus=folder / "corpus.jsonl",
        corpus_manifest=folder / "manifest.json",
        window_size=10,
        prices=folder / "prices.toml",
        optimizer_price=name,
        **data["options"],
    )


def exported(workspace, id):
    """The text of a site that has only this recording."""
    site = workspace.folder / "site"
    workspace.api.publish(id, disclose_labels=True)
    workspace.api.export_published(site)
    files = files_under(site)
    assert f"{id}/fixture.json" in files
    return "\n".join(f"{path}\n{data.decode()}" for path, data in files.items())


def reported(workspace, *ids, **options):
    path = workspace.folder / "report.html"
    workspace.api.report(*ids, output=path, **options)
    return path.read_text("utf-8")


def downloaded(workspace, query):
    response = create_app(workspace.path).test_client().get(f"/report.html?{query}")
    disposition = response.headers["Content-Disposition"]
    assert disposition.startswith("attachment")
    return f"{disposition}\n{response.text}"


def every_report(workspace):
    """The reports on `a`, on `a` against `b`, and on both as arms, written and downloaded."""
    return "\n".join(
        [
            reported(workspace, "a"),
            reported(workspace, "a", "b", force=True),
            reported(workspace, arms=True, where="id IN ('a', 'b')", force=True),
            downloaded(workspace, "id=a"),
            downloaded(workspace, "id=a&id=b&force=on"),
            downloaded(workspace, "arms=on&force=on"),
        ]
    )


def assert_no_leak(text):
    position = text.lower().find(TELLTALE)
    assert position == -1, text[max(0, position - 80) : position + 80]


def assert_no_output_leaks(workspace, inputs, fields, secret):
    add(workspace, "a", planted(inputs, fields, secret))
    another_run = planted(inputs, ["events.cycle_id", "results.cycles.cycle_id"], "again")
    add(workspace, "b", another_run)
    assert_no_leak(exported(workspace, "a") + every_report(workspace))


def test_no_field_of_a_run_carries_a_deployments_name_out(empty_catalog, inputs):
    assert_no_output_leaks(empty_catalog, inputs, free_fields(inputs), DEPLOYMENT.title())


def test_no_field_that_the_run_wrote_carries_a_path_out(empty_catalog, inputs):
    assert_no_output_leaks(empty_catalog, inputs, free_fields(inputs) - PROSE, PATH)


def test_what_is_private_by_its_place_stays_whatever_it_says(empty_catalog, inputs):
    assert set(NEVER_SHOWN) <= fields_of(inputs)
    assert_no_output_leaks(empty_catalog, inputs, NEVER_SHOWN, TELLTALE)


@pytest.mark.parametrize("field", sorted(PROSE))
def test_a_path_in_prose_stops_every_output(empty_catalog, inputs, field):
    add(empty_catalog, "a", planted(inputs, [field], PATH))
    for output in (exported, reported):
        with pytest.raises(RefusedError, match="local path"):
            output(empty_catalog, "a")
    client = create_app(empty_catalog.path).test_client()
    refused = client.get("/report.html?id=a", follow_redirects=True)
    assert "Content-Disposition" not in refused.headers
    assert "local path" in refused.text


@pytest.mark.parametrize("field", sorted(TIED))
def test_a_field_that_is_tied_to_others_takes_no_secret(empty_catalog, inputs, field):
    with pytest.raises(CatalogError):
        add(empty_catalog, "a", planted(inputs, [field], PATH))


spelled_deployments = st.builds(
    lambda case, separator: case(DEPLOYMENT.replace("-", separator)),
    st.sampled_from([str.lower, str.upper, str.title]),
    st.sampled_from("-_ ."),
)
spelled_paths = st.builds(
    lambda root, folders: root + root[-1].join([*folders, "Kestrel Audit", "x.csv"]),
    st.sampled_from(["/data/", "/Users/", "~/", "C:\\", "\\\\server\\", "file:///"]),
    st.lists(st.sampled_from(["First Last", "it's (new)", "données", "a.b"]), max_size=2),
)


@settings(max_examples=8, phases=[Phase.generate])
@given(
    secret=spelled_deployments | spelled_paths,
    sentence=st.sampled_from(["{}", "({})", "see:{}, then", '"{}"', "\n{}\n"]),
)
def test_no_spelling_of_a_secret_is_exported(tmp_path_factory, inputs, secret, sentence):
    workspace = Workspace(tmp_path_factory.mktemp("spelling"))
    fields = free_fields(inputs)
    if holds_path(secret):
        fields -= PROSE
    add(workspace, "a", planted(inputs, fields, sentence.format(secret)))
    assert_no_leak(exported(workspace, "a"))


def test_no_column_of_an_import_carries_a_path_into_a_report(empty_catalog):
    home = "/data/Kestrel Audit"
    folder = empty_catalog.folder / "Kestrel Audit"
    folder.mkdir()
    for id, stride in [("a", 3), ("b", 4)]:
        with open(folder / f"{id}.csv", "w", newline="") as file:
            rows = csv.writer(file)
            rows.writerow(["id", "title", "gold", "label", "origin", f"{home}/heading"])
            for n in range(24):
                labels = [f"{home}/class-{n % 2}", f"{home}/class-{n // stride % 2}"]
                rows.writerow([f"{home}/{n}.jpg", f"From {home}/{n}", *labels, TELLTALE, "x"])
        empty_catalog.api.import_predictions(
            folder / f"{id}.csv", id=id, model=f"{home}/{id}.gguf", replicate_of=f"{home}/set"
        )
    reports = every_report(empty_catalog)
    assert "3.jpg" in reports
    assert_no_leak(reports)
