"""Synthetic catalogs of any size."""

import json
import shutil
import time
from pathlib import Path

from cyclotron_catalog import Catalog
from cyclotron_catalog.domain.benchmark import benchmark
from cyclotron_catalog.domain.encoding import pretty, sha256
from cyclotron_catalog.domain.names import PINNED_FILES, RECORDING
from cyclotron_catalog.ingest.synthetic import stories, write_run
from cyclotron_catalog.store.files import SETTLING_NS

_DISTINCT_RUNS = 10
_PER_BENCHMARK = 50
_PER_ARM = 5
_DESCRIPTION = {"title": "Synthetic", "summary": "A synthetic run.", "notices": ["It learns."]}


class Bench:
    """A catalog of `size` recordings, r0 and up, copied from ten runs that were really added.

    Each 50 share a benchmark, as ten arms of five. A tenth are published, and a third are `wanted`.
    """

    def __init__(self, scratch: Path, size: int, count: int = 280) -> None:
        self.size = size
        self.count = count
        self.folder = scratch / f"{size}-{count}"
        self.path = self.folder / "catalog"
        self.api = Catalog(self.path, warn=lambda _: None)
        seeds = Catalog(self.folder / "seeds")
        documents = []
        for seed in range(_DISTINCT_RUNS):
            skill = 0.6 + seed / 10
            self.run = write_run(self.folder, f"run{seed}", count=count, seed=seed, skill=skill)
            documents.append(seeds.add(**self.run._asdict(), id=f"s{seed}", **_DESCRIPTION))
        for number in range(size):
            self._copy(documents[number % _DISTINCT_RUNS], number)
        self.benchmark = self.api.show("r0")["benchmark"]["id"]
        self.settle()

    def settle(self) -> None:
        """Wait until signatures can be trusted, as they can in a catalog that is at rest."""
        time.sleep(SETTLING_NS / 1e9)
        self.api.index_path()

    def _copy(self, seed: dict, number: int) -> None:
        folder = self.path / f"r{number}"
        folder.mkdir(parents=True)
        for name in PINNED_FILES:
            shutil.copyfile(self.folder / "seeds" / seed["id"] / name, folder / name)
        arm = number // _PER_ARM
        optimizer = {"optimizer_model": f"optimizer-{number // _PER_BENCHMARK}"}
        inputs = seed["benchmark"]["inputs"] | optimizer
        document = seed | {
            "id": folder.name,
            "title": f"Synthetic run number {number}",
            "status": "draft" if number % 10 else "published",
            "tags": ["synthetic", f"set-{arm}", "other" if number % 3 else "wanted"],
            "setup": seed["setup"] | optimizer | {"decision_model": f"model-{arm}"},
            "benchmark": benchmark(seed["setup"]["corpus"]["id"], inputs),
            "source": seed["source"] | {"run_key": folder.name},
        }
        (folder / RECORDING).write_bytes(pretty(document))


def write_backlog(folder: Path, rows: int, decided: int = 100, *, hashed: bool = False) -> Path:
    """A file for `collection add`, of which people have decided the first rows.

    Its ids are those of the runs. `hashed` ids are in no order, as many real ones are.
    """
    path = folder / f"backlog-{rows}.jsonl"
    with path.open("w") as file:
        for number, story in enumerate(stories(rows)):
            record = {key: story[key] for key in ("id", "title", "text")}
            if hashed:
                record["id"] = sha256(story["id"].encode())[:16]
            record["decision"] = story["simulated_label"] if number < decided else ""
            print(json.dumps(record), file=file)
    return path
