"""Rows gathered as plain dicts and written a table at a time, several times faster than models."""

import json
from collections import defaultdict
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import connection, models

from memories.sql import stored_uuid

Row = dict[str, Any]


class Bulk:
    def __init__(self) -> None:
        self.tables: dict[type[models.Model], list[Row]] = defaultdict(list)

    def add(self, model: type[models.Model], /, **row: Any) -> Row:
        """By column name. A column that is left out gets its field's default."""
        self.tables[model].append(row)
        return row

    def write(self) -> None:
        for model, rows in self.tables.items():
            meta = model._meta
            fields = [
                f for f in meta.concrete_fields if f is not meta.auto_field or "id" in rows[0]
            ]
            columns = [_column(field, rows) for field in fields]
            names = ", ".join(connection.ops.quote_name(str(field.column)) for field in fields)
            into = f"{meta.db_table} ({names})"
            with connection.cursor() as cursor:
                if connection.vendor == "postgresql":
                    with cursor.copy(f"COPY {into} FROM STDIN") as copy:
                        for row in zip(*columns, strict=True):
                            copy.write_row(row)
                else:
                    statement = f"INSERT INTO {into} VALUES ({', '.join(['%s'] * len(fields))})"
                    cursor.executemany(statement, list(zip(*columns, strict=True)))


def _column(field: models.Field, rows: list[Row]) -> list[Any]:
    name, default = field.attname, field.get_default()
    values = [row.get(name, default) for row in rows]
    if isinstance(field, models.JSONField):
        return [json.dumps(value) for value in values]
    if connection.vendor == "postgresql":
        return values
    return [_for_sqlite(value) for value in values]


def _for_sqlite(value: Any) -> Any:
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value)
    return stored_uuid(value) if isinstance(value, UUID) else value
