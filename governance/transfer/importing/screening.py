"""Why a row may not come in: it is here already, or admission refuses it.

The preview asks this, and so does the import, under the lock.
"""

from functools import cache

from django.db.models import Q

from governance.transfer.formats import rows
from governance.transfer.formats.options import LONG_AGO
from governance.transfer.formats.rows import (
    Brought,
    FragmentRow,
    MemoryRow,
    MessageRow,
    Row,
    Sample,
    Skipped,
)
from governance.transfer.importing.destination import Destination, as_it_was
from governance.transfer.importing.proposing import proposal_of, source_of
from memories import annotations, signing
from memories.ledger.projections import claim_key
from memories.models import Member, Memory, Message, Room, Text
from memories.vocabulary import GOVERNED, SHARED_HISTORY, Kind, Privacy, Role, RoomMode
from memories.writeback.screening import ERASED, Decision, Outcome


class RowScreen:
    """For some rows of one member, who may not be saved yet."""

    def __init__(self, into: Destination, member: Member, its_rows: list[Row]) -> None:
        self.into, self.member, self.screen = into, member, into.screen(member)
        self.persona, self.room = cache(into.persona), cache(into.room)
        ids = [row.id for row in its_rows if isinstance(row, MessageRow)]
        stored = Message.objects.filter(member=member.pk or 0, external_id__in=ids)
        self.stored_ids = set(stored.values_list("external_id", flat=True))

    def outcome(self, row: Row) -> Brought | Skipped:
        """A row that may come in is left with the text that admission allows."""
        decision = self._decision(row)
        if cause := self._refusal(row, decision):
            return Skipped(row.place, cause)
        written = Text(body=row.text, details=annotations.to_details(row.annotations))
        row.annotations = annotations.in_details(annotations.surviving(written, decision.text))
        row.text = decision.text
        return Brought(row.noun, None if self.into.batch else self._sample(row, decision))

    def _decision(self, row: Row) -> Decision:
        persona, at = self.persona(row.persona), row.at or LONG_AGO
        room = self.room(row.room.id) if row.room else None
        if isinstance(row, MemoryRow | FragmentRow):
            source = source_of(row, self.member, persona, room, at)
            return self.screen.decide(proposal_of(row), source)
        assert isinstance(row, MessageRow)
        room = as_it_was(room or Room(key=row.room.id), row.room)
        message = Message(
            member_id=self.member.pk,
            persona_id=persona.pk if persona else None,
            room=room,
            role=row.role,
            room_kind=room.kind,
            fiction=room.mode == RoomMode.ROLEPLAY,
            sent_at=at,
        )
        return self.into.hear(self.screen, message, row.text)

    def _refusal(self, row: Row, decision: Decision) -> str | None:
        if isinstance(row, MemoryRow) and (cause := _cannot_be_kept(row)):
            return cause
        if self._is_stored(row):
            return rows.DUPLICATE
        if decision.outcome == Outcome.REFUSED:
            return rows.UNDATED if decision.reason == ERASED and not row.at else decision.reason
        if not self.into.scratch.is_first(signing.lookup_key(row.user, *self._identity(row))):
            return rows.REPEATED
        return None

    def _sample(self, row: Row, decision: Decision) -> Sample:
        guard = (
            decision.protection | row.guard if isinstance(row, MessageRow) else decision.protection
        )
        return Sample(
            kind=_kind(row),
            text=decision.text,
            privacy=Privacy(guard.privacy),
            member=self.member.display_name or row.user_name or row.user or "",
            persona=row.persona or "",
            is_personas=isinstance(row, MessageRow) and row.role == Role.PERSONA,
            at=row.at,
            keywords=tuple(row.trigger.keywords) if isinstance(row, FragmentRow) else (),
            remark=decision.reason,
        )

    def _is_stored(self, row: Row) -> bool:
        """In any status: what was corrected, pruned or hidden since must not come back as new."""
        if isinstance(row, MessageRow):
            return row.id in self.stored_ids
        persona = self.persona(row.persona)
        if not self.member.pk or (row.persona and not persona and not self._is_shared(row)):
            return False
        twins = Memory.objects.filter(claim_key=_claim(self.member.pk, row))
        if not self._is_shared(row):
            twins = twins.filter(Q(persona=persona))
        if isinstance(row, FragmentRow):
            same = (row.text, row.trigger.details())
            return same in twins.values_list("text__body", "text__details")
        return twins.exists()

    def _is_shared(self, row: Row) -> bool:
        is_fact = isinstance(row, MemoryRow) and row.kind == Kind.FACT
        return is_fact and self.screen.policy.share_facts

    def _identity(self, row: Row) -> list[object]:
        if isinstance(row, MessageRow):
            return [row.id]
        if isinstance(row, FragmentRow):
            return [row.persona, row.text, row.trigger.details()]
        return [None if self._is_shared(row) else row.persona, _claim(0, row)]


def _kind(row: Row) -> Kind:
    if isinstance(row, MemoryRow):
        return row.kind
    return Kind.EPISODE if isinstance(row, MessageRow) else Kind.FRAGMENT


def _claim(member_id: int, row: Row) -> int:
    if isinstance(row, MemoryRow):
        return claim_key(member_id, row.kind, row.text, row.slot, row.value)
    return claim_key(member_id, Kind.FRAGMENT, row.text, "", "")


def _cannot_be_kept(row: MemoryRow) -> str | None:
    if row.kind not in {Kind.FACT, *SHARED_HISTORY, *GOVERNED}:
        return "this kind of memory is not imported"
    if not row.user and row.kind not in GOVERNED:
        return "it names no user, and none was chosen"
    return None
