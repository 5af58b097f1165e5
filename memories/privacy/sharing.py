"""How far among the other members a memory reaches, for pages that have to say so."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from memories import sql
from memories.batching import batched
from memories.index import Disclosure
from memories.models import Memory
from memories.models.memory import Traits
from memories.policy import Policy
from memories.privacy import echoes
from memories.privacy.disclosures import disclosure_of
from memories.privacy.exposure import DISCRETION, Audience, Withheld, withheld_because
from memories.sql import statements
from memories.vocabulary import Closeness, Role, RoomKind


@dataclass(frozen=True)
class Sharing:
    reach: Literal["none", "room", "guild"]
    reason: Withheld | None = None  # if it would reach others, but for this


def of(memories: Sequence[Memory], policy: Policy) -> dict[UUID, Sharing]:
    """By memory id. It reads each memory's room."""
    if policy.community_memory == "off":
        return {memory.pk: Sharing("none") for memory in memories}
    disclosures = {
        UUID(row[0]): disclosure_of(row[1:], shared=True)
        for some in batched(sql.stored_uuid(memory.pk) for memory in memories)
        for row in sql.fetch(statements.DISCLOSURES.format(", ".join(["%s"] * len(some))), some)
    }
    replies = [one.message_id for one in memories if one.message_id and one.speaker != Role.USER]
    echoing = echoes.withheld(replies, policy)
    return {
        memory.pk: Sharing("none", Withheld.ECHO)
        if memory.message_id in echoing
        else _sharing(memory, disclosures[memory.pk], policy)
        for memory in memories
    }


def _sharing(memory: Memory, disclosure: Disclosure, policy: Policy) -> Sharing:
    """Ask as another member would: from somewhere else, and from where it was said."""
    room = memory.room
    elsewhere = Audience(
        persona_id=memory.persona_id or 0,
        room_id=None,
        room_kind=RoomKind.DM,
        roleplay=memory.fiction,
        closeness=Closeness.STRANGER,
        trust=0.0,
        policy=policy,
        public_rooms=frozenset([room.pk] if room and room.kind == RoomKind.PUBLIC else []),
    )
    there = elsewhere._replace(room_id=room.pk, room_kind=room.kind) if room else elsewhere
    far, near = (withheld_because(Traits.of(memory), one, disclosure) for one in (elsewhere, there))
    if far is None or near is None:
        return Sharing("room" if far else "guild")
    return Sharing("none", near if near in DISCRETION else None)
