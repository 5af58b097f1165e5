"""Messages typed in the console, to see what is learned from them with no bot attached."""

from dataclasses import dataclass
from uuid import uuid4

from governance import audit, conversation
from governance.access import lookup
from governance.access.actors import Actor, Permission
from governance.queries import provenance
from memories.errors import ConflictError
from memories.inputs import IncomingMessage, RoomRef, ScopeRef, Statement, checked
from memories.models import Guild, Member, Memory, Message
from memories.vocabulary import RoomKind

# What a message turns out to repeat or correct would give a private memory away.
NEEDED = Permission.CONVERSE | Permission.PRIVATE
STAND_IN, STAND_IN_NAME, FIRST_PERSONA = "console-test", "Test member", "assistant"
# Rooms of its own, so that nothing typed here enters the window of a real conversation.
ROOMS = {
    kind.value: RoomRef(id=f"console-{kind}", kind=kind, name=f"console-{kind}")
    for kind in (RoomKind.DM, RoomKind.GROUP, RoomKind.PUBLIC)
}
TURNS_SHOWN = 12


@dataclass(frozen=True)
class Turn:
    line: provenance.Line
    learned: list[Memory]


def say(
    actor: Actor,
    guild: Guild,
    member: Member | None,
    *,
    persona_key: str,
    room_kind: str,
    role: str,
    text: str,
) -> Member:
    """Without `member`, a stand-in says it."""
    message = checked(
        IncomingMessage,
        {"id": f"console-{uuid4().hex}", "role": role, "text": checked(Statement, text, "text")},
    )
    ref = ScopeRef(
        guild=guild.key,
        user=member.key if member else STAND_IN,
        user_name=None if member else STAND_IN_NAME,
        persona=persona_key or FIRST_PERSONA,
        room=ROOMS[room_kind],
    )
    scope = lookup.conversation(actor, ref, NEEDED)
    if scope.stores_nothing:
        raise ConflictError("user: the member has paused being remembered, or the room is off")
    conversation.record(actor, scope, [message])
    if not scope.member.messages.filter(external_id=message.id).exists():
        raise ConflictError("user: these words were blocked, so they were not stored")
    audit.record(actor, "message.added", guild, member=scope.member.pk)
    return scope.member


def turns(actor: Actor, guild: Guild, member: Member | None) -> list[Turn]:
    """The last that were typed here, oldest first, each with what stands on it."""
    actor.require(NEEDED, guild)
    member = member or guild.members.filter(key=STAND_IN).first()
    rooms = guild.rooms.filter(key__in=[room.id for room in ROOMS.values()])
    typed = Message.objects.filter(member=member, room__in=rooms).exclude(text__salt="")
    typed = typed.select_related("text", "episode", "persona", "room", "member__name")
    latest = typed.prefetch_related("citations__memory__text", "citations__memory__persona")
    return [
        Turn(provenance.line(actor, guild, one), [cited.memory for cited in one.citations.all()])
        for one in reversed(latest.order_by("-sent_at")[:TURNS_SHOWN])
    ]
