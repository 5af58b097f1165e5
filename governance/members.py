"""One member's standing: pause, relationships, and how much is held."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Func, IntegerField, Sum

from governance import audit
from governance.access.actors import Actor, Power
from governance.erasure import journal
from memories.inputs import Share, checked
from memories.ledger.book import locked
from memories.models import Member, Persona, Relationship
from memories.vocabulary import Closeness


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


def pause(actor: Actor, member: Member, *, paused: bool) -> None:
    actor.require(Power.EDIT, member)
    with locked(member):
        if member.paused != paused:
            member.paused = paused
            member.save(update_fields=["paused"])
            action = "member.paused" if paused else "member.resumed"
            audit.record(actor, action, member.guild, member=member.pk)
            journal.note_pause(member)


def stats(actor: Actor, member: Member, persona: Persona | None = None) -> Stats:
    """`count` and `by_kind` are of active memories."""
    actor.require(Power.READ, member)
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


def relationship(actor: Actor, member: Member, persona: Persona) -> Relationship:
    actor.require(Power.READ, member)
    found = member.relationships.filter(persona=persona).first()
    return found or Relationship(member=member, persona=persona)


def set_relationship(
    actor: Actor, member: Member, persona: Persona, *, closeness: int | None, trust: float | None
) -> Relationship:
    """None lets that one grow from real interaction again."""
    actor.require(Power.CONVERSE, member)
    fixed = {
        "fixed_closeness": checked(Closeness | None, closeness, "closeness"),
        "fixed_trust": checked(Share | None, trust, "trust"),
    }
    with locked(member):
        bond, _ = Relationship.objects.update_or_create(
            member=member, persona=persona, defaults=fixed
        )
        audit.record(
            actor, "relationship.set", member.guild, member=member.pk, persona=persona.pk, **fixed
        )
    return bond
