"""Run the migrations on the package's connection, or on the scratch database of alembic.ini."""

from alembic import context
from sqlalchemy import Connection, create_engine

from cyclotron_catalog.index.database import APPLICATION_ID
from cyclotron_catalog.index.tables import metadata
from cyclotron_catalog.index.views import VIEWS


def migrate(connection: Connection) -> None:
    """Views are dropped first, since SQLite refuses to alter a table under one, and created anew at the end."""
    for view in VIEWS:
        connection.exec_driver_sql(f"DROP VIEW IF EXISTS {view.name}")
    context.configure(connection=connection, target_metadata=metadata, render_as_batch=True)
    context.run_migrations()
    for view in VIEWS:
        connection.exec_driver_sql(view.ddl)
    connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    with create_engine(context.config.get_main_option("sqlalchemy.url", "")).begin() as own:
        migrate(own)
