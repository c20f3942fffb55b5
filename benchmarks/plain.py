"""What a script with nothing but `json` does: the yardstick for `list`, `add` and a rebuild."""

import json
import os
import sys


def load(path):
    with open(path, "rb") as file:
        return json.load(file)


def folders(catalog):
    return [f"{catalog}/{name}" for name in sorted(os.listdir(catalog)) if name[0] not in "._"]


def search(catalog, status):
    documents = (load(f"{folder}/recording.json") for folder in folders(catalog))
    return [
        (d["id"], d["title"]) for d in documents if d["status"] == status and "wanted" in d["tags"]
    ]


def parse_catalog(catalog):
    for folder in folders(catalog):
        load(f"{folder}/recording.json")
        load(f"{folder}/fixture.json")
        for name in ("predictions.jsonl", "private.jsonl"):
            with open(f"{folder}/{name}", "rb") as file:
                for line in file:
                    json.loads(line)


def parse_run(mode_folder):
    import sqlite3

    results = load(f"{mode_folder}/results.json")
    for (payload,) in sqlite3.connect(f"{mode_folder}/runtime.sqlite3").execute(
        "SELECT payload FROM runtime_events"
    ):
        json.loads(payload)
    return len(results["cycles"])


if __name__ == "__main__":
    print(
        {"search": search, "parse-catalog": parse_catalog, "parse-run": parse_run}[sys.argv[1]](
            *sys.argv[2:]
        )
    )
