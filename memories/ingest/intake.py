"""Storing what a bot sends. A message is recallable, and its work recorded, once this returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from operator import add
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from memories import annotations, dispatch, links, sql
from memories.analysis import Analysis
from memories.ingest.checks import Checked, Checker
from memories.ingest.exchange import Exchange, episode_fields, follow_up
from memories.inputs import IncomingMessage, as_uuid
from memories.language.masking import MASK
from memories.ledger.writer import Draft, LedgerWriter, open_ledger
from memories.links import Echoed
from memories.models import Answer, Memory, Message, Relationship, Text
from memories.scope import Scope, rename
from memories.vocabulary import Role, RoomMode
from memories.writeback import suppression
from memories.writeback.screening import ERASED, Decision, Outcome, Screen

# On SQLite the lock is everyone's. A row costs about as much to store as so many characters.
CHARACTERS_PER_STEP, CHARACTERS_OF_A_ROW = 60_000, 250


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


@dataclass(frozen=True)
class Arrival:
    incoming: IncomingMessage
    sent_at: datetime
    checked: Checked


@dataclass(frozen=True)
class Decided:
    arrival: Arrival
    message: Message
    decision: Decision
    answered: list[Message]


def accept(
    scope: Scope, messages: Sequence[IncomingMessage], *, actor: str, batch: UUID | None = None
) -> IntakeCounts:
    """`batch` names the import that the messages come from, if any."""
    return store(scope, check(scope, messages), actor=actor, batch=batch)


def check(scope: Scope, messages: Sequence[IncomingMessage]) -> list[Arrival]:
    """The slow part of storing them, in the order sent. Hold no lock."""
    now, timed = timezone.now(), []
    for position, incoming in enumerate(messages):
        # Without a time, or with one still to come, messages keep the order they were listed in.
        latest = now - timedelta(microseconds=len(messages) - position)
        timed.append((incoming, min(incoming.sent_at or latest, latest)))
    timed.sort(key=lambda pair: pair[1])
    if scope.stores_nothing or not timed:
        return [Arrival(one, at, Checked(Analysis(one.text))) for one, at in timed]
    checker = Checker(scope, now=timed[0][1], is_new=True)
    return [
        Arrival(one, at, checker.check(one.role, one.text, at, as_uuid(one.recall_id)))
        for one, at in timed
    ]


def store(
    scope: Scope, arrivals: list[Arrival], *, actor: str, batch: UUID | None = None
) -> IntakeCounts:
    """A long batch is stored in steps. If it is cut short, sending it again stores the rest."""
    steps = (_store_step(scope, some, actor, batch) for some in _steps(arrivals))
    return sum(steps, IntakeCounts())


def _steps(arrivals: list[Arrival]) -> Iterator[list[Arrival]]:
    step: list[Arrival] = []
    size = 0
    for arrival in arrivals:
        if size >= CHARACTERS_PER_STEP:
            yield step
            step, size = [], 0
        step.append(arrival)
        size += len(arrival.incoming.text) + CHARACTERS_OF_A_ROW
    yield step


def _store_step(
    scope: Scope, arrivals: list[Arrival], actor: str, batch: UUID | None
) -> IntakeCounts:
    with open_ledger(scope.member, actor, batch=batch) as ledger:
        fresh, exchange = _unseen(scope, arrivals), Exchange(Screen(scope.member))
        decided = []
        for arrival in fresh:
            message = _message(ledger, scope, arrival)
            decision = exchange.decide(message, arrival.checked)
            decided.append(Decided(arrival, message, decision, exchange.answered))
        allowed = [one for one in decided if one.decision.outcome != Outcome.REFUSED]
        allowed += _unanswered_placeholder(exchange.screen, decided)
        kept = _store(ledger, scope, allowed) if allowed else 0
    notices = tuple(
        Notice(one.message.external_id, one.decision.outcome, one.decision.reason)
        for one in decided
        if one.decision.reason
    )
    return IntakeCounts(kept, len(arrivals) - len(fresh), len(fresh) - kept, notices)


def _unanswered_placeholder(screen: Screen, decided: list[Decided]) -> list[Decided]:
    """A row of masks for a last message that was blocked whole, so that its reply is known."""
    return [
        replace(one, decision=Decision(Outcome.WINDOW_ONLY, text=MASK))
        for one in decided[-1:]
        if (one.message.role, one.decision.reason) == (Role.USER, ERASED)
        and screen.tombstones.blocks
    ]


def _unseen(scope: Scope, arrivals: list[Arrival]) -> list[Arrival]:
    ids = [arrival.incoming.id for arrival in arrivals]
    seen = set(_stored_ids(scope.member.pk, scope.room.pk, ids))
    fresh = []
    for arrival in arrivals:
        if arrival.incoming.id not in seen:
            seen.add(arrival.incoming.id)
            fresh.append(arrival)
    return fresh


@sql.compiled
def _stored_ids(member_id: int, room_id: int, ids: list[str]) -> QuerySet[Message, str]:
    stored = Message.objects.filter(member=member_id, room=room_id, external_id__in=ids)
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
        stage=Message.Stage.DONE if arrival.checked.findings else Message.Stage.RULES,
    )
    message.room = scope.room
    return message


def _store(ledger: LedgerWriter, scope: Scope, decided: list[Decided]) -> int:
    member = scope.member
    # Whoever reads the waiting messages looks for more afterwards, so one task does for all.
    if not _first_waiting(member.pk):
        dispatch.enqueue_for(member, "memories.tasks.write_back")
    texts = [
        sql.new(Text, member_id=member.pk, body=one.decision.text, details=_details(one))
        for one in decided
    ]
    for one, text in zip(decided, sql.insert_numbered(texts), strict=True):
        one.message.text = text
    messages = sql.insert_numbered([one.message for one in decided])
    recalled = [one for one in decided if one.decision.makes_a_memory]
    episodes = ledger.create_many(
        [
            Draft(
                one.message.text,
                episode_fields(one.message, one.decision),
                analysis=one.decision.analysis,
            )
            for one in recalled
        ]
    )
    _link(scope, decided)
    follow_up(ledger, [(m, one.decision) for m, one in zip(episodes, recalled, strict=True)])
    new, held = set(messages), dict[Message, UUID]()
    for episode, one in zip(episodes, recalled, strict=True):
        earlier = [m for m in one.answered if m.pk and m not in new and m.member_id == member.pk]
        suppression.cover_reply(ledger, episode, earlier)
        answers_one = any(m.pk and m in held for m in one.answered) or any(map(_is_held, earlier))
        if one.arrival.checked.may_be_blocked or answers_one:
            held[one.message] = episode.pk
    ledger.touch(list(held.values()), may_be_blocked=True)
    _note_activity(ledger, scope, episodes, messages[-1].sent_at)
    return len(episodes)


def _is_held(message: Message) -> bool:
    return hasattr(message, "episode") and message.episode.may_be_blocked


def _link(scope: Scope, decided: list[Decided]) -> None:
    member, answers, echoed = scope.member, [], {}
    for one in decided:
        reply = one.message
        echoed[reply] = list(one.arrival.checked.echoed)
        for message in (message for message in one.answered if message.pk):
            if message.member_id == member.pk:
                answers.append(sql.new(Answer, reply_id=reply.pk, message_id=message.pk))
            elif hasattr(message, "episode"):  # in another's ledger, so it is masked as an echo is
                echoed[reply].append(Echoed(message.episode.pk, 0, len(reply.text.body)))
    sql.insert(answers)
    links.add_echoes(echoed)
    said = [one.message.sent_at for one in decided if one.message.role == Role.USER]
    if said and member.last_message_at and said[0] < member.last_message_at:
        around = (said[0] - links.ANSWERED_WITHIN, said[-1] + links.ANSWERED_WITHIN)
        links.infer_answers(member.messages.filter(room=scope.room, sent_at__range=around))


def _details(decided: Decided) -> dict[str, Any]:
    sent = decided.arrival.incoming
    as_sent = sql.new(Text, salt="", body=sent.text, details=annotations.to_details(sent))
    return annotations.surviving(as_sent, decided.decision.text)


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
