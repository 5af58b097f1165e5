"""The one gate between a proposal and a memory, whether rules, model, import or person made it."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.utils import timezone

from memories.ledger.projections import claim_key, slot_key
from memories.ledger.writer import LedgerWriter
from memories.models import Memory
from memories.models.memory import MemoryQuerySet
from memories.privacy.fingerprints import Fingerprint, stems_in
from memories.privacy.protection import Protection
from memories.privacy.tombstones import Tombstones
from memories.vocabulary import CLOSABLE, LIVE, SHARED_HISTORY, Action, Kind, Role, Status
from memories.writeback import holds, lessons, pruning, repeats, slots, suppression
from memories.writeback.proposals import Proposal
from memories.writeback.sources import Source

MEMBERS_OWN = frozenset({Kind.FACT, Kind.CONTEXT})


class Gate:
    def __init__(self, ledger: LedgerWriter) -> None:
        self.ledger = ledger
        self.policy = ledger.policy
        self.tombstones = Tombstones(ledger.member)

    def admit(self, proposal: Proposal, source: Source, quoted: str = "") -> Memory | None:
        """The memory that the proposal made, repeated or closed; None if it was refused."""
        if self.refusal(proposal, source):
            return None
        by_words = Protection.of_text(f"{proposal.text}\n{quoted}", self.policy)
        source = replace(source, protection=source.protection | by_words)
        if proposal.closes:
            return self._close(proposal, source)
        if proposal.retracts:
            return self._retract(proposal, source)
        if twin := self.twin(proposal, source):
            repeats.support(self.ledger, twin, proposal, source)
            return twin
        return self._create(proposal, source, quoted)

    def refusal(self, proposal: Proposal, source: Source) -> str | None:
        said = f"{proposal.text} {proposal.value}"
        if self.ledger.member.paused:
            return "the member has paused being remembered"
        if self.tombstones.forbid(said, source.stated_at, source.persona_id):
            return "it was erased or blocked"
        if source.fiction and proposal.kind not in SHARED_HISTORY:
            return "a role-play room yields only shared history"
        if proposal.kind in MEMBERS_OWN and source.speaker != Role.USER:
            return "the persona's words are no evidence about the member"
        if proposal.kind == Kind.LESSON:
            return lessons.refusal(proposal.text, proposal.slot, self.ledger.member.display_name)
        if proposal.kind == Kind.CONTEXT and source.stated_at + self._lifetime < timezone.now():
            return "it has already expired"
        slight = proposal.importance < self.policy.character_memory_min_importance
        if slight and source.extracted and proposal.kind in SHARED_HISTORY and not proposal.closes:
            return "it is below the least importance"
        return None

    def twin(self, proposal: Proposal, source: Source) -> Memory | None:
        key = claim_key(
            self.ledger.member.pk, proposal.kind, proposal.text, proposal.slot, proposal.value
        )
        same_claim = self._peers(proposal, source).filter(claim_key=key, fiction=source.fiction)
        return repeats.repeated(list(same_claim), proposal, source)

    @property
    def _lifetime(self) -> timedelta:
        return timedelta(minutes=self.policy.window_minutes)

    def _peers(self, proposal: Proposal, source: Source) -> MemoryQuerySet:
        return slots.peers(self.ledger, proposal.kind, source.persona_id, source.room_id)

    def _create(self, proposal: Proposal, source: Source, quoted: str) -> Memory:
        cause = self._cause_to_hold(proposal, source, quoted)
        unsupported = Status.CANDIDATE if proposal.inferred else Status.ACTIVE
        memory = self._write(proposal, source, status=Status.PENDING if cause else unsupported)
        if cause:
            holds.open_review(memory, cause)
        elif memory.status == Status.ACTIVE:
            take_effect(self.ledger, memory, replaces=proposal.replaces)
        return memory

    def _cause_to_hold(self, proposal: Proposal, source: Source, quoted: str) -> holds.Cause | None:
        if source.reviewed:
            return None
        if source.suspect and proposal.kind != Kind.LESSON:
            return holds.Cause.INSTRUCTION
        own_request = source.extracted and source.speaker == Role.USER and not source.suspect
        about_style = proposal.kind == Kind.LESSON and lessons.is_about_style(proposal.slot, quoted)
        if self.policy.auto_approve_style and own_request and about_style:
            return None
        return holds.cause_to_hold(proposal, self.policy, sensitive=source.protection.sensitive)

    def _write(self, proposal: Proposal, source: Source, **fields: Any) -> Memory:
        text = self.ledger.write_text(
            proposal.text, slot=proposal.slot, value=proposal.value, entities=[*proposal.entities]
        )
        optional: dict[str, Any] = {
            "occurred_on": proposal.occurred_on,
            "due_at": proposal.due_at if proposal.kind in CLOSABLE else None,
            "expires_at": proposal.kind == Kind.CONTEXT and source.stated_at + self._lifetime,
            "protected": proposal.kind in (Kind.CORE, Kind.COMMITMENT),
            "is_correction": bool(proposal.replaces),
            "inferred": proposal.inferred,
            "fiction": source.fiction,
        }
        return self.ledger.create(
            text,
            quotes=proposal.quotes,
            kind=proposal.kind,
            origin=source.origin,
            speaker=source.speaker,
            persona_id=source.persona_id,
            room_id=source.room_id,
            stated_at=source.stated_at,
            importance=proposal.importance,
            confidence=proposal.confidence,
            **source.protection.fields(),
            **{name: value for name, value in optional.items() if value},
            **fields,
        )

    def _close(self, proposal: Proposal, source: Source) -> Memory | None:
        done = Fingerprint.of(proposal.value or proposal.text)
        still_open = self._peers(proposal, source).active().filter(closed_at=None)
        for memory in still_open.filter(stated_at__lte=source.stated_at).reverse():
            if done.is_stated_in(stems_in(memory.body)):
                self.ledger.change(
                    memory, Action.CLOSED, closed_at=source.stated_at, cite=proposal.quotes[:1]
                )
                return memory
        return None

    def _retract(self, proposal: Proposal, source: Source) -> Memory | None:
        if source.suspect:
            return None
        in_slot = self._peers(proposal, source).filter(
            slot_key=slot_key(self.ledger.member.pk, proposal.slot)
        )
        named = [memory for memory in in_slot if slots.is_ended_by(memory, proposal.value)]
        for memory in named:
            if memory.status in LIVE and slots.last_said(memory) <= source.stated_at:
                slots.supersede(self.ledger, memory, None, at=source.stated_at)
        if named or not proposal.value:
            return named[-1] if named else None
        # Kept as history, so that the earlier statement cannot arrive late and count.
        ended = self._write(proposal, source, status=Status.SUPERSEDED, closed_at=source.stated_at)
        suppression.suppress_traces(self.ledger, ended)
        return ended


def take_effect(
    ledger: LedgerWriter, memory: Memory, *, replaces: str = "", overrule: bool = False
) -> None:
    """What follows from a memory becoming active."""
    slots.settle(ledger, memory, replaces=replaces, overrule=overrule)
    if memory.kind in SHARED_HISTORY:
        pruning.prune(ledger, memory.persona_id)
