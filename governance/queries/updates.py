"""The updates that await a person's word."""

from django.db.models import Q

from governance.access.actors import Actor, Permission
from memories.models import Guild, Member, Memory
from memories.models.memory import MemoryQuerySet

SHOWN = 10
RELATED = ("text", "persona", "member__name", "doubted_by__text", "doubted_by__persona")


def unsettled(actor: Actor, guild: Guild, member: Member | None = None) -> MemoryQuerySet:
    """The older fact of each pair, with the newer as its `doubted_by`. Latest first."""
    actor.require(Permission.READ, member or guild)
    held = (member or guild).memories.filter(doubted_by__isnull=False)
    return (
        held.unsettled().select_related(*RELATED).order_by("-doubted_by__stated_at", "-first_seq")
    )


def latest(actor: Actor, guild: Guild, member: Member | None = None) -> MemoryQuerySet:
    """As many as a page shows. Settling one makes room for the next."""
    return unsettled(actor, guild, member)[:SHOWN]


def involving(actor: Actor, memory: Memory) -> MemoryQuerySet:
    return unsettled(actor, memory.guild, memory.member).filter(
        Q(pk=memory.pk) | Q(doubted_by=memory)
    )
