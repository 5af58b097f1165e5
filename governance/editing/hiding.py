"""The reversible way to forget: the memory and its source messages stay out of recall."""

from governance import audit
from governance.access import lookup, permissions
from governance.access.actors import Actor
from memories.errors import ConflictError
from memories.inputs import AnyText, checked
from memories.ledger.writer import LedgerWriter
from memories.models import Memory
from memories.vocabulary import Action, Status
from memories.writeback import suppression
from memories.writeback.admission import take_effect

HIDEABLE = (Status.ACTIVE, Status.CANDIDATE, Status.PRUNED)


def preview(actor: Actor, memory: Memory) -> list[Memory]:
    """What would be hidden with it."""
    permissions.to_forget(actor, memory)
    lookup.expect(memory, *HIDEABLE, Status.HIDDEN)
    if memory.kind in suppression.NEVER_SAID:
        return []
    return suppression.covered_by(memory.member, memory)


def hide(actor: Actor, memory: Memory, *, reason: str = "") -> list[Memory]:
    """Returns what was hidden with it."""
    permissions.to_forget(actor, memory)
    with lookup.changing(actor, memory) as ledger:
        if memory.status != Status.HIDDEN or memory.veiled_by_id:
            lookup.expect(memory, *HIDEABLE, Status.HIDDEN)
            conceal(ledger, memory, checked(AnyText, reason, "reason"))
            audit.record(actor, "memory.hidden", memory.guild, memory=memory.pk)
    return list(memory.veiled.surviving().with_text())


def conceal(ledger: LedgerWriter, memory: Memory, reason: str) -> None:
    ledger.change(memory, Action.HIDDEN, status=Status.HIDDEN, veiled_by_id=None, reason=reason)
    suppression.suppress_traces(ledger, memory)


def unhide(actor: Actor, memory: Memory) -> Memory:
    permissions.to_forget(actor, memory)
    with lookup.changing(actor, memory) as ledger:
        lookup.expect(memory, Status.HIDDEN)
        if memory.veiled_by_id:
            raise ConflictError("status: this is hidden with another memory; unhide that one")
        earlier = memory.events.exclude(status=Status.HIDDEN).order_by("-seq").first()
        status = earlier.status if earlier and earlier.status in HIDEABLE else Status.ACTIVE
        ledger.change(memory, Action.RESTORED, status=status)
        for restored in [memory, *suppression.release_traces(ledger, memory)]:
            restored.refresh_from_db()
            if restored.status == Status.ACTIVE:
                take_effect(ledger, restored)  # something newer may have been said meanwhile
        audit.record(actor, "memory.unhidden", memory.guild, memory=memory.pk)
    return memory
