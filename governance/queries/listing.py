"""A long list of memories, read a page at a time.

Most filters have no index, so a rare match could mean reading a whole guild. Each page
instead looks at a bounded number of rows, and says where the next one starts.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db import connection
from django.db.models import QuerySet, prefetch_related_objects

from governance.access.actors import Actor
from governance.queries import browsing
from memories.models import Guild, Member, Memory
from memories.vocabulary import Kind, Layer, Status, kinds_in

SHOWN = 50
MOST_EXAMINED = 20_000
BEFORE_EVERY_ID = UUID(int=0)


class Cursor(NamedTuple):
    """A page holds what sorts below this."""

    stated_at: datetime
    id: UUID = BEFORE_EVERY_ID


@dataclass(frozen=True)
class CursorPage:
    memories: list[Memory]
    next: Cursor | None
    is_cut_short: bool  # by the bound on rows examined, rather than by being full


def page(
    actor: Actor,
    guild: Guild,
    *,
    after: Cursor | None = None,
    since: datetime | None = None,
    member: Member | None = None,
    with_messages: bool = False,
    kind: str | None = None,
    layer: str | None = None,
    **filters: Any,
) -> CursorPage:
    """Newest first. `filters` are those of `browsing.memories`."""
    kinds = _indexed_kinds(kind, layer)
    walked = [guild.memories.derived().filter(kind=one) for one in kinds] or [guild.memories.all()]
    floor = None if member else _floor([_between(rows, since, after) for rows in walked])
    is_small = member is not None or (floor is None and (after is None or _floor(walked) is None))

    if _is_indexed_search(filters):
        floor = None
    if layer and kinds and kinds[0] in kinds_in(layer):
        layer = None  # it narrows nothing further, and would keep SQLite from the kind's index
    rows: list[Memory] = []
    for one in kinds or [kind]:
        found = browsing.memories(
            actor, guild, member=member, kind=one, layer=layer, parts_of_words=is_small, **filters
        )
        if not with_messages and not one:  # a kind implies it, and twice misleads PostgreSQL
            found = found.filter(message=None)
        rows += _between(found, floor or since, after).order_by("-stated_at", "-pk")[: SHOWN + 1]
    rows.sort(key=lambda memory: (memory.stated_at, memory.pk), reverse=True)
    prefetch_related_objects(rows[:SHOWN], "text", "persona", "member__name")
    if len(rows) > SHOWN:
        return CursorPage(
            rows[:SHOWN], Cursor(rows[SHOWN - 1].stated_at, rows[SHOWN - 1].pk), False
        )
    return CursorPage(rows, Cursor(floor) if floor else None, floor is not None)


def _indexed_kinds(kind: str | None, layer: str | None) -> list[Any]:
    """An index has each derived kind in order of time. Empty where the whole guild is walked."""
    if kind:
        return [] if kind == Kind.EPISODE else [kind]
    if not layer or layer == Layer.EPISODIC:
        return []
    return [one for one in kinds_in(layer) if one != Kind.FRAGMENT]


def _is_indexed_search(filters: dict[str, Any]) -> bool:
    """PostgreSQL has an index of words, which is enough unless another filter may match little."""
    narrowing = {name for name, value in filters.items() if value and value != Status.ACTIVE}
    return connection.vendor == "postgresql" and narrowing == {"search"}


def _between(
    rows: QuerySet[Memory], since: datetime | None, after: Cursor | None
) -> QuerySet[Memory]:
    if since:
        rows = rows.filter(stated_at__gte=since)
    if after and after.id == BEFORE_EVERY_ID:
        return rows.filter(stated_at__lt=after.stated_at)
    if after:
        rows = rows.filter(stated_at__lte=after.stated_at)
        return rows.exclude(stated_at=after.stated_at, pk__gte=after.id)
    return rows


def _floor(walked: Sequence[QuerySet[Memory]]) -> datetime | None:
    """How far back one page may look. None if it can look at everything."""
    times = [rows.order_by("-stated_at").values_list("stated_at", flat=True) for rows in walked]
    return max(filter(None, (some[MOST_EXAMINED:].first() for some in times)), default=None)
