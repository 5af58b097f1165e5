"""Verifying the ledger, for whoever may audit it."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from governance import audit
from governance.access.actors import Actor, Power
from memories.ledger import verification
from memories.models import Guild, Member


def breaks(actor: Actor, guild: Guild | None, checkpoint: Any = None) -> Iterator[str]:
    """Each member's first break. A saved `checkpoint` also shows a tail that was cut off."""
    members = _members(actor, guild)
    if checkpoint is not None:
        yield from verification.missing_since(checkpoint)
    yield from map(str, verification.verify(members))


def checkpoint(actor: Actor, guild: Guild | None) -> dict[str, Any]:
    heads = verification.checkpoint(_members(actor, guild))
    audit.record(actor, "ledger.checkpoint", guild)
    return heads


def _members(actor: Actor, guild: Guild | None) -> QuerySet[Member]:
    if guild is None:
        actor.require_everywhere(Power.AUDIT)
        return Member.objects.all()
    actor.require(Power.AUDIT, guild)
    return guild.members.all()
