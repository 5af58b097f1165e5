"""Pausing a member. The journal records it, so that a restore does not resume them."""

from governance import audit
from governance.access.actors import Actor, Permission
from governance.erasure import journal
from memories.ledger.writer import locked
from memories.models import Member


def pause(actor: Actor, member: Member, *, paused: bool) -> None:
    actor.require(Permission.EDIT, member)
    with locked(member):
        if member.paused != paused:
            member.paused = paused
            member.save(update_fields=["paused"])
            action = "member.paused" if paused else "member.resumed"
            audit.record(actor, action, member.guild, member=member.pk)
            journal.note_pause(member)
