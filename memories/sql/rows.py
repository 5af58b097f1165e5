"""Whole rows in and out, without a queryset."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from operator import itemgetter
from typing import Any, Generic, TypeVar
from uuid import UUID

from django.db import connection, connections, models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.base import ModelState

from memories.batching import batched

M = TypeVar("M", bound=models.Model)
STORED_AS_IS = (models.BooleanField, models.FloatField, models.TextField, models.BigIntegerField)
UNHASHABLE = (models.JSONField, models.BinaryField)


class _Reader(Generic[M]):
    """All that a queryset works out anew for each query, worked out once."""

    def __init__(self, model: type[M]) -> None:
        fields, table = model._meta.concrete_fields, model._meta.db_table
        self.model, self.names = model, [field.attname for field in fields]
        self.columns = [connection.ops.quote_name(str(field.column)) for field in fields]
        expressions = [field.get_col(table) for field in fields]
        self.converters = [
            (place, convert, expression)
            for place, expression in enumerate(expressions)
            for convert in connection.ops.get_db_converters(expression)
            + expression.get_db_converters(connection)
        ]

    def build(self, row: Sequence[Any], database: BaseDatabaseWrapper) -> M:
        values = list(row)
        for place, convert, expression in self.converters:
            values[place] = convert(values[place], expression, database)
        return self.model.from_db("default", self.names, values)


class Join:
    """One statement that reads a row of each of several models, named by their aliases in it."""

    def __init__(self, source: str, **tables: type[models.Model]) -> None:
        self._readers = [_Reader(model) for model in tables.values()]
        paired = zip(tables, self._readers, strict=True)
        columns = [f"{alias}.{column}" for alias, reader in paired for column in reader.columns]
        self._sql = f"SELECT {', '.join(columns)} FROM {source}"

    def first(self, parameters: Sequence[Any]) -> list[Any]:
        """An instance of each model, or None where there is no such row."""
        [row] = fetch(self._sql, parameters) or [()]
        found, database = [], connections["default"]
        for reader in self._readers:
            own, row = row[: len(reader.columns)], row[len(reader.columns) :]
            found.append(reader.build(own, database) if own and own[0] is not None else None)
        return found


def find(model: type[M], **columns: int | str) -> M | None:
    """Like `model.objects.filter(**columns).first()`, for columns that are unique together."""
    return _finder(model, tuple(columns)).first(list(columns.values()))[0]


@cache
def _finder(model: type[models.Model], columns: tuple[str, ...]) -> Join:
    tests = " AND ".join(f"{connection.ops.quote_name(column)} = %s" for column in columns)
    return Join(f"{model._meta.db_table} t WHERE {tests}", t=model)


def new(model: type[M], **values: Any) -> M:
    """Like `model(**values)` in a fifth of the time, but keys go by column: `text_id`."""
    constant, made = _defaults(model)
    instance = model.__new__(model)
    instance.__dict__ = {**constant, "_state": ModelState(), **values}
    if len(instance.__dict__) != len(constant) + 1:
        raise TypeError(f"{model.__name__} has no column {values.keys() - constant.keys()}")
    instance.__dict__.update((name, make()) for name, make in made if name not in values)
    return instance


@cache
def _defaults(model: type[models.Model]) -> tuple[dict[str, Any], list[tuple[str, Any]]]:
    fields = model._meta.concrete_fields
    made = [(field.attname, field.get_default) for field in fields if callable(field.default)]
    return {field.attname: field.get_default() for field in fields}, made


def save(instance: models.Model, names: Sequence[str]) -> None:
    """Like `instance.save(update_fields=names)`."""
    columns: list[Any] = [*map(instance._meta.get_field, names)]
    values = {field.attname: getattr(instance, field.attname) for field in columns}
    update(type(instance), [instance.pk], **values)


def update(model: type[models.Model], keys: Sequence[Any], **values: Any) -> int:
    """Like `model.objects.filter(pk__in=keys).update(**values)`, for plain values."""
    database, meta, count = connections["default"], model._meta, 0
    fields: dict[Any, Any] = {meta.get_field(name): value for name, value in values.items()}
    columns = ", ".join(f"{database.ops.quote_name(field.column)} = %s" for field in fields)
    stored = [field.get_db_prep_save(value, database) for field, value in fields.items()]
    for some in batched(keys):
        where = f"{meta.pk.column} IN ({', '.join(['%s'] * len(some))})"
        wanted = [meta.pk.get_db_prep_save(key, database) for key in some]
        with database.cursor() as cursor:
            cursor.execute(f"UPDATE {meta.db_table} SET {columns} WHERE {where}", stored + wanted)
            count += cursor.rowcount
    return count


def fetch(sql: str, parameters: Sequence[Any]) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchall()


def in_utc(moment: datetime) -> datetime:
    """SQLite hands times back without their zone."""
    return moment.replace(tzinfo=UTC) if moment.tzinfo is None else moment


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
    database, model = connections["default"], type(instances[0])
    statement, placeholders, fields, converted = _insertion(model)
    read = itemgetter(*(field.attname for field in fields))
    columns: list[Any] = list(zip(*(read(one.__dict__) for one in instances), strict=True))
    for place in converted:
        prepare, values = fields[place].get_db_prep_save, columns[place]
        if isinstance(fields[place], UNHASHABLE):
            columns[place] = [None if v is None else prepare(v, database) for v in values]
        else:
            stored = {v: None if v is None else prepare(v, database) for v in set(values)}
            columns[place] = map(stored.__getitem__, values)
    for instance in instances:
        instance._state.adding = False
    return statement, placeholders, list(zip(*columns, strict=True))


@cache
def _insertion(model: type[models.Model]) -> tuple[str, str, list[Any], list[int]]:
    meta, quote = model._meta, connection.ops.quote_name
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    targets = [getattr(field, "target_field", field) for field in fields]
    return (
        f"INSERT INTO {quote(meta.db_table)} ({', '.join(quote(str(f.column)) for f in fields)})",
        f"({', '.join(['%s'] * len(fields))})",
        fields,
        [place for place, target in enumerate(targets) if not isinstance(target, STORED_AS_IS)],
    )
