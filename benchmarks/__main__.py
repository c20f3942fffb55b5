"""`python -m benchmarks [PART ...]` prints the tables from which docs/performance.md is drawn."""

import argparse
import compileall
import os
import platform
import sqlite3
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import cyclotron_catalog
from benchmarks.timing import FLOOR, process, race

PARTS = (
    *("peers", "targets", "adding", "importing", "analysing"),
    *("indexing", "panel", "reviewing", "trials", "commands"),
)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
parts = parser.parse_args().parts or PARTS
if unknown := set(parts) - set(PARTS):
    parser.error(f"unknown part {unknown.pop()}")

compileall.compile_dir(Path(cyclotron_catalog.__file__).parent, quiet=1)  # as pip does
(floor,) = race(process(*FLOOR))
print(
    f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, "
    f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores. "
    f"The floor took {floor.ms} ms and {floor.mib:.0f} MiB."
)
for part in parts:
    with TemporaryDirectory() as scratch:
        import_module(f"benchmarks.{part}").run(Path(scratch))
