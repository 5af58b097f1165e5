"""Querysets that are compiled once. Compiling one takes several times as long as running it."""

from collections.abc import Callable, Iterator
from copy import copy
from datetime import UTC, datetime, timedelta
from functools import lru_cache, wraps
from itertools import count
from typing import Any, NoReturn, ParamSpec, TypeVar
from uuid import UUID

from django.db import connections
from django.db.models import QuerySet

P = ParamSpec("P")
Row = TypeVar("Row")

LIST_LENGTHS = (1, 2, 4, 16, 64, 256)  # each is compiled apart, and a list is padded to the next
# While a query is compiled, each argument is a value that no query would hold otherwise.
STAND_INS: dict[type, Callable[[int], Any]] = {
    int: lambda number: 1_987_654_000 + number,
    str: lambda number: f"\x01{number}",
    UUID: lambda number: UUID(int=number + 1),
    datetime: lambda number: datetime(2987, 1, 1, tzinfo=UTC) + timedelta(seconds=number),
}


def compiled(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """Makes a function that builds a queryset into one that returns its rows.

    Its arguments are positional: numbers, strings, UUIDs, times, or lists of those. It must pass
    them to lookups as they are, a list to `in`, and depend on nothing else that changes.
    """
    statement_for = lru_cache(maxsize=None)(lambda shapes: _Statement(build, shapes))

    @wraps(build)
    def rows(*arguments: P.args, **by_name: P.kwargs) -> list[Row]:
        padded = [_padded(one) if isinstance(one, list) else one for one in arguments]
        lists = [one if isinstance(one, list) else [one] for one in padded]
        values = [value for one in lists for value in one]
        if by_name or not all(lists) or not all(type(value) in STAND_INS for value in values):
            return list(build(*arguments, **by_name))
        return statement_for(tuple(map(_shape, padded))).run(values)

    return rows


class _Statement:
    def __init__(self, build: Callable[..., QuerySet[Any, Any]], shapes: tuple[Any, ...]) -> None:
        database, numbers = connections["default"], count()
        arguments = [_stand_in(shape, numbers) for shape in shapes]
        with database.execute_wrapper(_refuse):
            self._queryset = build(*arguments)
        self._compiler = self._queryset.query.get_compiler(connection=database)
        self._sql, self._parameters = self._compiler.as_sql()
        given = [value for one in arguments for value in (one if isinstance(one, list) else [one])]
        stored = [_as_stored(value, database) for value in given]
        if not all(value in self._parameters for value in stored):
            raise TypeError(f"{build.__name__} must pass each argument to a lookup as it is")
        converters = self._compiler.get_converters([one[0] for one in self._compiler.select])
        self._compiler.get_converters = lambda _: converters
        self._places = [
            (place, stored.index(parameter))
            for place, parameter in enumerate(self._parameters)
            if parameter in stored
        ]

    def run(self, values: list[Any]) -> list[Any]:
        database, parameters = connections["default"], list(self._parameters)
        for place, position in self._places:
            parameters[place] = _as_stored(values[position], database)
        # Copies, since threads share this and each has its own connection.
        compiler: Any = copy(self._compiler)
        compiler.connection, compiler.as_sql = database, lambda: (self._sql, parameters)
        queryset: Any = self._queryset.all()
        queryset.query.get_compiler = lambda *_, **__: compiler
        return list(queryset)


def _padded(values: list[Any]) -> list[Any]:
    """Empty if it is empty or too long."""
    length = next((one for one in LIST_LENGTHS if one >= len(values)), 0)
    return values + values[-1:] * (length - len(values)) if length else []


def _shape(argument: object) -> type | tuple[type, ...]:
    return tuple(map(type, argument)) if isinstance(argument, list) else type(argument)


def _stand_in(shape: type | tuple[type, ...], numbers: Iterator[int]) -> Any:
    if isinstance(shape, tuple):
        return [_stand_in(one, numbers) for one in shape]
    return STAND_INS[shape](next(numbers))


def _as_stored(value: object, database: Any) -> object:
    if isinstance(value, datetime):
        return database.ops.adapt_datetimefield_value(value)
    is_hex = isinstance(value, UUID) and not database.features.has_native_uuid_field
    return value.hex if is_hex else value  # type: ignore[attr-defined]


def _refuse(*_: object) -> NoReturn:
    raise TypeError("a compiled queryset cannot depend on what the database holds just now")
