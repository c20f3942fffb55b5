"""How the files beside this script were written. Run it with the package of commit 69097b4.

Every story, model and label is synthetic. The scratch folder's path is replaced by /synthetic.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from cyclotron_catalog import Catalog
from cyclotron_catalog.ingest.synthetic import stories, write_run

HERE = Path(__file__).parent
STORIES = 30
RUNS = [("full", "all", 1.2), ("half", "reject_half", 1.2), ("half-weak", "reject_half", 0.5)]


def add_recordings(catalog, scratch):
    for seed, (id, mode, skill) in enumerate(RUNS):
        run = write_run(scratch, id, count=STORIES, modes=[mode], skill=skill, seed=seed)
        catalog.add(
            **run._asdict(),
            id=id,
            title=f"Synthetic: {id}",
            summary="A simulated classifier on generated headlines.",
            notices=["It shows a file format, and nothing about any model."],
            tags=["synthetic"],
            window_size=10,
        )
    shutil.copyfile(run.corpus, HERE / "corpus.jsonl")
    catalog.publish("full", featured=True)

    lines = ["id,gold,label,confidence\n"]
    for n in range(100):  # right on the first 70 rows, and wrong on the rest
        lines.append(f"row-{n},{'yes' if n < 70 else 'no'},yes,0.{60 + n % 40}\n")
    (scratch / "predictions.csv").write_text("".join(lines))
    shutil.copyfile(scratch / "predictions.csv", HERE / "predictions.csv")
    catalog.import_predictions(scratch / "predictions.csv", id="imported", title="Synthetic rows")


def add_trials(trials, scratch):
    lines = []
    for n, story in enumerate(stories(60)):
        decision = story["simulated_label"] if 20 <= n < 45 else ""
        lines.append(json.dumps({"id": story["id"], "title": story["title"], "decision": decision}))
    (scratch / "backlog.jsonl").write_text("\n".join(lines) + "\n")
    trials.add_collection(
        scratch / "backlog.jsonl",
        name="backlog",
        decision_column="decision",
        corpus_ids=["synthetic-news"],
    )
    trials.save_settings("backlog", "engine=tfidf")
    trials.run_worker("backlog")
    trials.run_trial("backlog", "engine=replay,recording=full")
    trials.run_trial("backlog", "engine=replay,recording=half", queue=True)


def dump_index(path):
    """Write the index as text. Signatures are left out, as they belong to one disk."""
    with closing(sqlite3.connect(path)) as db:
        db.execute("UPDATE files SET signature = NULL")
        (application_id,) = db.execute("PRAGMA application_id").fetchone()
        pragmas = ["PRAGMA journal_mode = WAL;", f"PRAGMA application_id = {application_id};"]
        (HERE / "index.sql").write_text("\n".join([*pragmas, *db.iterdump()]) + "\n")


def main():
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        catalog = Catalog(scratch / "catalog")
        add_recordings(catalog, scratch)
        add_trials(catalog.trials, scratch)
        for path in Path(catalog.path).glob("[!.]*/**/*.json"):
            path.write_bytes(path.read_bytes().replace(folder.encode(), b"/synthetic"))
        (HERE / "listed.json").write_text(json.dumps(catalog.list(), indent=2) + "\n")
        dump_index(catalog.index_path())
        local = shutil.ignore_patterns(".cyclotron")
        shutil.copytree(catalog.path, HERE / "catalog", ignore=local)


if __name__ == "__main__":
    main()
