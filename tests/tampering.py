"""Altering runs and catalogs behind the program's back, and seeing what it wrote."""

import hashlib
import json

from support import edit_json

from cyclotron_catalog.ingest.synthetic.event_log import edited_events


def add_args(run, id, *more):
    flags = ["--corpus", run.corpus, "--corpus-manifest", run.corpus_manifest, "--window-size", 10]
    return ["add", run.run_dir, "--id", id, "--title", "Another title", *flags, *more]


def edit_events(run, change, mode="all"):
    """`change` gets the list of events, to alter in place."""
    with edited_events(run.run_dir / mode) as events:
        change(events)


def edit_corpus(run, change):
    """Alter the list of stories, as if the run had been made on the result."""
    stories = [json.loads(line) for line in run.corpus.read_bytes().splitlines()]
    change(stories)
    run.corpus.write_bytes(
        "".join(json.dumps(story, ensure_ascii=False) + "\n" for story in stories).encode()
    )
    digest = hashlib.sha256(run.corpus.read_bytes()).hexdigest()
    for path in (run.corpus_manifest, run.run_dir / "protocol.json"):
        edit_json(path, lambda document: document.update(operational_sha256=digest))


def repin(workspace, id, name):
    digest = hashlib.sha256((workspace.path / id / name).read_bytes()).hexdigest()
    workspace.edit(
        id, lambda recording: recording.update({f"{name.partition('.')[0]}_sha256": digest})
    )


def drop_private_part(workspace, id):
    """Leave a recording with the three files and the `source` that the original script wrote."""

    def strip(recording):
        recording["source"] = {key: recording["source"][key] for key in ("run_dir", "replicate_of")}

    workspace.edit(id, strip)
    (workspace.path / id / "private.jsonl").unlink()


def timeless(recording):
    """A recording.json without the moment at which it was added."""
    source = {key: value for key, value in recording["source"].items() if key != "added_at"}
    return recording | {"source": source}


def make_old(workspace, id):
    """Strip a recording of all that `upgrade` adds."""

    def strip(recording):
        del recording["benchmark"], recording["predictions_sha256"]
        del recording["setup"]["corpus"]["sha256"]
        del recording["setup"]["decision_model_detail"], recording["setup"]["review"]
        for block in (recording["results"], *recording["results"]["windows"]):
            for key in ("final_publish", "raw_publish", "final_accuracy", "raw_accuracy"):
                block.pop(key, None)

    workspace.edit(
        id,
        lambda f: [cycle["article"].pop("id") for cycle in f["scenarios"]["run"]["cycles"]],
        "fixture.json",
    )
    repin(workspace, id, "fixture.json")
    workspace.edit(id, strip)
    drop_private_part(workspace, id)
    (workspace.path / id / "predictions.jsonl").unlink()


def delete_index(workspace):
    for path in (workspace.path / ".cyclotron").glob("index.sqlite3*"):
        path.unlink()


def ids(catalog, **filters):
    return [row["id"] for row in catalog.list(**filters)]


def stamps(folder):
    """What changes when a file is written again, even with the same bytes."""
    paths = [
        path for path in folder.rglob("*") if path.is_file() and ".cyclotron" not in path.parts
    ]
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in paths}
