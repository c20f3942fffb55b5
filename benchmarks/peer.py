"""Load or search a peer, in the peers' own environment.

Usage: peer.py signac|signac-cache|mlflow load|search|time STORE CATALOG|STATUS
"""

import json
import sys
import time
from pathlib import Path
from statistics import median


def recordings(catalog):
    return [
        json.loads(path.read_bytes()) for path in sorted(Path(catalog).glob("r*/recording.json"))
    ]


def summary(document):
    """The fields of `list`, which is all that a peer is asked to hold."""
    texts = {key: document[key] for key in ("id", "status", "title")} | dict.fromkeys(
        document["tags"], "yes"
    )
    figures = {
        key: document["results"][key] for key in ("final_window_accuracy", "first_rubric_cycle")
    }
    return texts, figures | {"usd_total": document["cost"]["usd_total"]}


def load_signac(store, catalog):
    import signac

    project = signac.init_project(store)
    for texts, figures in map(summary, recordings(catalog)):
        job = project.open_job(texts | figures).init()
        job.document = texts | figures
    project.update_cache()


def search_signac(store, status):
    """In the job documents, where signac keeps whatever can change, such as a status or a tag."""
    import signac

    jobs = signac.get_project(store).find_jobs({"doc.status": status, "doc.wanted": "yes"})
    return [job.cached_statepoint for job in jobs]


def search_signac_cache(store, status):
    """Search the cache of state points, which signac does not check against its files."""
    import signac

    jobs = signac.get_project(store).find_jobs({"status": status, "wanted": "yes"})
    return [job.cached_statepoint for job in jobs]


def _mlflow(store):
    from mlflow import MlflowClient

    return MlflowClient(f"sqlite:///{store}/mlflow.db")


def load_mlflow(store, catalog):
    from mlflow.entities import Metric

    client = _mlflow(store)
    for texts, figures in map(summary, recordings(catalog)):
        run = client.create_run("0", tags=texts)
        client.log_batch(
            run.info.run_id, [Metric(key, value, 0, 0) for key, value in figures.items()]
        )


def search_mlflow(store, status):
    return _mlflow(store).search_runs(
        ["0"], f"tags.status = '{status}' and tags.wanted = 'yes'", max_results=50_000
    )


if __name__ == "__main__":
    peer, action, store, last = sys.argv[1:]
    search = {
        "signac": search_signac,
        "signac-cache": search_signac_cache,
        "mlflow": search_mlflow,
    }[peer]
    if action == "load":
        {"signac": load_signac, "mlflow": load_mlflow}[peer](store, last)
    elif action == "search":
        print(len(search(store, last)))
    else:
        found = len(search(store, last))
        seconds = []
        for _ in range(15):
            started = time.perf_counter()
            search(store, last)
            seconds.append(time.perf_counter() - started)
        print(found, median(seconds))
