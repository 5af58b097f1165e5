from typing import Any

from django.db import models
from django.db.models.fields.related_lookups import RelatedIsNull

from memories.batching import batched


class TermsField(models.TextField):
    """Term ids, separated by spaces."""


@TermsField.register_lookup
class HasAll(models.Lookup):
    """`terms__has_all=[id, ...]`, in the form that PostgreSQL has an index for."""

    lookup_name = "has_all"
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, _ = self.process_lhs(compiler, connection)
        tests = [f"(' ' || {column} || ' ') LIKE %s" for _ in self.rhs]
        return f"({' AND '.join(tests)})", [f"% {term} %" for term in self.rhs]

    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, _ = self.process_lhs(compiler, connection)
        return f"string_to_array({column}, ' ') @> %s::text[]", [[str(term) for term in self.rhs]]


@TermsField.register_lookup
class HasAny(models.Lookup):
    """`terms__has_any=[id, ...]`, which the same index serves."""

    lookup_name = "has_any"
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, _ = self.process_lhs(compiler, connection)
        tests = [f"instr(' ' || {column} || ' ', ' ' || %s || ' ')" for _ in self.rhs]
        groups = [f"({' OR '.join(some)})" for some in batched(tests, 100)]  # SQLite limits depth
        return f"({' OR '.join(groups) or 0})", self.rhs

    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, _ = self.process_lhs(compiler, connection)
        wanted = ", ".join(["%s"] * len(self.rhs))
        return f"string_to_array({column}, ' ') && ARRAY[{wanted}]::text[]", self.rhs


class OftenNull(RelatedIsNull):
    """For a unique column that many rows leave empty.

    SQLite expects `IS NULL` to find one row in a unique index, and so would prefer reading all
    the empty rows, of every guild, to any index that narrows them down.
    """

    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        test, parameters = self.as_sql(compiler, connection)
        return f"likely({test})", parameters
