"""`import`, against reading the same CSV into dicts: time, memory and the bytes stored."""

import random
import shutil
import sys
from pathlib import Path

from benchmarks.timing import CLI, Probe, process, race, table

READ_INTO_DICTS = "import csv, sys; list(csv.DictReader(open(sys.argv[1], newline='')))"


def run(scratch: Path) -> None:
    catalog = scratch / "imported"

    def importing(file: Path) -> Probe:
        return process(
            CLI, "import", file, "--catalog", catalog, before=lambda: shutil.rmtree(catalog, True)
        )

    usual = _write_spam(scratch / "usual.csv", 100_000)
    reading = process(sys.executable, "-c", READ_INTO_DICTS, usual)
    ours, floor = race(importing(usual), reading, budget_s=15)
    stored = sum(file.stat().st_size for file in (catalog / "usual").iterdir())
    large = importing(_write_spam(scratch / "large.csv", 1_000_000))()
    wide = importing(_write_wide(scratch / "wide.csv", rows=10_000, labels=1000))()
    shutil.rmtree(catalog)
    table(
        "`import` into a new catalog",
        ["", "measured", "target"],
        [
            [
                "100,000 rows, time against `DictReader`",
                f"{ours.seconds / floor.seconds:.1f} x",
                "8 x",
            ],
            ["100,000 rows, memory against it", f"{ours.mib / floor.mib:.1f} x", "2 x"],
            ["bytes stored, against the CSV", f"{stored / usual.stat().st_size:.1f} x", "9 x"],
            ["1,000,000 rows", f"{large.mib:,.0f} MiB, {large.ms} ms", "500 MiB"],
            ["10,000 rows of 1,000 probabilities", f"{wide.mib:,.0f} MiB, {wide.ms} ms", ""],
        ],
    )


def _write_spam(path: Path, rows: int) -> Path:
    draw = random.Random(0)
    with path.open("w") as file:
        file.write("id,gold,label,prob_spam,topic\n")
        for row in range(rows):
            p = draw.random()
            gold = "spam" if draw.random() < p else "ham"
            label = "spam" if p >= 0.5 else "ham"
            topic = draw.choice(["arts", "sport", "tech", "world"])
            file.write(f"s{row},{gold},{label},{p:.4f},{topic}\n")
    return path


def _write_wide(path: Path, rows: int, labels: int) -> Path:
    draw = random.Random(0)
    with path.open("w") as file:
        file.write(
            ",".join(["id,gold,label", *(f"prob_{label}" for label in range(labels))]) + "\n"
        )
        for row in range(rows):
            answer = draw.randrange(labels)
            cells = [f"{0.5 / (labels - 1):.6f}"] * labels
            cells[answer] = "0.5"
            file.write(f"{row},{row % labels},{answer},{','.join(cells)}\n")
    return path
