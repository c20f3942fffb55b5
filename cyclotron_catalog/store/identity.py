"""The random id by which a site knows a catalog and its clones.

Each id is the name of an empty file, so two branches that each made one merge without a conflict.
"""

import os
import re
from pathlib import Path

from cyclotron_catalog.store import layout

FOLDER = ".cyclotron-ids"
ID = re.compile(r"\b[0-9a-f]{32}\b")


def catalog_ids(root: str) -> set[str]:
    """The catalog's ids. It has none until it first publishes a recording."""
    return {path.name for path in Path(root, FOLDER).glob("*") if ID.fullmatch(path.name)}


def ensure_id(root: str) -> None:
    """Give the catalog an id, unless it has one. The caller holds the lock."""
    if not catalog_ids(root) and layout.is_writable(root):
        Path(root, FOLDER).mkdir(exist_ok=True)
        Path(root, FOLDER, os.urandom(16).hex()).touch()
