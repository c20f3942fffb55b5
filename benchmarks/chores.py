"""`edit` and `retire` of a large recording against a small one. Neither reads the stories."""

from itertools import count
from pathlib import Path

from benchmarks.timing import CLI, Probe, process, race, table
from cyclotron_catalog import Catalog

SMALL = 100
LARGE = 100_000


def run(scratch: Path) -> None:
    """Print what each command costs at both sizes. The target for both ratios is 1.5."""
    catalogs = [_imported(scratch, stories) for stories in (SMALL, LARGE)]
    rows = []
    for name, probe in [("`edit`", _edit), ("`retire`", _retire)]:
        small, large = race(*map(probe, catalogs), budget_s=10)
        rows.append(
            [
                name,
                f"{small.ms} ms, {small.mib:.0f} MiB",
                f"{large.ms} ms, {large.mib:.0f} MiB",
                f"{large.seconds / small.seconds:.2f}",
                f"{large.mib / small.mib:.2f}",
            ]
        )
    headings = ["command", f"{SMALL:,} stories", f"{LARGE:,} stories", "time", "memory"]
    table("Changing a description or a status", headings, rows)


def _imported(scratch: Path, stories: int) -> Catalog:
    """A catalog of one synthetic import, `table`, with its stories indexed."""
    file = scratch / f"chores-{stories}.csv"
    lines = (f"story-{n},{'ab'[n % 2]},{'abb'[n % 3]}\n" for n in range(stories))
    file.write_text("id,gold,label\n" + "".join(lines))
    catalog = Catalog(scratch / f"chores-{stories}", warn=lambda _: None)
    catalog.import_predictions(file, id="table", title="Synthetic predictions")
    catalog.index_path()
    return catalog


def _edit(catalog: Catalog) -> Probe:
    titles = (f"Title {number}" for number in count())
    return process(CLI, "edit", "table", "--title", lambda: next(titles), "--catalog", catalog.path)


def _retire(catalog: Catalog) -> Probe:
    command = [CLI, "retire", "table", "--catalog", catalog.path]
    return process(*command, before=lambda: catalog.unpublish("table"))
