"""Proposing a lesson or a commitment. Until a reviewer approves, it affects nothing."""

from collections.abc import Sequence
from typing import Literal

from django.utils import timezone

from governance.access.actors import Actor, Permission
from memories.errors import ConflictError, InvalidError
from memories.extraction import conversation
from memories.inputs import Statement, checked
from memories.ledger.writer import Quote, locked, open_ledger
from memories.models import Memory, Message
from memories.privacy.protection import Protection
from memories.scope import Scope
from memories.vocabulary import Kind, Origin
from memories.writeback import lessons
from memories.writeback.admission import Admission
from memories.writeback.proposals import Proposal
from memories.writeback.sources import Source

Reach = Literal["member", "room", "persona"]
About = Literal["address", "tone", "length", "other"]


def propose(
    actor: Actor,
    scope: Scope,
    *,
    text: str,
    kind: Literal["lesson", "commitment"] = "lesson",
    reach: Reach = "member",
    about: About = "other",
    message_ids: Sequence[str] = (),
) -> Memory:
    """`message_ids` are the member's messages that give reason for it."""
    actor.require(Permission.CONVERSE, scope.member)
    if scope.stores_nothing:
        raise ConflictError("room: nothing is stored from this room or member")
    if kind == Kind.COMMITMENT and reach != "member":
        raise InvalidError("reach", "a commitment is made to one member")
    owner = scope.member if reach == "member" else scope.guild.owner
    with locked(scope.member), open_ledger(owner, actor.id) as ledger:
        evidence = _evidence(scope, message_ids)
        proposal = Proposal(
            kind=kind,
            text=checked(Statement, text, "text"),
            slot=f"lesson.{about}" if kind == Kind.LESSON else "",
            quotes=tuple(Quote(one.pk, 0, len(one.text.body)) for one in evidence),
        )
        protection = Protection.of_room(scope.room.kind)
        if evidence:
            protection |= Source.of_messages(evidence, Origin.ENTERED, ledger.policy).protection
        source = Source(
            origin=Origin.ENTERED,
            persona_id=scope.persona.pk,
            room_id=None if reach == "persona" else scope.room.pk,
            stated_at=timezone.now(),
            protection=protection,
        )
        if kind == Kind.LESSON and (why := lessons.refusal(text, member_name=scope.member_name)):
            raise InvalidError("text", why)
        decision = Admission(ledger).admit(proposal, source)
        if decision.error:
            raise InvalidError("text", decision.reason)
    return decision.memory


def _evidence(scope: Scope, external_ids: Sequence[str]) -> list[Message]:
    messages = conversation.readable_messages().filter(member=scope.member)
    found = [
        m for m in messages.filter(external_id__in=external_ids) if conversation.is_quotable(m)
    ]
    if len(found) != len(set(external_ids)):
        raise InvalidError("message_ids", "each must be a stored message of this member")
    return found
