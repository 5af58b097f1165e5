"""A long list of memories, read a stretch at a time.

Most filters have no index, so a rare match could mean reading a whole guild. Each stretch
instead looks at a bounded number of rows, and says where the next one starts.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from governance import browsing
from governance.access.actors import Actor
from memories.models import Guild, Member, Memory
from memories.vocabulary import Kind, Layer, kinds_in

SHOWN = 50
MOST_EXAMINED = 20_000
BEFORE_EVERY_ID = UUID(int=0)


class Place(NamedTuple):
    """A stretch holds what sorts below this."""

    stated_at: datetime
    id: UUID = BEFORE_EVERY_ID


@dataclass(frozen=True)
class Stretch:
    memories: list[Memory]
    next: Place | None
    is_cut_short: bool  # by the bound on rows examined, rather than by being full


def stretch(
    actor: Actor,
    guild: Guild,
    *,
    after: Place | None = None,
    since: datetime | None = None,
    member: Member | None = None,
    with_messages: bool = False,
    kind: str | None = None,
    layer: str | None = None,
    **filters: Any,
) -> Stretch:
    """Newest first. `filters` are those of `browsing.memories`."""
    with_messages = with_messages or kind == Kind.EPISODE
    walked = _indexed(guild, kind, layer)
    floor = None if member else _floor(_between(walked, since, after))
    is_small = member is not None or (floor is None and (after is None or _floor(walked) is None))
    found = browsing.memories(
        actor, guild, member=member, kind=kind, layer=layer, parts_of_words=is_small, **filters
    )
    if not with_messages:
        found = found.filter(message=None)
    found = _between(found, floor or since, after).order_by("-stated_at", "-pk")
    rows = list(found.prefetch_related("text", "persona", "member__name")[: SHOWN + 1])
    if len(rows) > SHOWN:
        return Stretch(rows[:SHOWN], Place(rows[SHOWN - 1].stated_at, rows[SHOWN - 1].pk), False)
    return Stretch(rows, Place(floor) if floor else None, floor is not None)


def _indexed(guild: Guild, kind: str | None, layer: str | None) -> QuerySet[Memory]:
    """The fewest rows that hold every match and that an index has in order of time."""
    if kind and kind != Kind.EPISODE:
        return guild.memories.derived().filter(kind=kind)
    if layer and layer != Layer.EPISODIC:
        kinds = [one for one in kinds_in(layer) if one != Kind.FRAGMENT]
        return guild.memories.derived().filter(kind__in=kinds)
    return guild.memories.all()


def _between(
    rows: QuerySet[Memory], since: datetime | None, after: Place | None
) -> QuerySet[Memory]:
    if since:
        rows = rows.filter(stated_at__gte=since)
    if after and after.id == BEFORE_EVERY_ID:
        return rows.filter(stated_at__lt=after.stated_at)
    if after:
        rows = rows.filter(stated_at__lte=after.stated_at)
        return rows.exclude(stated_at=after.stated_at, pk__gte=after.id)
    return rows


def _floor(rows: QuerySet[Memory]) -> datetime | None:
    return rows.order_by("-stated_at").values_list("stated_at", flat=True)[MOST_EXAMINED:].first()
