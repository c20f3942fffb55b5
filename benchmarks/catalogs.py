"""Synthetic catalogs of any size."""

import json
import shutil
import time
from pathlib import Path

from cyclotron_catalog import Catalog
from cyclotron_catalog.domain.benchmark import benchmark
from cyclotron_catalog.domain.encoding import pretty
from cyclotron_catalog.domain.names import LABELS
from cyclotron_catalog.ingest.synthetic import stories, write_run
from cyclotron_catalog.store.files import SETTLING_NS

_DISTINCT_RUNS = 10
PER_BENCHMARK = 50


class Bench:
    """`size` recordings, r0 and up, copied from ten real `add`s. A tenth are published, and a third tagged `wanted`."""

    def __init__(self, scratch: Path, size: int, count: int) -> None:
        self.size, self.name, self.folder = (
            size,
            f"{size:,} of {count:,}",
            scratch / f"{size}-{count}",
        )
        self.path = self.folder / "catalog"
        self.api = Catalog(self.path, warn=lambda _: None)
        seeds = Catalog(self.folder / "seeds")
        documents = []
        for seed in range(_DISTINCT_RUNS):
            self.run = write_run(
                self.folder, f"run{seed}", count=count, seed=seed, skill=0.6 + seed / 10
            )
            described = {
                "title": "Synthetic",
                "summary": "A synthetic run.",
                "notices": ["It learns."],
            }
            documents.append(seeds.add(**self.run._asdict(), id=f"s{seed}", **described))
        for number in range(size):
            self._copy(documents[number % _DISTINCT_RUNS], number)
        self.benchmark = self.api.show("r0")["benchmark"]["id"]
        self.predictions = write_predictions(self.folder, count)
        self.api.trials.add_collection(
            write_backlog(self.folder, count), name="backlog", decision_column="decision"
        )
        self.api.trials.save_settings("backlog", "engine=replay,recording=r0")
        self.trial = self.api.trials.run_trial("backlog").id

    def settle(self) -> None:
        """Wait until signatures can be trusted, as they can in a catalog that is at rest."""
        time.sleep(SETTLING_NS / 1e9)
        self.api.index_path()

    def _copy(self, seed: dict, number: int) -> None:
        folder = self.path / f"r{number}"
        folder.mkdir(parents=True)
        for name in ("fixture.json", "predictions.jsonl"):
            shutil.copyfile(self.folder / "seeds" / seed["id"] / name, folder / name)
        optimizer = {"optimizer_model": f"optimizer-{number // PER_BENCHMARK}"}
        document = seed | {
            "id": folder.name,
            "title": f"Synthetic run number {number}",
            "status": "draft" if number % 10 else "published",
            "tags": ["synthetic", f"set-{number // 5}", *["wanted"] * (number % 3 == 0)],
            "setup": seed["setup"] | optimizer,
            "benchmark": benchmark(
                seed["setup"]["corpus"]["id"], seed["benchmark"]["inputs"] | optimizer
            ),
        }
        (folder / "recording.json").write_bytes(pretty(document))


def write_predictions(folder: Path, rows: int) -> Path:
    path = folder / f"predictions-{rows}.csv"
    lines = (
        f"{story['id']},{story['simulated_label']},{LABELS[n % 3 == 0]},0.{n % 50 + 50},{story['title']}\n"
        for n, story in enumerate(stories(rows))
    )
    path.write_text("id,gold,label,confidence,title\n" + "".join(lines))
    return path


def write_backlog(folder: Path, rows: int, decided: int = 100) -> Path:
    path = folder / f"backlog-{rows}.jsonl"
    records = (
        {key: story[key] for key in ("id", "title", "text")}
        | {"decision": story["simulated_label"] * (n < decided)}
        for n, story in enumerate(stories(rows))
    )
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path
