"""Whether this version, with this key, may use the database."""

from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from memories.errors import ConflictError
from memories.ledger import reanalysis
from memories.ledger.key_check import require_the_ledgers_key


def needs_migrating() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes())) or reanalysis.is_due()


def require_usable() -> None:
    if needs_migrating():
        raise ConflictError("The database is not up to date. Run `confidante migrate` first.")
    require_the_ledgers_key()


def disconnect() -> None:
    """The pool too: neither its connections nor its threads may be forked."""
    connection.close()
    if close_pool := getattr(connection, "close_pool", None):
        close_pool()
