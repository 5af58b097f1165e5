"""How much is held about one member."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Func, IntegerField, Sum

from governance.access.actors import Actor, Permission
from memories.models import Member, Persona


class Bytes(Func):
    template = "LENGTH(CAST(%(expressions)s AS BLOB))"
    output_field = IntegerField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="OCTET_LENGTH(%(expressions)s)")


@dataclass(frozen=True)
class Stats:
    count: int
    by_kind: dict[str, int]
    by_status: dict[str, int]
    messages: int
    storage_bytes: int
    paused: bool


def stats(actor: Actor, member: Member, persona: Persona | None = None) -> Stats:
    """`count` and `by_kind` are of active memories."""
    actor.require(Permission.READ, member)
    narrowed = {"persona": persona} if persona else {}
    memories = member.memories.filter(**narrowed)
    by_kind = dict(memories.active().values_list("kind").annotate(Count("pk")))
    sizes = memories.aggregate(text=Sum(Bytes("text__body")), vectors=Sum(Bytes("search__vector")))
    return Stats(
        count=sum(by_kind.values()),
        by_kind=by_kind,
        by_status=dict(memories.values_list("status").annotate(Count("pk"))),
        messages=member.messages.filter(**narrowed).exclude(text__salt="").count(),
        storage_bytes=sum(size or 0 for size in sizes.values()),
        paused=member.paused,
    )
