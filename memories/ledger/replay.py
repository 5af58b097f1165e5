"""What an event's `data` holds, and how events add up to a memory.

`set` maps fields to their new values; `cite` and `uncite` add and remove evidence; `digest` is that
of the text which `set` points to, and `reason_digest` that of the event's reason.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from itertools import groupby
from typing import Any
from uuid import UUID

from memories.models import Event, Member, Memory

# The columns that do not come from `set`: identity, cache bookkeeping and digests of the text.
UNLOGGED = {"id", "guild_id", "member_id", "created_at", "first_seq", "seq", "revision"}
FROM_TEXT = {"slot_key", "claim_key", "unjudged", "may_be_blocked"}
LOGGED = {
    column.attname: column
    for column in Memory._meta.concrete_fields
    if column.attname not in UNLOGGED | FROM_TEXT
}


@dataclass
class State:
    memory: Memory
    evidence: dict[int, tuple[int, int]] = field(default_factory=dict)
    digest: str = ""


def encode(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat()
    if isinstance(value, date | UUID):
        return str(value)
    if isinstance(value, float):
        return value + 0.0  # PostgreSQL's JSON has no negative zero, and the hash would differ
    return value


def fold(member: Member, events: Iterable[Event]) -> State:
    """One memory as these events, oldest first, leave it."""
    state = State(Memory(member_id=member.pk, guild_id=member.guild_id))
    memory = state.memory
    for position, event in enumerate(events):
        if position == 0:
            memory.pk, memory.created_at, memory.first_seq = event.memory_id, event.at, event.seq
        memory.seq = event.seq
        for name, value in event.data.get("set", {}).items():
            setattr(memory, name, LOGGED[name].to_python(value))
        for message_id in event.data.get("uncite", ()):
            state.evidence.pop(message_id, None)
        for message_id, start, end in event.data.get("cite", ()):
            state.evidence[message_id] = (start, end)
        state.digest = event.data.get("digest", state.digest)
    return state


def states(member: Member) -> Iterator[State]:
    events = member.events.order_by("memory_id", "seq").iterator(chunk_size=2000)
    for _, of_one_memory in groupby(events, key=lambda event: event.memory_id):
        yield fold(member, of_one_memory)
