"""Changing a memory's metadata, tags and expiry. Its words and its id stay."""

from datetime import datetime
from typing import Any, Literal

from django.utils import timezone

from governance import audit
from governance.access import lookup, permissions
from governance.access.actors import Actor
from governance.editing import entry
from memories import annotations
from memories.errors import InvalidError
from memories.inputs import Annotations, checked
from memories.models import Memory, Text
from memories.scope import Scope
from memories.vocabulary import LIVE, Action, Kind, Status
from memories.writeback.screening import Decision


def add(
    actor: Actor,
    scope: Scope,
    given: Annotations,
    *,
    expires_at: datetime | None = None,
    **fields: Any,
) -> Decision:
    """Enter a memory in this scope. One that it repeats gains the annotations and the expiry."""
    require_future(expires_at)
    fields |= {"persona": scope.persona, "room": scope.room, "member_name": scope.user_name}
    decision = entry.add(actor, scope.member, **fields)
    if given.metadata or given.tags or expires_at:
        annotate(
            actor,
            decision.memory,
            metadata=given.metadata,
            tags=given.tags,
            expires_at=expires_at,
            merge=True,
        )
    return decision


def annotate(
    actor: Actor,
    memory: Memory,
    *,
    metadata: dict[str, Any] | None = None,
    tags: list[str] | None = None,
    expires_at: datetime | Literal["never"] | None = None,
    merge: bool = False,
) -> Memory:
    """What is left out stays. What is given replaces, or with `merge` is added to, what it has."""
    permissions.to_rewrite(actor, memory)
    if memory.kind == Kind.FRAGMENT:
        raise InvalidError("id", "a fragment takes no metadata, tags or expiry")
    expiry = expires_at if isinstance(expires_at, datetime) else None
    require_future(expiry)
    if expiry and memory.message_id:
        raise InvalidError("expires_at", "a message does not expire")
    with lookup.changing(actor, memory) as ledger:
        lookup.expect(memory, *LIVE, Status.HIDDEN)
        old = annotations.of(memory)
        new = _changed(old, metadata, tags, merge)
        changes: dict[str, Any] = {}
        if expires_at and expiry != memory.expires_at:
            changes["expires_at"] = expiry
        if new != old.model_dump():
            details = memory.text.details | {annotations.KEY: new}
            changes["text"] = ledger.write_text(memory.body, **details)
        if not changes:
            return memory
        former = memory.text_id
        ledger.change(memory, Action.ADJUSTED, **changes)
        if memory.text_id != former:  # a row of text is never edited
            if memory.message:
                memory.message.text = memory.text
                memory.message.save(update_fields=["text"])
            Text.objects.filter(pk=former).blank()
        audit.record(actor, "memory.adjusted", memory.guild, memory=memory.pk)
    return memory


def require_future(expires_at: datetime | None) -> None:
    if expires_at and expires_at <= timezone.now():
        raise InvalidError("expires_at", "must be in the future")


def _changed(
    old: Annotations, metadata: dict[str, Any] | None, tags: list[str] | None, merge: bool
) -> dict[str, Any]:
    if merge:
        metadata = old.metadata | (metadata or {})
        tags = list(dict.fromkeys([*old.tags, *(tags or ())]))
    new = {
        "metadata": old.metadata if metadata is None else metadata,
        "tags": old.tags if tags is None else tags,
    }
    return checked(Annotations, new).model_dump()
