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
from governance.transfer.importing.destination import Destination
from memories import annotations
from memories.ledger.projections import claim_key
from memories.models import Member, Memory, Message, Room, Text
from memories.models.tenancy import GUILD_OWNER
from memories.privacy.protection import Protection
from memories.vocabulary import EXTRACTED, LIVE, Action, Kind, Origin, Status
from memories.writeback import screening
from memories.writeback.proposals import Proposal
from memories.writeback.sources import Source

GROUNDLESS = "the messages that it was learned from were erased, or are not here"
# An archive holds the decisions that were taken on each memory elsewhere, and those stand. Of this
# installation's, only the ones that protect a member or a room are applied to it.
BINDING = (screening.PAUSED, screening.ROOM_OFF, screening.ERASED)


class LineScreen:
    """For some lines of one member, who may not be saved yet."""

    def __init__(
        self,
        into: Destination,
        member: Member,
        lines: Sequence[MessageRecord | MemoryRecord],
    ) -> None:
        self.into, self.member = into, member
        self.screen = into.screen(member)
        self.persona, self.room = cache(into.persona), cache(into.room)
        messages = [one for one in lines if isinstance(one, MessageRecord)]
        stored = Message.objects.filter(
            member=member.pk or 0, external_id__in=[one.id for one in messages]
        )
        self.stored_ids = set(stored.values_list("external_id", flat=True))
        histories = [one.episode if isinstance(one, MessageRecord) else one for one in lines]
        ids = {one.id for one in histories if one}
        self.free_ids = ids - set(Memory.objects.filter(pk__in=ids).values_list("pk", flat=True))

    def refusal_of_message(self, line: MessageRecord) -> str | None:
        """It also masks whatever of the message was erased here."""
        persona = self.persona(line.persona)
        message = Message(
            member_id=self.member.pk,
            persona_id=persona.pk if persona else None,
            room=self.room(line.room) or Room(key=line.room),
            **line.model_dump(include={"role", "room_kind", "fiction", "sent_at"}),
        )
        decision = self.into.hear(self.screen, message, line.text or "")
        if line.id in self.stored_ids or (line.episode and self.locate(line.episode.id)[1]):
            return rows.DUPLICATE
        if decision.reason in BINDING:
            return decision.reason
        if line.text and decision.text != line.text:
            kept = annotations.surviving(Text(body=line.text, details=line.details), decision.text)
            line.text, line.details = decision.text, cast(Details, kept)
        is_first = self.into.scratch.is_first("message", line.user, line.id)
        return None if is_first and self._is_first(line.episode) else rows.REPEATED

    def refusal_of_memory(self, line: MemoryRecord) -> str | None:
        if self.locate(line.id)[1] or self._has_a_twin(line):
            return rows.DUPLICATE
        said = Proposal(line.kind, line.text or "", value=line.details.get("value", ""))
        if cause := self.refusal_of(said, line.now["stated_at"], line.now.get("persona")):
            return cause
        if line.text and self._is_groundless(line):
            return GROUNDLESS
        return None if self._is_first(line) else rows.REPEATED

    def refusal_of(self, said: Proposal, at: datetime, persona_key: str | None) -> str | None:
        persona = self.persona(persona_key)
        source = Source(Origin.IMPORTED, persona.pk if persona else None, None, at, Protection())
        reason = self.screen.decide(said, source).reason
        return reason if reason in BINDING else None

    def refuses(self, words: str, at: datetime, persona_key: str | None = None) -> bool:
        """Of words that are no memory, such as a name or a remark."""
        return bool(self.refusal_of(Proposal(Kind.FACT, words), at, persona_key))

    def locate(self, memory_id: UUID) -> tuple[UUID, bool]:
        """The id that a memory has here, and whether it is here already.

        It keeps its own, unless another member's copy has that, or one that an undoing erased.
        """
        undone = Import.objects.filter(state=Import.State.UNDONE).values("pk")
        while memory_id not in self.free_ids:
            holder = Memory.objects.filter(pk=memory_id).first()
            if holder is None or not self.member.pk:
                break
            brought = holder.events.filter(action=Action.CREATED, batch__in=undone)
            is_undone = holder.status == Status.ERASED and brought.exists()
            if holder.member_id == self.member.pk and not is_undone:
                return memory_id, True
            memory_id = uuid5(memory_id, str(self.member.pk))
        return memory_id, False

    def source(self, citation: Citation) -> Message | None:
        """Only the guild's own memories cite other members."""
        user = citation.user or GUILD_OWNER
        owners = self.into.guild.members.filter(key=user) if self.into.guild.pk else []
        if self.member.pk and not self.member.is_guild_owner:
            owners = [self.member] if user == self.member.key else []
        found = Message.objects.filter(member__in=owners, external_id=citation.message)
        return found.select_related("text").first()

    def _is_first(self, history: History | None) -> bool:
        return history is None or self.into.scratch.is_first("memory", history.id)

    def _has_a_twin(self, line: MemoryRecord) -> bool:
        """One that this installation learned for itself. A mere guess yields to a statement."""
        if not self.member.pk or line.status not in LIVE or line.text is None:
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
