"""Walking any number of rows without holding them, or a cursor, while a download is read."""

from collections.abc import Iterator, Sequence
from tempfile import TemporaryFile
from typing import Any

from django.db.models import QuerySet

from memories.batching import batched
from memories.sql import M

ROWS_AT_ONCE = 200


def walk(chosen: QuerySet[M, Any], *related: str, prefetch: Sequence[str] = ()) -> Iterator[M]:
    """Each row as it is when its turn comes, so that what was erased meanwhile is not sent.

    An open cursor would also keep SQLite from clearing erased text out of its log.
    """
    rows = chosen.model._default_manager.select_related(*related).prefetch_related(*prefetch)
    with TemporaryFile("w+") as spool:
        spool.writelines(f"{pk}\n" for pk in chosen.values_list("pk", flat=True).iterator())
        spool.seek(0)
        for ids in batched(map(str.strip, spool), ROWS_AT_ONCE):
            found = {str(row.pk): row for row in rows.filter(pk__in=ids)}
            yield from (found[pk] for pk in ids if pk in found)
