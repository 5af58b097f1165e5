"""Keeping shared history within its limit, for one member and persona."""

from django.db.models import Q

from memories.ledger.writer import LedgerWriter
from memories.vocabulary import SHARED_HISTORY, Action, Kind, Status

MOST_IN_A_STEP = 50  # a limit that was lowered can leave thousands over it


def prune(ledger: LedgerWriter, persona_id: int | None) -> bool:
    """One step. Returns whether more are left to prune."""
    history = ledger.member.memories.active().derived()
    history = history.filter(Q(persona_id=persona_id), kind__in=SHARED_HISTORY)
    excess = history.count() - ledger.policy.character_memory_max_memories
    if excess <= 0:
        return False
    first_to_go = sorted(
        history.filter(protected=False),
        key=lambda one: (
            one.kind == Kind.PROMISE and one.is_open,
            one.importance,
            one.stated_at,
            one.first_seq,
        ),
    )
    going = first_to_go[:excess]
    for memory in going[:MOST_IN_A_STEP]:
        ledger.change(memory, Action.PRUNED, status=Status.PRUNED)
    return len(going) > MOST_IN_A_STEP
