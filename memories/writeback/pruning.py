"""Keeping shared history within its limit, for one member and persona."""

from django.db.models import Q

from memories.ledger.writer import LedgerWriter
from memories.vocabulary import SHARED_HISTORY, Action, Kind, Status


def prune(ledger: LedgerWriter, persona_id: int | None) -> None:
    history = ledger.member.memories.active().derived()
    history = history.filter(Q(persona_id=persona_id), kind__in=SHARED_HISTORY)
    excess = history.count() - ledger.policy.character_memory_max_memories
    if excess <= 0:
        return
    first_to_go = sorted(
        history.filter(protected=False),
        key=lambda one: (
            one.kind == Kind.PROMISE and one.is_open,
            one.importance,
            one.stated_at,
            one.first_seq,
        ),
    )
    for memory in first_to_go[:excess]:
        ledger.change(memory, Action.PRUNED, status=Status.PRUNED)
