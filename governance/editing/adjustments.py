"""Changes to a memory that leave its text alone."""

from typing import Any

from django.utils import timezone

from governance import audit
from governance.access import lookup, permissions
from governance.access.actors import Actor, Permission
from memories.errors import ConflictError, InvalidError
from memories.inputs import AnyText, Share, checked
from memories.models import Memory
from memories.privacy.protection import Protection
from memories.privacy.sensitivity import credential_spans
from memories.vocabulary import CLOSABLE, LIVE, Action, Closeness, Kind, Privacy, Status
from memories.writeback import suppression


def adjust(
    actor: Actor,
    memory: Memory,
    *,
    privacy: str | None = None,
    min_closeness: int | None = None,
    min_trust: float | None = None,
    importance: float | None = None,
    protected: bool | None = None,
    reason: str = "",
) -> Memory:
    """Whatever is left as None stays as it is."""
    permissions.to_forget(actor, memory)
    if protected is not None:
        actor.require(Permission.ADMINISTER, memory.member)
    fields: dict[str, Any] = {}
    if privacy is not None:
        fields["privacy"] = checked(Privacy, privacy, "privacy")
        if privacy == Privacy.PUBLIC:
            fields |= {"min_closeness": 0, "min_trust": 0.0}
    for name, shape, given in [
        ("min_closeness", Closeness, min_closeness),
        ("min_trust", Share, min_trust),
        ("importance", Share, importance),
        ("protected", bool, protected),
    ]:
        if given is not None:
            fields[name] = checked(shape, given, name)

    with lookup.changing(actor, memory) as ledger:
        lookup.expect(memory, *LIVE, Status.HIDDEN)
        changed = {name: new for name, new in fields.items() if new != getattr(memory, name)}
        if not changed:
            return memory
        if changed.get("privacy") and credential_spans(memory.body):
            raise InvalidError("privacy", "a credential stays secret")
        before = Protection.of_memory(memory)
        ledger.change(memory, Action.ADJUSTED, reason=checked(AnyText, reason, "reason"), **changed)
        after = Protection.of_memory(memory)
        if before | after != after:
            actor.require(Permission.PRIVATE, memory.member)  # loosening is a way of reading
        if before | after != before and memory.kind not in suppression.NEVER_SAID:
            suppression.tighten_traces(ledger, memory)
        audit.record(actor, "memory.adjusted", memory.guild, memory=memory.pk, **changed)
    return memory


def close(actor: Actor, memory: Memory, *, done: bool = True) -> Memory:
    """Mark a promise or an activity as done, or as open again."""
    actor.require(Permission.EDIT, memory.member)
    if memory.kind not in CLOSABLE:
        raise ConflictError("kind: only a promise or an unfinished activity can be closed")
    with lookup.changing(actor, memory) as ledger:
        lookup.expect(memory, Status.ACTIVE)
        if done and not memory.closed_at:
            ledger.change(memory, Action.CLOSED, closed_at=timezone.now())
        elif memory.closed_at and not done:
            ledger.change(memory, Action.RESTORED, closed_at=None)
    return memory


def revoke(actor: Actor, memory: Memory, *, reason: str = "") -> Memory:
    if memory.kind not in permissions.TO_WRITE:
        raise ConflictError(f"kind: only a {Kind.LESSON}, a core or a commitment can be revoked")
    permissions.to_write(actor, memory.member, memory.kind)
    with lookup.changing(actor, memory) as ledger:
        lookup.expect(memory, Status.ACTIVE)
        reason = checked(AnyText, reason, "reason")
        ledger.change(memory, Action.REVOKED, status=Status.REVOKED, reason=reason)
        audit.record(actor, "memory.revoked", memory.guild, memory=memory.pk)
    return memory
