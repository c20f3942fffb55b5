"""The review loop at scale: `collection list` grows linearly, and the queue stays quick."""

import json
import random
import shutil
import time
from pathlib import Path

from benchmarks.timing import CLI, FLOOR, call, process, race, table
from cyclotron_catalog import Catalog
from cyclotron_catalog.ingest.synthetic import write_run
from cyclotron_catalog.store.files import SETTLING_NS
from cyclotron_catalog.web.server import create_app

NAME = "backlog"
QUEUE = f"/workers/{NAME}/queue"
RECORDINGS = 5_000


def _collection(folder: Path, count: int) -> Catalog:
    """Synthetic stories, of which people decided a tenth and the worker left half of the rest."""
    rng = random.Random(0)
    folder.mkdir()
    with open(folder / "stories.csv", "w") as file:
        file.write("id,title,decision\n")
        for n in range(count):
            title = " ".join(f"w{rng.randrange(5000)}" for _ in range(12))
            decision = rng.choice(["publish", "reject"]) if n % 10 == 0 else ""
            file.write(f"s{n},{title},{decision}\n")
    catalog = Catalog(folder / "catalog")
    catalog.trials.add_collection(folder / "stories.csv", name=NAME, decision_column="decision")
    catalog.trials.save_settings(NAME, "floor=0.6")
    catalog.trials.run_worker(NAME)
    return catalog


def _add_recordings(catalog: Catalog, folder: Path) -> None:
    """Copies of one synthetic recording, of a corpus that is not the collection's."""
    catalog.add(**write_run(folder / "runs", "r", count=70)._asdict(), id="r", title="A run")
    first = Path(catalog.path, "r")
    document = json.loads((first / "recording.json").read_text())
    for n in range(1, RECORDINGS):
        copy = shutil.copytree(first, first.with_name(f"r{n}"))
        (copy / "recording.json").write_text(json.dumps(document | {"id": f"r{n}"}))


def _row(name: str, catalog: Catalog) -> list[str]:
    time.sleep(SETTLING_NS / 1e9)
    client = create_app(catalog.path).test_client()

    def show() -> None:
        if client.get(QUEUE).status_code != 200:
            raise RuntimeError("the queue's page failed")

    def decide() -> None:
        story = catalog.trials.queue_head(NAME).story
        client.post(f"{QUEUE}/decide?story={story.id}", data={"label": "publish"})

    listing = process(CLI, "collection", "list", "--catalog", catalog.path)
    floor, listed = race(process(*FLOOR), listing)
    page, after, decision = race(call(show), call(show, before=decide), call(decide))
    ratio = f"{listed.seconds / floor.seconds:.1f}"
    return [name, listed.ms, ratio, page.ms, after.ms, decision.ms]


def run(scratch: Path) -> None:
    rows = [_row("20,000 stories", _collection(scratch / "small", 20_000))]
    large = _collection(scratch / "large", 200_000)
    rows.append(_row("200,000 stories", large))
    _add_recordings(large, scratch / "large")
    rows.append(_row(f"200,000 stories, {RECORDINGS:,} recordings", large))
    headings = ["`collection list`", "x floor", "Queue's page", "After a decision", "A decision"]
    table("The review loop: ms", ["Catalog", *headings], rows)
