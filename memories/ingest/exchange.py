"""Putting a room's messages to the screen, each in the light of what was said just before it."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Any

from django.db.models import QuerySet

from memories.language.masking import Span
from memories.ledger.writer import LedgerWriter
from memories.models import Incident, Memory, Message
from memories.privacy.credentials import is_awaited_credential
from memories.privacy.fingerprints import Fingerprint, stems_in
from memories.privacy.presend import Finding
from memories.privacy.protection import Protection
from memories.vocabulary import Kind, Origin, Privacy, Role
from memories.writeback import holds, restriction, suppression
from memories.writeback.proposals import Proposal
from memories.writeback.screening import Decision, Screen
from memories.writeback.sources import Source


class Exchange:
    """New, edited and corrected messages all pass through here, oldest first."""

    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self.last_text: str | None = None
        self.asked: tuple[str, datetime] | None = None  # the member's latest message
        self.guarded: tuple[str, Protection] | None = None  # that message, if it is sensitive

    def decide(
        self,
        message: Message,
        text: str,
        findings: Sequence[Finding] = (),
        *,
        blocked: Sequence[Span] = (),
        former_text: str = "",
        corrects: Memory | None = None,
    ) -> Decision:
        """`message` need not be saved; `text` is what it is to say."""
        is_reply = message.role == Role.PERSONA
        source = Source.of_message(
            message,
            Origin.MESSAGE,
            findings=findings,
            answers=self.asked if is_reply else None,
            blocked=blocked,
            former_text=former_text,
        )
        by_context = self._as_reply(message, text) if is_reply else self._as_answer(message, text)
        proposal = Proposal(Kind.EPISODE, text, protection=by_context, corrects=corrects)
        decision = self.screen.decide(proposal, source)
        self.last_text = text
        if not is_reply:
            self.asked = (text, message.sent_at)
            if decision.makes_a_memory:
                self.guarded = (
                    (text, decision.protection) if decision.protection.sensitive else None
                )
        return decision

    def _as_answer(self, message: Message, text: str) -> Protection:
        if is_awaited_credential(text, partial(self._said_before, message)):
            return Protection(Privacy.SECRET, sensitive=True)
        return Protection()

    def _as_reply(self, message: Message, text: str) -> Protection:
        if self.last_text is None:
            last = _before(message).filter(role=Role.USER).values("pk")[:1]
            episode = Memory.objects.with_text().filter(message__in=last, sensitive=True).first()
            self.guarded = (episode.body, restriction.own_protection(episode)) if episode else None
        if self.guarded and Fingerprint.of(self.guarded[0]).is_echoed_in(stems_in(text)):
            return self.guarded[1]
        return Protection()

    def _said_before(self, message: Message) -> str:
        if self.last_text is not None:
            return self.last_text
        return _before(message).values_list("text__body", flat=True).first() or ""


def follow_up(ledger: LedgerWriter, decided: Sequence[tuple[Memory, Decision]]) -> None:
    """Once their episodes are written: reviews, incidents, and what they repeat."""
    for episode, decision in decided:
        if decision.cause:
            holds.open_review(episode, decision.cause)
    Incident.objects.bulk_create(
        Incident(
            guild_id=episode.guild_id,
            message_id=episode.message_id,
            memory_id=finding.memory_id,
            reason=finding.reason,
            at=episode.stated_at,
        )
        for episode, decision in decided
        for finding in decision.findings
    )
    suppression.cover_arrivals(ledger, [episode for episode, _ in decided])


def episode_fields(message: Message, decision: Decision) -> dict[str, Any]:
    is_overheard = message.role == Role.USER and not message.addressed
    return {
        "kind": Kind.EPISODE,
        "status": decision.status,
        "origin": Origin.IMPORTED if message.batch else Origin.MESSAGE,
        "message_id": message.pk,
        "persona_id": None if is_overheard else message.persona_id,
        "room_id": message.room_id,
        "speaker": message.role,
        "fiction": message.fiction,
        "stated_at": message.sent_at,
        **decision.protection.fields(),
    }


def _before(message: Message) -> QuerySet[Message]:
    earlier = Message.objects.filter(
        member_id=message.member_id, room_id=message.room_id, sent_at__lte=message.sent_at
    )
    return earlier.exclude(pk=message.pk or 0).order_by("-sent_at", "-pk")
