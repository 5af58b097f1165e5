"""The tables as a given set of migrations leaves them, which need not be today's."""

from collections.abc import Sequence

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, models
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from governance.models import AuditEntry
from memories.errors import InvalidError
from memories.ledger import guards
from memories.models import Event

Migrations = Sequence[tuple[str, str]]

# A restore must not revive a session that was ended, a link that was used, or an old lock-out.
NOT_KEPT = {"sessions.session", "governance.link", "governance.cacheentry"}


def applied() -> Migrations:
    return sorted(MigrationLoader(connection).applied_migrations)


def models_at(migrations: Migrations, *, of: str) -> dict[str, type[models.Model]]:
    loader = MigrationLoader(None)
    if not set(migrations) <= set(loader.graph.nodes):
        raise InvalidError(of, "was made by a newer version of Confidante; upgrade this one")
    every = loader.project_state(list(migrations)).apps.get_models(include_auto_created=True)
    labelled = {model._meta.label_lower: model for model in every}
    return {label: model for label, model in labelled.items() if label not in NOT_KEPT}


def start_afresh(migrations: Migrations) -> None:
    """Leave our tables empty, in that shape. Others in the same database are left alone."""
    present = set(connection.introspection.table_names())
    tables = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    latest = sorted(MigrationLoader(None).graph.nodes)
    if tables <= present and sorted(migrations) == applied() == latest:
        _empty(tables)  # running every migration again would take seconds
    else:
        tables |= {model._meta.db_table for model in models_at(applied(), of="database").values()}
        _recreate({"django_migrations", *tables} & present, migrations)


def _empty(tables: set[str]) -> None:
    for model in (Event, AuditEntry):
        guards.lift(model)  # the `migrate` that follows lays them again
    statements = connection.ops.sql_flush(no_style(), sorted(tables), reset_sequences=True)
    connection.ops.execute_sql_flush(statements)


def _recreate(tables: set[str], migrations: Migrations) -> None:
    with connection.cursor() as cursor:
        for table in sorted(tables):
            quoted = connection.ops.quote_name(table)
            cursor.execute(connection.SchemaEditorClass.sql_delete_table % {"table": quoted})
    executor = MigrationExecutor(connection)
    in_order = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
    plan = [step for step in in_order if (step[0].app_label, step[0].name) in migrations]
    executor.migrate(None, plan=plan)
