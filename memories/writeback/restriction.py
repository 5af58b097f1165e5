"""A memory's own protection, and the stricter one that a person's restriction lays over it."""

from memories.ledger import replay
from memories.ledger.writer import LedgerWriter
from memories.models import Memory
from memories.privacy.protection import Protection
from memories.vocabulary import Action


def own_protection(memory: Memory) -> Protection:
    """What it would have if no one had restricted it: its events, but for those that did."""
    if not memory.restricted_by_id:
        return Protection.of_memory(memory)
    events = memory.events.order_by("seq")
    own = [event for event in events if not event.data.get("set", {}).get("restricted_by_id")]
    return Protection.of_memory(replay.fold(memory.member, own).memory)


def would_tighten(memory: Memory, protection: Protection) -> bool:
    return Protection.of_memory(memory) | protection != Protection.of_memory(memory)


def impose(ledger: LedgerWriter, memory: Memory, cause: Memory) -> None:
    """Guard it as closely as `cause`, until that is lifted."""
    if would_tighten(memory, Protection.of_memory(cause)):
        stricter = Protection.of_memory(memory) | Protection.of_memory(cause)
        is_own = memory.restricted_by_id == memory.pk
        by = memory.pk if is_own else cause.restricted_by_id or cause.pk
        ledger.change(memory, Action.ADJUSTED, restricted_by_id=by, **stricter.fields())


def lift(ledger: LedgerWriter, memory: Memory) -> None:
    own = own_protection(memory)
    ledger.change(memory, Action.RESTORED, restricted_by_id=None, **own.fields())


def tighten(ledger: LedgerWriter, memory: Memory, protection: Protection, reason: str = "") -> None:
    """Make its own protection at least this strict. Lifting a restriction will not undo that."""
    now, own, cause_id = (
        Protection.of_memory(memory),
        own_protection(memory),
        memory.restricted_by_id,
    )
    if own | protection != own:
        ledger.change(memory, Action.ADJUSTED, reason=reason, **(own | protection).fields())
        if cause_id:
            restricted = (now | protection).fields()
            ledger.change(memory, Action.ADJUSTED, restricted_by_id=cause_id, **restricted)
