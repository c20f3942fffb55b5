"""What the tests of trials share: synthetic collections, and engines that really plug in."""

import json
import os
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from cyclotron_catalog.ingest.synthetic import stories
from cyclotron_catalog.trials.engines import ENTRY_POINT_GROUP, Engine

NAME = "backlog"
MODEL = "Xenova/all-MiniLM-L6-v2"


class Echo(Engine):
    """Reads its answer from the text, as in `publish 0.9`. It notes each load and text in `log`."""

    options = {"log": ""}  # noqa: RUF012

    def __init__(self, options):
        self.log = options["log"]
        self.note("loaded")

    def note(self, line):
        if self.log:
            with open(self.log, "a") as file:
                print(line, file=file)

    def classifier(self, preset, labels, examples):
        def answer(text):
            self.note(text)
            label, score = text.split()[:2]
            return label, float(score)

        return lambda texts: [answer(text) for text in texts]


class Gated(Engine):
    """Answers one batch, makes the file `waiting` in the folder `gate`, and waits for `open`."""

    options = {"gate": None}  # noqa: RUF012

    def __init__(self, options):
        self.gate = Path(options["gate"])
        self.batches = 0

    def classifier(self, preset, labels, examples):
        def classify(texts):
            self.batches += 1
            if self.batches > 1:
                (self.gate / "waiting").touch()
                wait_until((self.gate / "open").exists)
            if self.batches == 2:
                time.sleep(0.25)  # a trial looks for a cancellation a few times a second
            return [("publish", 0.9)] * len(texts)

        return classify


class Parrot(Engine):
    """Knows the texts that it learned and no other, so that any leak shows as an answer."""

    learning_presets = ("default",)

    def classifier(self, preset, labels, examples):
        known = {" ".join(text.casefold().split()): verdict for text, verdict in examples}
        return lambda texts: [(known.get(" ".join(text.casefold().split())), 1.0) for text in texts]


class Counting(Engine):
    """Always answers `publish`, with a score of one thousandth for each example that it learned."""

    learning_presets = ("default",)

    def classifier(self, preset, labels, examples):
        return lambda texts: [("publish", len(examples) / 1000)] * len(texts)


class Faulty(Engine):
    presets = ("raises", "short", "wild", "exits")
    options = {"status": "503"}  # noqa: RUF012

    def __init__(self, options):
        self.status = options["status"]

    def classifier(self, preset, labels, examples):
        if preset == "raises":
            raise ConnectionError(f"the host said {self.status}")
        if preset == "exits":
            raise SystemExit(3)
        return lambda texts: (
            [("publish", 0.5)] if preset == "short" else [("publish", 87)] * len(texts)
        )


class Needy(Engine):
    extra = "trials"
    modules = ("a_module_that_is_not_installed",)


def install(folder, monkeypatch, entry_points):
    """Make `folder` a site with one distribution, for this process and those that it starts."""
    info = folder / "plug_ins-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: plug-ins\nVersion: 1.0\n")
    lines = [
        f"[{ENTRY_POINT_GROUP}]",
        *(f"{name} = {target}" for name, target in entry_points.items()),
    ]
    (info / "entry_points.txt").write_text("\n".join(lines))
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=":")
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=":")


PLUG_INS = (Echo, Gated, Parrot, Counting, Faulty, Needy)


def encoder_files():
    """Download the files of a real sentence encoder. Outside CI, skip the test if that fails."""
    from huggingface_hub import hf_hub_download

    try:
        names = ("onnx/model.onnx", "tokenizer.json")
        return {name: Path(hf_hub_download(MODEL, name, token=False)) for name in names}
    except Exception as error:  # what an unreachable hub raises depends on the client's version
        if os.environ.get("CI"):
            raise
        pytest.skip(f"{MODEL} cannot be downloaded: {error}")


def add_rows(workspace, rows, **flags):
    file = workspace.write("stories.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    decided = {"decision_column": "decision"} if any("decision" in row for row in rows) else {}
    return workspace.api.trials.add_collection(file, **{"name": NAME} | decided | flags)


def add_titles(workspace, *pairs, **flags):
    """A story for each (title, decision), with the ids s0, s1 and so on."""
    return add_rows(
        workspace,
        [{"id": f"s{n}", "title": t, "decision": d} for n, (t, d) in enumerate(pairs)],
        **flags,
    )


def synthetic(count, decided):
    """Synthetic stories, of which the first `decided` have a decision."""
    return [
        {
            "id": s["id"],
            "title": s["title"],
            "text": s["text"],
            "decision": s["simulated_label"] if n < decided else "",
        }
        for n, s in enumerate(stories(count))
    ]


def measure(workspace, *configs, **options):
    run = workspace.api.trials.run_trial(NAME, configs, **options)
    assert run.status == "succeeded", run.error
    return run.result


def work(workspace, config=None, **options):
    if config:
        workspace.api.trials.save_settings(NAME, config)
    run = workspace.api.trials.run_worker(NAME, **options)
    assert run.status == "succeeded", run.error
    return run.result


def verdicts(workspace):
    return dict(workspace.rows("SELECT story_id, label FROM verdicts"))


def decisions(workspace):
    return dict(workspace.rows("SELECT story_id, label FROM decisions"))


def in_the_index(workspace, statement):
    """Go round the catalog, as a plain SQLite client does."""
    with closing(sqlite3.connect(workspace.path / ".cyclotron/index.sqlite3")) as db, db:
        return db.execute(statement).fetchall()


def delete_index(workspace):
    for file in (workspace.path / ".cyclotron").glob("index.sqlite3*"):
        file.unlink()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


@contextmanager
def started(workspace, *args):
    """Start a command that obeys Ctrl-C, even where the tests were told to ignore it."""
    with subprocess.Popen(
        workspace.argv(*args),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            process.kill()
