"""Storing what a bot sends. A message is recallable, and its work recorded, once this returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from operator import add
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from memories import annotations, dispatch, sql
from memories.ingest import echoing
from memories.ingest.exchange import Exchange, episode_fields, follow_up
from memories.inputs import IncomingMessage, as_uuid
from memories.language.masking import Span
from memories.ledger.writer import Draft, LedgerWriter, open_ledger
from memories.models import Memory, Message, Relationship, Text
from memories.privacy import blocks, presend
from memories.privacy.other_members import Echoed
from memories.scope import Scope, rename
from memories.vocabulary import Role, RoomMode
from memories.writeback.screening import Decision, Outcome, Screen


@dataclass(frozen=True)
class Notice:
    """Why a message was not stored just as it was sent."""

    id: str
    outcome: Outcome
    reason: str


@dataclass(frozen=True)
class IntakeCounts:
    accepted: int = 0
    duplicates: int = 0
    dropped: int = 0
    notices: tuple[Notice, ...] = ()

    def __add__(self, other: "IntakeCounts") -> "IntakeCounts":
        return IntakeCounts(*map(add, vars(self).values(), vars(other).values()))


@dataclass
class Arrival:
    incoming: IncomingMessage
    sent_at: datetime
    findings: list[presend.Finding] = field(default_factory=list)
    echoed: list[Echoed] = field(default_factory=list)
    blocked: Sequence[Span] = ()


Decided = tuple[Arrival, Message, Decision]


def accept(
    scope: Scope, messages: Sequence[IncomingMessage], *, actor: str, batch: UUID | None = None
) -> IntakeCounts:
    """`batch` names the import that the messages come from, if any."""
    arrivals = _in_order(messages)
    if not scope.stores_nothing:
        _check_replies(scope, arrivals)
        _check_blocks(scope, arrivals)
    with open_ledger(scope.member, actor, batch=batch) as ledger:
        fresh, exchange = _unseen(scope, arrivals), Exchange(Screen(scope.member))
        decided: list[Decided] = []
        for one in fresh:
            message = _message(ledger, scope, one)
            decision = exchange.decide(
                message, one.incoming.text, one.findings, blocked=one.blocked
            )
            decided.append((one, message, decision))
        allowed = [one for one in decided if one[2].outcome != Outcome.REFUSED]
        kept = _store(ledger, scope, allowed) if allowed else 0
    notices = tuple(
        Notice(sent.incoming.id, one.outcome, one.reason) for sent, _, one in decided if one.reason
    )
    return IntakeCounts(kept, len(messages) - len(fresh), len(fresh) - kept, notices)


def _in_order(messages: Sequence[IncomingMessage]) -> list[Arrival]:
    now = timezone.now()
    arrivals = []
    for position, incoming in enumerate(messages):
        # Without a time, or with one still to come, messages keep the order they were listed in.
        latest = now - timedelta(microseconds=len(messages) - position)
        arrivals.append(Arrival(incoming, min(incoming.sent_at or latest, latest)))
    return sorted(arrivals, key=lambda arrival: arrival.sent_at)


def _check_replies(scope: Scope, arrivals: list[Arrival]) -> None:
    if all(arrival.incoming.role == Role.USER for arrival in arrivals):
        return
    check, asked = presend.Check(scope, now=arrivals[0].sent_at), ""
    for arrival in arrivals:
        text = arrival.incoming.text
        if arrival.incoming.role == Role.USER:
            check.hear(text, arrival.sent_at)
            asked = text
        else:
            arrival.findings = check.findings_by_words(text, at=arrival.sent_at)
            arrival.echoed = check.others.echoed_in(text, arrival.sent_at, asked)


def _check_blocks(scope: Scope, arrivals: list[Arrival]) -> None:
    talk = [(arrival.incoming.role, arrival.incoming.text) for arrival in arrivals]
    for arrival, spans in zip(arrivals, blocks.spans_in(scope.member, talk), strict=True):
        arrival.blocked = spans


def _unseen(scope: Scope, arrivals: list[Arrival]) -> list[Arrival]:
    seen = set(_stored_ids(scope.member.pk, [arrival.incoming.id for arrival in arrivals]))
    fresh = []
    for arrival in arrivals:
        if arrival.incoming.id not in seen:
            seen.add(arrival.incoming.id)
            fresh.append(arrival)
    return fresh


@sql.compiled
def _stored_ids(member_id: int, ids: list[str]) -> QuerySet[Message, str]:
    stored = Message.objects.filter(member=member_id, external_id__in=ids)
    return stored.values_list("external_id", flat=True)


@sql.compiled
def _first_waiting(member_id: int) -> QuerySet[Message, int]:
    waiting = Message.objects.filter(member=member_id, stage=Message.Stage.RULES)
    return waiting.values_list("pk", flat=True)[:1]


def _message(ledger: LedgerWriter, scope: Scope, arrival: Arrival) -> Message:
    incoming = arrival.incoming
    zone, sent_at = scope.member.zone, incoming.sent_at or ledger.at
    offset = (sent_at.astimezone(zone) if zone else sent_at).utcoffset() or timedelta()
    message = sql.new(
        Message,
        member_id=scope.member.pk,
        persona_id=scope.persona.pk,
        room_id=scope.room.pk,
        external_id=incoming.id,
        role=incoming.role,
        room_kind=scope.room.kind,
        fiction=scope.room.mode == RoomMode.ROLEPLAY,
        addressed=incoming.addressed,
        reply_to=incoming.reply_to or "",
        sent_at=arrival.sent_at.astimezone(UTC),
        utc_offset=int(offset.total_seconds() / 60),
        received_at=ledger.at,
        recall_id=as_uuid(incoming.recall_id),
        batch=ledger.batch,
        stage=Message.Stage.DONE if arrival.findings else Message.Stage.RULES,
    )
    message.room = scope.room
    return message


def _store(ledger: LedgerWriter, scope: Scope, decided: list[Decided]) -> int:
    member = scope.member
    # Whoever reads the waiting messages looks for more afterwards, so one task does for all.
    if not _first_waiting(member.pk):
        dispatch.enqueue_for(member, "memories.tasks.write_back")
    texts = sql.insert_numbered(
        [
            sql.new(Text, member_id=member.pk, body=one.text, details=_details(sent.incoming, one))
            for sent, _, one in decided
        ]
    )
    for (_, message, _), text in zip(decided, texts, strict=True):
        message.text = text
    messages = sql.insert_numbered([message for _, message, _ in decided])
    recalled = [(message, one) for _, message, one in decided if one.makes_a_memory]
    episodes = ledger.create_many([Draft(m.text, episode_fields(m, one)) for m, one in recalled])
    follow_up(ledger, list(zip(episodes, (one for _, one in recalled), strict=True)))
    for arrival, message, _ in decided:
        echoing.note(message, arrival.echoed, arrival.findings)
    _note_activity(ledger, scope, episodes, messages[-1].sent_at)
    return len(episodes)


def _details(sent: IncomingMessage, decision: Decision) -> dict[str, Any]:
    as_sent = sql.new(Text, salt="", body=sent.text, details=annotations.to_details(sent))
    return annotations.surviving(as_sent, decision.text)


def _note_activity(
    ledger: LedgerWriter, scope: Scope, episodes: list[Memory], latest: datetime
) -> None:
    member = scope.member
    rename(member, scope.user_name, scope.room)
    member.last_message_at = max(latest, member.last_message_at or latest)
    member.needs_consolidation = True
    ledger.save_with_member("last_message_at", "needs_consolidation")
    days = [one.stated_at.date() for one in episodes if one.speaker == Role.USER and one.persona_id]
    if days:
        pair: dict[str, Any] = {"member_id": member.pk, "persona_id": scope.persona.pk}
        relationship = (
            sql.find(Relationship, **pair) or Relationship.objects.get_or_create(**pair)[0]
        )
        relationship.grow(days)
        sql.save(relationship, ["messages", "days", "last_day"])
        scope.refresh_relationship(relationship)
