"""A member's report of what another member, or the persona, said about them."""

from uuid import UUID

from governance.access.actors import Actor, Permission
from governance.queries import rooms
from memories.errors import ConflictError
from memories.inputs import Statement, checked
from memories.ledger.writer import locked
from memories.models import Member, Review, Text
from memories.writeback import holds


def report(actor: Actor, member: Member, memory_id: UUID, *, note: str) -> Review:
    """The note is the reporter's own text, so it is erased with them."""
    actor.require(Permission.EDIT, member)
    memory, note = rooms.mention(actor, member, memory_id).memory, checked(Statement, note, "note")
    with locked(member):
        if memory.pk in reported_by(member):
            raise ConflictError("id: you have already reported this")
        written = Text.objects.create(member=member, body=note)
        return holds.open_review(memory, Review.Cause.REPORT, written)


def reported_by(member: Member) -> set[UUID]:
    """The memories whose reports by this member await a decision."""
    waiting = member.guild.reviews.filter(state=Review.State.OPEN, note__member=member)
    return set(waiting.values_list("memory_id", flat=True))
