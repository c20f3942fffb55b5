"""`python -m benchmarks [PART ...]` prints the tables of docs/performance.md."""

import argparse
import compileall
import os
import platform
import sqlite3
from pathlib import Path
from tempfile import TemporaryDirectory

import cyclotron_catalog
from benchmarks import commands, panel, peers, targets
from benchmarks.catalogs import Bench
from benchmarks.timing import FLOOR, process, race

PARTS = ("peers", "targets", "panel", "commands")
CATALOGS = ("50x280", "500x280", "5000x280", "50x2800")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default"
)
parser.add_argument("--catalogs", nargs="+", default=CATALOGS, metavar="RECORDINGSxSTORIES")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - set(PARTS):
    parser.error(f"unknown part {unknown.pop()}")

compileall.compile_dir(
    Path(cyclotron_catalog.__file__).parent, quiet=1
)  # as an installed package is
(floor,) = race(process(*FLOOR))
print(
    f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, {platform.system()} {platform.machine()}, "
    f"{os.cpu_count()} cores. The floor took {floor.ms} ms and {floor.mib:.0f} MiB."
)
with TemporaryDirectory() as folder:
    scratch = Path(folder)
    benches = [Bench(scratch, *map(int, size.split("x"))) for size in arguments.catalogs]
    parts = {
        "peers": peers.run,
        "targets": lambda b: targets.run(b, scratch),
        "panel": panel.run,
        "commands": commands.run,
    }
    for part in arguments.parts or PARTS:
        parts[part](benches)
