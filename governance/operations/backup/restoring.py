"""Replacing the database with a backup. It is one transaction, so a failure changes nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, connections, models, transaction

from governance import audit
from governance.access.actors import Actor
from governance.erasure import service as erasure
from governance.models import ApiKey
from governance.operations.backup import archive, replay, schema
from governance.operations.backup.archive import Manifest, Table
from memories.batching import batched
from memories.errors import ConflictError, InvalidError
from memories.models import Guild, Member, SearchEntry, Text
from memories.models.tenancy import new_epoch
from memories.privacy.scrub import scrub


@dataclass(frozen=True)
class Restored:
    made_at: datetime
    reapplied: replay.Reapplied
    is_scrubbed: bool


def restore(actor: Actor, path: Path, *, replace: bool = False) -> Restored:
    actor.require_everywhere()
    with archive.opened(path) as (zipped, manifest):
        if manifest.ledger_key_check != archive.ledger_key_check():
            raise InvalidError(
                "backup",
                "was made with another ledger key. Set LEDGER_KEY to it, or put the original "
                "ledger.key in the data folder.",
            )
        tables = schema.models_at(manifest.migrations, of="backup")
        if not replace and _holds_data():
            raise ConflictError("This database already holds data. Add --replace to discard it.")
        # SQLite alters tables only with its foreign keys off, and so Django checks them after.
        with _temporary_files_on_disk(), connection.constraint_checks_disabled():
            with transaction.atomic():
                schema.start_afresh(manifest.migrations)
                _defer_foreign_keys()
                _fill(zipped, manifest, tables)
                _check_foreign_keys_at_once()
                call_command("migrate", verbosity=0, interactive=False)
                _defer_foreign_keys()
                reapplied = replay.everything_missing(actor)
                Member.objects.update(epoch=new_epoch())
                audit.record(actor, "backup.restored", None, made_at=manifest.made_at.isoformat())
            is_scrubbed = _clear_files()
    for unfinished in erasure.unfinished():
        erasure.finish(unfinished)
    return Restored(manifest.made_at, reapplied, is_scrubbed)


def _check_foreign_keys_at_once() -> None:
    """PostgreSQL alters no table whose checks are waiting, as a data migration leaves them."""
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET CONSTRAINTS ALL IMMEDIATE")


def _holds_data() -> bool:
    tables = connection.introspection.table_names()
    signs: list[type[models.Model]] = [Guild, User, ApiKey]
    return any(one._meta.db_table in tables and one._base_manager.exists() for one in signs)


@contextmanager
def _temporary_files_on_disk() -> Iterator[None]:
    """Otherwise SQLite would hold a copy of the whole database in memory."""
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA temp_store = FILE")
    try:
        yield
    finally:
        connection.close()


def _defer_foreign_keys() -> None:
    """On PostgreSQL, a migration that adds one makes it immediate until the transaction ends."""
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET CONSTRAINTS ALL DEFERRED")


def _fill(zipped: ZipFile, manifest: Manifest, tables: dict[str, type[models.Model]]) -> None:
    if tables.keys() != manifest.tables.keys():
        raise archive.damaged("its list of tables")
    try:
        for label, model in tables.items():
            table = manifest.tables[label]
            _insert(model, table, archive.read_rows(zipped, label, table))
        connection.check_constraints()
    except (DataError, IntegrityError, ValidationError, KeyError, TypeError, ValueError) as error:
        raise archive.damaged("its rows") from error
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)


def _insert(model: type[models.Model], table: Table, rows: Iterator[list[Any]]) -> None:
    database, quote = connections["default"], connection.ops.quote_name
    known = {field.attname: field for field in model._meta.concrete_fields}
    fields = [known[column] for column in table.columns]
    prepared = (
        [
            None if value is None else field.get_db_prep_save(field.to_python(value), database)
            for field, value in zip(fields, row, strict=True)
        ]
        for row in rows
    )
    into = f"{quote(model._meta.db_table)} ({', '.join(quote(str(f.column)) for f in fields)})"
    with database.cursor() as cursor, database.wrap_database_errors:
        if database.vendor == "postgresql":
            with cursor.copy(f"COPY {into} FROM STDIN") as copy:
                for row in prepared:
                    copy.write_row(row)
            cursor.execute(f"ANALYZE {quote(model._meta.db_table)}")
        else:
            statement = f"INSERT INTO {into} VALUES ({', '.join(['%s'] * len(fields))})"
            for batch in batched(prepared):
                cursor.executemany(statement, batch)


def _clear_files() -> bool:
    """The erased words were loaded before they were erased again."""
    if connection.vendor == "postgresql" and erasure.unfinished().exists():
        for model in (Text, SearchEntry):
            connection.cursor().execute(f"VACUUM FULL {model._meta.db_table}")
    return scrub(rewrite=True)
