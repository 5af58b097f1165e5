"""The tables as a given set of migrations leaves them, which need not be today's."""

from collections.abc import Sequence

from django.db import connection, models
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from memories.errors import InvalidError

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
    """Drop our tables, and create them empty. Others in the same database are left alone."""
    ours = MigrationLoader(None).project_state().apps.get_models(include_auto_created=True)
    tables = {"django_migrations", *(model._meta.db_table for model in ours)}
    tables |= {model._meta.db_table for model in models_at(applied(), of="database").values()}
    with connection.cursor() as cursor:
        for table in sorted(tables & set(connection.introspection.table_names())):
            quoted = connection.ops.quote_name(table)
            cursor.execute(connection.SchemaEditorClass.sql_delete_table % {"table": quoted})
    executor = MigrationExecutor(connection)
    in_order = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
    plan = [step for step in in_order if (step[0].app_label, step[0].name) in migrations]
    executor.migrate(None, plan=plan)
