"""Changing the ledger's live rows, which have no file and so exist only in the index."""

from sqlalchemy.exc import IntegrityError

from cyclotron_catalog.domain.trials import Run
from cyclotron_catalog.index.session import Session
from cyclotron_catalog.index.trial_rows import ledger_values
from cyclotron_catalog.index.trial_tables import ledger


def insert_run(session: Session, run: Run, lease_expires: float | None = None) -> bool:
    """Add a live run, and say whether the partial unique index gave it the collection's slot."""
    values = ledger_values(run) | {"lease_expires": lease_expires}
    try:
        with session.transaction() as connection:
            connection.execute(ledger.insert().values(values))
    except IntegrityError:
        return False
    return True


def update_run(session: Session, run_id: str, **values: object) -> None:
    with session.transaction() as connection:
        connection.execute(ledger.update().where(ledger.c.id == run_id).values(values))
