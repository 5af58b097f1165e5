"""Recreating every projection from events and surviving text."""

from memories import sql
from memories.batching import batched
from memories.errors import ConflictError
from memories.ledger import projections, replay, verification
from memories.ledger.writer import locked
from memories.models import Evidence, Member, Memory, SearchEntry, Text
from memories.models.tenancy import new_epoch
from memories.vocabulary import Status

COLUMNS = [column.name for column in Memory._meta.concrete_fields if not column.primary_key]
COLUMNS.remove("unjudged")  # work still to be done, which no event records
COLUMNS.remove("may_be_blocked")


def rebuild(member: Member) -> int:
    """Return how many memories the member has."""
    with locked(member):
        if problem := verification.chain_problem(member):
            raise ConflictError(f"Cannot rebuild {verification.Break(member, problem)}")
        Evidence.objects.filter(memory__member=member).delete()
        member.memories.exclude(pk__in=member.events.values("memory_id")).delete()
        member.epoch, member.revision = new_epoch(), member.revision + 1
        count = sum(_project(member, states) for states in batched(replay.states(member)))
        if member.memories.filter(kind="fragment").exists():
            member.fragment_revision = member.revision
        member.save(update_fields=["epoch", "revision", "fragment_revision"])
    return count


def _project(member: Member, states: list[replay.State]) -> int:
    memories = [state.memory for state in states]
    texts = Text.objects.in_bulk([memory.text_id for memory in memories])
    for memory in memories:
        memory.text, memory.revision = texts[memory.text_id], member.revision
        projections.set_keys(memory)
    Memory.objects.bulk_create(
        memories, update_conflicts=True, unique_fields=["id"], update_fields=COLUMNS
    )
    sql.insert(
        [
            Evidence(memory_id=state.memory.pk, message_id=message_id, start=start, end=end)
            for state in states
            for message_id, (start, end) in state.evidence.items()
        ]
    )
    erased = [memory for memory in memories if memory.status == Status.ERASED]
    SearchEntry.objects.filter(memory__in=erased).delete()
    projections.refresh([memory for memory in memories if memory.status != Status.ERASED])
    return len(memories)
