"""Run the migrations on the package's connection, or on the scratch database of alembic.ini."""

from alembic import context
from sqlalchemy import Connection, create_engine

from cyclotron_catalog.index.database import APPLICATION_ID, PROJECTION
from cyclotron_catalog.index.tables import metadata
from cyclotron_catalog.index.views import VIEWS


def migrate(connection: Connection) -> None:
    """Create the tables, then the views, and stamp the file as an index of this version.

    Any views are dropped first, since SQLite refuses to alter a table under one.
    """
    for view in VIEWS:
        connection.exec_driver_sql(f"DROP VIEW IF EXISTS {view.name}")
    context.configure(connection=connection, target_metadata=metadata, render_as_batch=True)
    context.run_migrations()
    for view in VIEWS:
        connection.exec_driver_sql(view.ddl)
    connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.exec_driver_sql(f"PRAGMA user_version = {PROJECTION}")


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    with create_engine(context.config.get_main_option("sqlalchemy.url", "")).begin() as own:
        migrate(own)
