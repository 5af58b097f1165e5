"""Why a row may not come in. The preview asks this, and so does the import, under the lock."""

from functools import cache

from django.db.models import Q

from governance.transfer.formats import rows
from governance.transfer.formats.options import LONG_AGO
from governance.transfer.formats.rows import FragmentRow, MemoryRow, MessageRow, Row
from governance.transfer.importing.destination import Destination, Erased
from memories import signing
from memories.language import masking
from memories.ledger.projections import claim_key
from memories.models import Member, Memory
from memories.vocabulary import GOVERNED, SHARED_HISTORY, Kind, RoomMode
from memories.writeback import lessons


class Screen:
    """For some rows of one member, who may not exist yet."""

    def __init__(self, into: Destination, member: Member | None, its_rows: list[Row]) -> None:
        self.into, self.member = into, member
        self.erased = Erased(into, member)
        self.persona, self.room = cache(into.persona), cache(into.room)
        self.stored_ids: set[str] = set()
        if member and (ids := [row.id for row in its_rows if isinstance(row, MessageRow)]):
            stored = member.messages.filter(external_id__in=ids)
            self.stored_ids = set(stored.values_list("external_id", flat=True))

    def refusal(self, row: Row) -> str | None:
        """It also masks whatever of a message was erased."""
        is_all_masked = isinstance(row, MessageRow) and self._mask(row)
        room = row.room and self.room(row.room.id)
        if self._is_stored(row):
            return rows.DUPLICATE
        if self.member and self.member.paused:
            return rows.PAUSED
        if room and room.mode == RoomMode.OFF:
            return rows.ROOM_OFF
        if is_all_masked or self._was_erased(row):
            return rows.ERASED if row.at else rows.UNDATED
        if isinstance(row, MemoryRow) and (cause := _cannot_be_kept(row)):
            return cause
        if not self.into.scratch.is_first(signing.lookup_key(row.user, *self._identity(row))):
            return rows.REPEATED
        return None

    def _mask(self, row: MessageRow) -> bool:
        """Whether that left no word of it."""
        written, at = row.text, row.at or LONG_AGO
        row.text = self.erased.sayable(
            written, at, self.persona(row.persona), row.role, row.room.id
        )
        return row.text != written and not masking.has_words(row.text)

    def _was_erased(self, row: Row) -> bool:
        at, persona = row.at or LONG_AGO, self.persona(row.persona)
        if isinstance(row, MessageRow):
            return self.erased.bury(at, persona)
        value = row.value if isinstance(row, MemoryRow) else ""
        return self.erased.forbid(f"{row.text} {value}", at, persona)

    def _is_stored(self, row: Row) -> bool:
        """In any status: what was corrected, pruned or hidden since must not come back as new."""
        if isinstance(row, MessageRow):
            return row.id in self.stored_ids
        persona = self.persona(row.persona)
        if self.member is None or (row.persona and not persona and not self._is_shared(row)):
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
        return is_fact and (not self.into.guild.pk or self.into.guild.policy.share_facts)

    def _identity(self, row: Row) -> list[object]:
        if isinstance(row, MessageRow):
            return [row.id]
        if isinstance(row, FragmentRow):
            return [row.persona, row.text, row.trigger.details()]
        return [None if self._is_shared(row) else row.persona, _claim(0, row)]


def _claim(member_id: int, row: Row) -> int:
    if isinstance(row, MemoryRow):
        return claim_key(member_id, row.kind, row.text, row.slot, row.value)
    return claim_key(member_id, Kind.FRAGMENT, row.text, "", "")


def _cannot_be_kept(row: MemoryRow) -> str | None:
    if row.kind not in {Kind.FACT, *SHARED_HISTORY, *GOVERNED}:
        return "this kind of memory is not imported"
    if not row.user and row.kind not in GOVERNED:
        return "it names no user, and none was chosen"
    if row.fiction and row.kind not in SHARED_HISTORY:
        return "role-play yields only shared history"
    return lessons.refusal(row.text, row.slot) if row.kind == Kind.LESSON else None
