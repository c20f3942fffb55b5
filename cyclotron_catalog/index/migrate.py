"""Creating and upgrading the index through Alembic, inside the caller's transaction."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

import cyclotron_catalog
from cyclotron_catalog.errors import StorageError


def config() -> Config:
    """A wheel carries the migrations inside the package; a checkout has them at its top level."""
    package = Path(cyclotron_catalog.__file__).parent
    shipped = package / "_migrations"
    settings = Config()
    location = shipped if shipped.is_dir() else package.parent / "migrations"
    settings.set_main_option("script_location", str(location).replace("%", "%%"))
    return settings


def upgrade(connection: Connection, path: str, revision: str | None) -> None:
    settings = config()
    if revision and revision not in {
        s.revision for s in ScriptDirectory.from_config(settings).walk_revisions()
    }:
        raise StorageError(
            f"the index {path} is from a newer version, and was left untouched; "
            "upgrade cyclotron-catalog, or give another --index"
        )
    settings.attributes["connection"] = connection
    command.upgrade(settings, "head")
