"""Putting a memory right. A correction supersedes; it does not overwrite."""

from typing import Any

from django.utils import timezone

from governance import audit
from governance.access import lookup, permissions
from governance.access.actors import Actor
from memories import annotations
from memories.errors import ConflictError, InvalidError
from memories.extraction import interpretation
from memories.inputs import AnyText, Statement, checked
from memories.ledger.writer import LedgerWriter
from memories.models import Memory, Text
from memories.privacy import traces
from memories.privacy.fingerprints import stems_in
from memories.privacy.instructions import reads_as_instruction
from memories.privacy.protection import Protection
from memories.privacy.tombstones import Tombstones
from memories.vocabulary import LIVE, Kind, Origin, Role, Status
from memories.writeback import holds, lessons, slots
from memories.writeback.admission import take_effect

INHERITED = (
    *("persona_id", "room_id", "importance", "fiction", "protected"),
    *("occurred_on", "due_at", "expires_at"),
)


def correct(actor: Actor, memory: Memory, *, text: str, reason: str = "") -> Memory:
    """Returns its successor. Correcting a message makes a fact: no one's words are rewritten."""
    permissions.to_rewrite(actor, memory)
    with lookup.changing(actor, memory) as ledger:
        lookup.expect(memory, Status.ACTIVE, Status.CANDIDATE, Status.HIDDEN)
        trusted = actor.is_staff or memory.kind in permissions.TO_WRITE
        successor = replace(ledger, memory, text, reason, trusted=trusted)
        audit.record(actor, "memory.corrected", memory.guild, memory=memory.pk, to=successor.pk)
    return successor


def replace(
    ledger: LedgerWriter, old: Memory, text: str, reason: str, *, trusted: bool = True
) -> Memory:
    text, reason = checked(Statement, text, "text"), checked(AnyText, reason, "reason")
    if text == old.body:
        raise InvalidError("text", "is the same as before")
    if old.kind == Kind.LESSON and (
        cause := lessons.refusal(text, old.slot, old.member.display_name)
    ):
        raise InvalidError("text", cause)
    details = old.text.details
    if old.kind != Kind.FRAGMENT:
        meaning = interpretation.of_correction(old, text)
        details = {
            "slot": old.slot or (meaning.slot if old.message_id else ""),
            "value": meaning.value,
            "entities": [*meaning.entities],
        }
    details = details | annotations.to_details(annotations.of(old))
    is_held = not trusted and reads_as_instruction(text)
    successor = succeed(
        ledger,
        old,
        ledger.write_text(text, **details),
        reason,
        status=Status.PENDING if is_held else Status.ACTIVE,
    )
    if is_held:
        holds.open_review(successor, holds.Cause.INSTRUCTION)
    else:
        take_effect(ledger, successor, overrule=True)
    return successor


def succeed(ledger: LedgerWriter, old: Memory, text: Text, reason: str, **fields: Any) -> Memory:
    now = timezone.now()
    if Tombstones(ledger.member).forbid(text.body, now, old.persona_id):
        raise ConflictError("text: it was blocked")
    protection = Protection.of_memory(old) | Protection.of_text(text.body, ledger.policy)
    inherited = {name: getattr(old, name) for name in INHERITED if getattr(old, name) is not None}
    if old.message_id:
        inherited |= {"kind": Kind.FACT, "fiction": False}
    successor = ledger.create(
        text,
        reason=reason,
        **{"kind": old.kind, "speaker": Role.USER if old.message_id else old.speaker}
        | inherited
        | protection.fields()
        | {"origin": Origin.ENTERED, "is_correction": True, "stated_at": now}
        | fields,
    )
    for outdated in [*_derived_and_outdated(ledger, old, text.body), old]:
        outdated.refresh_from_db(fields=["status"])
        slots.supersede(ledger, outdated, successor, at=now)
    return successor


def _derived_and_outdated(ledger: LedgerWriter, old: Memory, text: str) -> list[Memory]:
    citing = ledger.member.memories.filter(
        status__in=LIVE, evidence__message_id=old.message_id or 0
    )
    return [
        derived
        for derived in citing.with_text()
        if not traces.fingerprint_of(derived, ledger.member).is_stated_in(stems_in(text))
    ]
