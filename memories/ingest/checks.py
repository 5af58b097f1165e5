"""All that is found out about a message before its member's lock is taken."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from uuid import UUID

from django.db.models import QuerySet

from memories import sql
from memories.analysis import Analysis, has_encoder
from memories.language.masking import Span
from memories.links import Echoed
from memories.models import Event, Memory, Message, RecallLog
from memories.privacy import blocks, echoes, presend
from memories.privacy.fingerprints import distinctive, stems_in
from memories.privacy.other_members import OtherMembers
from memories.privacy.tombstones import stored_for
from memories.recall import recall_log
from memories.scope import Scope
from memories.vocabulary import NEVER_ECHOED, Action, Role, Status

TAKING_WORDS = (Action.ERASED, Action.REDACTED, Action.EDITED)
# Characters of one request's new messages, by meaning. `extraction.blocked` compares the rest.
COMPARED_WITH_BLOCKS = 500


@dataclass(frozen=True)
class Checked:
    analysis: Analysis
    findings: Sequence[presend.Finding] = ()  # of the pre-send check, against a reply
    echoed: Sequence[Echoed] = ()
    masked: Sequence[Span] = ()  # where it says what was blocked or erased
    may_be_blocked: bool = False  # it is left to the worker to compare by meaning


class Checker:
    """For one member's messages in one room, oldest first. It may call the encoder."""

    def __init__(self, scope: Scope, now: datetime | None = None, *, is_new: bool = False) -> None:
        self.scope, self.now = scope, now
        self._characters_left = COMPARED_WITH_BLOCKS if is_new else math.inf
        self._said: list[tuple[str, datetime]] = []  # by the member, since the last reply
        self._asked = ""

    def check(self, role: str, text: str, at: datetime, recall_id: UUID | None = None) -> Checked:
        said = Analysis(text).complete()
        if role == Role.USER:
            self._said.append((text, at))
            self._characters_left -= len(text)
            if self._characters_left < 0:
                return Checked(said, may_be_blocked=bool(self._blocks) and has_encoder())
            return Checked(said, masked=blocks.spans_in(said, self._blocks))
        for line in self._said:
            self._presend.hear(*line)
        self._asked, self._said = " ".join(one for one, _ in self._said) or self._asked, []
        findings = self._presend.findings(said, at=at)
        # A reply that gives away what another member withholds repeats it too.
        told = [one.memory_id for one in findings if one.is_anothers and one.memory_id]
        echoed = [Echoed(memory_id, 0, len(text)) for memory_id in told]
        echoed += self._others.echoed_in(said, at, self._asked)
        checked = Checked(said, findings, echoed)
        receipt = recall_log.find(recall_id)
        is_ours = receipt and receipt.guild_id == self.scope.guild.pk
        return self._with_what_it_was_given(checked, receipt) if receipt and is_ours else checked

    @cached_property
    def _presend(self) -> presend.Check:
        return presend.Check(self.scope, now=self.now)

    @cached_property
    def _others(self) -> OtherMembers:
        return OtherMembers(self.scope, self._presend.audience, self._presend.guarded.feeds)

    @cached_property
    def _blocks(self) -> Sequence[blocks.Sealed]:
        return blocks.of(self.scope.member)

    def _with_what_it_was_given(self, checked: Checked, receipt: RecallLog) -> Checked:
        ids = [UUID(pk) for pk, _ in receipt.given]
        if not ids:
            return checked
        given = sorted(_readable(ids), key=lambda memory: ids.index(memory.pk))
        standing = [one for one in given if one.status != Status.ERASED]
        heard = " ".join([*self._presend.names, self._presend.last_said])
        reply = checked.analysis
        sources = [one for one in standing if one.kind not in NEVER_ECHOED]
        echoed = [*checked.echoed, *echoes.by_words(reply, sources, heard)]
        checked = replace(checked, echoed=echoed + self._others.named_in(reply, sources, echoed))
        if len(given) == len(ids) and not self._lost_words_unknown(ids, receipt.at):
            return checked
        # What was erased cannot be looked for, so only what comes from elsewhere can stay.
        known = stems_in(" ".join([heard, *(one.body for one in standing)]))
        unexplained = distinctive(reply.terms, reply.text) - known
        return replace(checked, masked=[s.span for s in reply.sentences if s.stems & unexplained])

    def _lost_words_unknown(self, ids: list[UUID], since: datetime) -> bool:
        """Whether any has lost words since then that the member's own tombstones do not hold."""
        owners, member = set(_owners_of_lost_words(ids, since)), self.scope.member
        if member.pk in owners and any(one.created_at >= since for one in stored_for(member.pk)):
            owners.remove(member.pk)
        return bool(owners)


@sql.compiled
def _readable(ids: list[UUID]) -> QuerySet[Memory]:
    readable = Memory.objects.uncovered().filter(pk__in=ids).with_text()
    return readable.only("member", "message", "kind", "status", "text")


@sql.compiled
def _owners_of_lost_words(ids: list[UUID], since: datetime) -> QuerySet[Event, int]:
    changes = Event.objects.filter(memory__in=ids, action__in=TAKING_WORDS, at__gte=since)
    return changes.values_list("member", flat=True)


def of_new_text(message: Message, text: str) -> Checked:
    """For a stored message that is to say this."""
    checker = Checker(Scope(message.member, message.persona, message.room))
    checked = checker.check(message.role, text, message.sent_at, message.recall_id)
    own = message.episode.pk if hasattr(message, "episode") else None
    findings = [one for one in checked.findings if not own or one.memory_id != own]
    return replace(checked, findings=findings)
