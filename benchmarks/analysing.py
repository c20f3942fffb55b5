"""`compare` and `stats`: two files against a script, and the memory of a million stories."""

import random
import sys
from pathlib import Path

from benchmarks.timing import CLI, process, race, table
from cyclotron_catalog import Catalog

LARGEST = 1_000_000
SCRIPT = """
import sys
import pandas as pd
from sklearn.metrics import accuracy_score, precision_recall_fscore_support
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

both = pd.read_csv(sys.argv[1]).merge(pd.read_csv(sys.argv[2]), on=["id", "gold"])
for side in ("label_x", "label_y"):
    right = int((both[side] == both.gold).sum())
    print(accuracy_score(both.gold, both[side]))
    print(proportion_confint(right, len(both), method="wilson"))
    print(precision_recall_fscore_support(both.gold, both[side]))
print(mcnemar(pd.crosstab(both.label_x == both.gold, both.label_y == both.gold).values).pvalue)
"""


def write_predictions(path: Path, rows: int, seed: int) -> Path:
    """A synthetic spam filter. Files of one size share their stories, each in its own order."""
    rng = random.Random(seed)
    order = list(range(rows))
    rng.shuffle(order)
    with path.open("w") as file:
        file.write("id,gold,label,prob_spam,topic\n")
        for story in order:
            is_spam = story % 3 == 0
            chance = rng.betavariate(4, 2) if is_spam else rng.betavariate(2, 4)
            gold = "spam" if is_spam else "ham"
            label = "spam" if chance > 0.5 else "ham"
            file.write(f"story-{story:07},{gold},{label},{chance:.6f},topic-{story % 20}\n")
    return path


def two_files(scratch: Path, rows: int) -> list[Path]:
    return [write_predictions(scratch / f"{name}.csv", rows, ord(name)) for name in "ab"]


def run(scratch: Path) -> None:
    against_script = []
    for rows, target in [(1_000, "0.25"), (100_000, "0.75")]:
        files = two_files(scratch, rows)
        script = process(sys.executable, "-c", SCRIPT, *files)
        ours, theirs = race(process(CLI, "compare", *files), script)
        ratio = f"{ours.seconds / theirs.seconds:.2f}"
        against_script.append([f"{rows:,}", ours.ms, theirs.ms, ratio, target])
    title = "`compare a.csv b.csv`, against a script on pandas, scikit-learn and statsmodels"
    table(title, ["Rows", "ms", "The script's ms", "Ratio", "Target"], against_script)

    catalog = Catalog(scratch / "million")
    for file in two_files(scratch, LARGEST):
        catalog.import_predictions(file)
        file.unlink()
    catalog.index_path()
    memory = []
    for command in ["stats a", "stats a --slice topic", "compare a b", "compare a b --slice topic"]:
        cost = process(CLI, *command.split(), "--catalog", catalog.path)()
        memory.append([f"`{command}`", cost.ms, f"{cost.mib:.0f}", "300"])
    table(f"Recordings of {LARGEST:,} stories", ["Command", "ms", "MiB", "Target"], memory)
