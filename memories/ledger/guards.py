"""Triggers that make a table append-only.

They are laid after every `migrate` rather than by one migration, because SQLite drops a table's
triggers whenever a later migration alters it.
"""

from django.db import connection, models

REFUSAL = "this table is append-only"


def make_append_only(model: type[models.Model]) -> None:
    table = model._meta.db_table
    if table not in connection.introspection.table_names():
        return
    if connection.vendor == "sqlite":
        statements = [
            f"CREATE TRIGGER IF NOT EXISTS {table}_no_{verb} BEFORE {verb} ON {table} "
            f"BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END"
            for verb in ("update", "delete")
        ]
    else:
        statements = [
            "CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS "
            f"$$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = '{REFUSAL}'; END $$",
            f"CREATE OR REPLACE TRIGGER {table}_no_change BEFORE UPDATE OR DELETE OR TRUNCATE "
            f"ON {table} EXECUTE FUNCTION refuse_change()",
        ]
    _execute(statements)


def lift(model: type[models.Model]) -> None:
    """For replacing the whole database, as a restore does."""
    table = model._meta.db_table
    if connection.vendor == "sqlite":
        _execute([f"DROP TRIGGER IF EXISTS {table}_no_{verb}" for verb in ("update", "delete")])
    else:
        _execute([f"DROP TRIGGER IF EXISTS {table}_no_change ON {table}"])


def _execute(statements: list[str]) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
