"""Rows in and out without compiling a queryset, for the two paths where that is most of the time:
every recall, and every batch of messages."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from typing import Any, Generic, TypeVar
from uuid import UUID

from django.db import connection, connections, models

from memories.batching import batched

M = TypeVar("M", bound=models.Model)
STORED_AS_IS = (models.BooleanField, models.FloatField, models.TextField, models.BigIntegerField)
UNHASHABLE = (models.JSONField, models.BinaryField)


class _Reader(Generic[M]):
    """All that a queryset works out anew for each query, worked out once."""

    def __init__(self, model: type[M], columns: tuple[str, ...]) -> None:
        meta, quote = model._meta, connection.ops.quote_name
        self.model, self.names = model, [field.attname for field in meta.concrete_fields]
        wanted = ", ".join(quote(str(field.column)) for field in meta.concrete_fields)
        tests = " AND ".join(f"{quote(column)} = %s" for column in columns)
        self.sql = f"SELECT {wanted} FROM {quote(meta.db_table)} WHERE {tests}"
        expressions = [field.get_col(meta.db_table) for field in meta.concrete_fields]
        self.converters = [
            (place, convert, expression)
            for place, expression in enumerate(expressions)
            for convert in connection.ops.get_db_converters(expression)
            + expression.get_db_converters(connection)
        ]

    def build(self, row: tuple[Any, ...]) -> M:
        values, database = list(row), connections["default"]
        for place, convert, expression in self.converters:
            values[place] = convert(values[place], expression, database)
        return self.model.from_db("default", self.names, values)


_reader = cache(_Reader)


def find(model: type[M], **columns: int | str) -> M | None:
    """Like `model.objects.filter(**columns).first()`, for columns that are unique together."""
    reader = _reader(model, tuple(columns))
    found = fetch(reader.sql, list(columns.values()))
    return reader.build(found[0]) if found else None


def fetch(sql: str, parameters: Sequence[Any]) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchall()


def in_utc(moment: datetime) -> datetime:
    """SQLite hands times back without their zone."""
    return moment.replace(tzinfo=UTC) if moment.tzinfo is None else moment


def in_seconds(column: str) -> str:
    """SQL for a time as a Unix timestamp, which is ten times as quick to read as a datetime."""
    if connection.vendor == "sqlite":
        return f"strftime('%%s', substr({column}, 1, 19)) + substr({column}, 20)"
    return f"date_part('epoch', {column})"


def stored_uuid(value: UUID) -> UUID | str:
    return value if connection.features.has_native_uuid_field else value.hex


def insert(instances: Sequence[models.Model]) -> None:
    """Like `bulk_create`, for rows whose generated key the caller does not need."""
    if instances:
        sql, placeholders, values = _prepared(instances)
        with connection.cursor() as cursor:
            cursor.executemany(f"{sql} VALUES {placeholders}", values)


def insert_numbered(instances: list[M]) -> list[M]:
    """Like `bulk_create`: each row is given its generated key."""
    for batch in batched(instances, 100):
        sql, placeholders, values = _prepared(batch)
        sql = f"{sql} VALUES {', '.join([placeholders] * len(batch))} RETURNING id"
        # Keys rise in the order of the rows, whatever order they are returned in.
        keys = sorted(fetch(sql, [value for row in values for value in row]))
        for instance, (key,) in zip(batch, keys, strict=True):
            instance.pk = key
    return instances


def _prepared(instances: Sequence[models.Model]) -> tuple[str, str, list[tuple[Any, ...]]]:
    database = connections["default"]
    meta, quote = instances[0]._meta, database.ops.quote_name
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = []
    for field in fields:
        values = [instance.__dict__[field.attname] for instance in instances]
        if isinstance(field, UNHASHABLE):
            values = [None if v is None else field.get_db_prep_save(v, database) for v in values]
        elif not isinstance(getattr(field, "target_field", field), STORED_AS_IS):
            stored = {value: field.get_db_prep_save(value, database) for value in set(values)}
            values = [stored[value] for value in values]
        columns.append(values)
    for instance in instances:
        instance._state.adding = False
    names = ", ".join(quote(str(field.column)) for field in fields)
    return (
        f"INSERT INTO {quote(meta.db_table)} ({names})",
        f"({', '.join(['%s'] * len(fields))})",
        list(zip(*columns, strict=True)),
    )
