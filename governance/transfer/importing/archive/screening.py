"""Why a line of an archive may not come in, and what its ids mean in this installation."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import cast
from uuid import UUID, uuid5

from django.db.models import Q

from governance.models import Import
from governance.transfer.formats import rows
from governance.transfer.formats.archive.records import (
    Citation,
    Details,
    History,
    MemoryRecord,
    MessageRecord,
)
from governance.transfer.importing.destination import Destination, Erased
from memories import annotations
from memories.language import masking
from memories.ledger.projections import claim_key
from memories.models import Member, Memory, Message, Text
from memories.vocabulary import EXTRACTED, LIVE, Action, Kind, RoomMode, Status

GROUNDLESS = "the messages that it was learned from were erased, or are not here"


class Screen:
    """For some lines of one member, who may not exist yet."""

    def __init__(
        self,
        into: Destination,
        member: Member | None,
        lines: Sequence[MessageRecord | MemoryRecord],
    ) -> None:
        self.into, self.member = into, member
        self.erased = Erased(into, member)
        self.persona, self.room = cache(into.persona), cache(into.room)
        messages = [one for one in lines if isinstance(one, MessageRecord)]
        stored = Message.objects.filter(
            member=member.pk if member else 0, external_id__in=[one.id for one in messages]
        )
        self.stored_ids = set(stored.values_list("external_id", flat=True))
        histories = [one.episode if isinstance(one, MessageRecord) else one for one in lines]
        ids = {one.id for one in histories if one}
        self.free_ids = ids - set(Memory.objects.filter(pk__in=ids).values_list("pk", flat=True))

    def refusal_of_message(self, line: MessageRecord) -> str | None:
        """It also masks whatever of the message was erased here."""
        persona = self.persona(line.persona)
        left = self.erased.sayable(line.text or "", line.sent_at, persona, line.role, line.room)
        if line.id in self.stored_ids or (line.episode and self.locate(line.episode.id)[1]):
            return rows.DUPLICATE
        room = self.room(line.room)
        if room and room.mode == RoomMode.OFF:
            return rows.ROOM_OFF
        if cause := self._closed_to(line.sent_at, line.persona):
            return cause
        if line.text and left != line.text:
            if not masking.has_words(left):
                return rows.ERASED
            kept = annotations.surviving(Text(body=line.text, details=line.details), left)
            line.text, line.details = left, cast(Details, kept)
        is_first = self.into.scratch.is_first("message", line.user, line.id)
        return None if is_first and self._is_first(line.episode) else rows.REPEATED

    def refusal_of_memory(self, line: MemoryRecord) -> str | None:
        if self.locate(line.id)[1] or self._has_a_twin(line):
            return rows.DUPLICATE
        at, persona = line.now["stated_at"], line.now.get("persona")
        if cause := self._closed_to(at, persona):
            return cause
        said = f"{line.text} {line.details.get('value', '')}"
        if line.text and self.erased.forbid(said, at, self.persona(persona)):
            return rows.ERASED
        if line.text and self._is_groundless(line):
            return GROUNDLESS
        return None if self._is_first(line) else rows.REPEATED

    def locate(self, memory_id: UUID) -> tuple[UUID, bool]:
        """The id that a memory has here, and whether it is here already.

        It keeps its own, unless another member's copy has that, or an import that was undone.
        """
        undone = Import.objects.filter(state=Import.State.UNDONE).values("pk")
        while memory_id not in self.free_ids:
            holder = Memory.objects.filter(pk=memory_id).first()
            if holder is None or self.member is None:
                break
            is_undone = holder.events.filter(action=Action.CREATED, batch__in=undone).exists()
            if holder.member_id == self.member.pk and not is_undone:
                return memory_id, True
            memory_id = uuid5(memory_id, str(self.member.pk))
        return memory_id, False

    def source(self, citation: Citation) -> Message | None:
        """Only the guild's own memories cite other members."""
        owners = self.into.guild.members.filter(key=citation.user) if self.into.guild.pk else []
        if self.member and not self.member.is_guild_owner:
            owners = [self.member] if citation.user == self.member.key else []
        found = Message.objects.filter(member__in=owners, external_id=citation.message)
        return found.select_related("text").first()

    def _closed_to(self, at: datetime, persona: str | None) -> str | None:
        if self.member and self.member.paused:
            return rows.PAUSED
        return rows.ERASED if self.erased.bury(at, self.persona(persona)) else None

    def _is_first(self, history: History | None) -> bool:
        return history is None or self.into.scratch.is_first("memory", history.id)

    def _has_a_twin(self, line: MemoryRecord) -> bool:
        """One that this installation learned for itself. A mere guess yields to a statement."""
        if not self.member or line.status not in LIVE or line.text is None:
            return False
        slot, value = line.details.get("slot", ""), line.details.get("value", "")
        twins = Memory.objects.filter(
            claim_key=claim_key(self.member.pk, line.kind, line.text, slot, value),
            status__in=[line.status, Status.ACTIVE, Status.PENDING, Status.HIDDEN],
        )
        if line.kind != Kind.FACT or not self.into.guild.policy.share_facts:
            twins = twins.filter(Q(persona__key=line.now.get("persona")))
        return any(
            line.kind != Kind.FRAGMENT or twin.text.details == line.details
            for twin in twins
            if not self.into.brought(twin)
        )

    def _is_groundless(self, line: MemoryRecord) -> bool:
        cited = [citation for step in line.history for citation in step.cite]
        if not cited or line.now.get("origin") not in EXTRACTED:
            return False
        return not any(map(self._stands, cited))

    def _stands(self, citation: Citation) -> bool:
        """A message that the archive has as erased by age still grounds what outlived it."""
        if self.into.scratch.has("message", citation.user, citation.message):
            return True
        source = self.source(citation)
        is_ours = source and self.into.batch and source.batch == self.into.batch
        return bool(source and (is_ours or not source.text.erased))
