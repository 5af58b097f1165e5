"""Storing what a bot sends. A message is recallable, and its work recorded, once this returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.utils import timezone

from memories import annotations, dispatch, sql
from memories.extraction import conversation
from memories.inputs import IncomingMessage, as_uuid
from memories.language import masking, triage
from memories.ledger.writer import Draft, LedgerWriter, open_ledger
from memories.models import Incident, Memory, Message, Relationship, Review, Text
from memories.privacy import presend
from memories.privacy.credentials import is_awaited_credential
from memories.privacy.fingerprints import Fingerprint, stems_in
from memories.privacy.instructions import reads_as_instruction
from memories.privacy.protection import Protection
from memories.privacy.tombstones import Tombstones
from memories.scope import Scope, rename
from memories.vocabulary import Kind, Origin, Privacy, Role, RoomMode, Status
from memories.writeback import holds


@dataclass(frozen=True)
class IntakeCounts:
    accepted: int = 0
    duplicates: int = 0
    dropped: int = 0


@dataclass
class Arrival:
    incoming: IncomingMessage
    sent_at: datetime
    text: str
    findings: list[presend.Finding] = field(default_factory=list)


def accept(
    scope: Scope, messages: Sequence[IncomingMessage], *, actor: str, batch: UUID | None = None
) -> IntakeCounts:
    """`batch` names the import that the messages come from, if any."""
    if scope.stores_nothing:
        return IntakeCounts(dropped=len(messages))
    arrivals = _in_order(messages)
    if batch is None:
        _check_replies(scope, arrivals)
    with open_ledger(scope.member, actor, batch=batch) as ledger:
        if scope.member.paused:
            return IntakeCounts(dropped=len(messages))
        fresh = _unseen(scope, arrivals)
        allowed = _unburied(scope, fresh)
        kept = _store(ledger, scope, allowed) if allowed else 0
    return IntakeCounts(kept, len(messages) - len(fresh), len(fresh) - kept)


def episode_fields(message: Message, protection: Protection) -> dict[str, Any]:
    is_instruction = message.role == Role.USER and reads_as_instruction(message.text.body)
    return {
        "kind": Kind.EPISODE,
        "status": Status.PENDING if is_instruction else Status.ACTIVE,
        "origin": Origin.IMPORTED if message.batch else Origin.MESSAGE,
        "message_id": message.pk,
        "persona_id": message.persona_id,
        "room_id": message.room_id,
        "speaker": message.role,
        "fiction": message.fiction,
        "stated_at": message.sent_at,
        **protection.fields(),
    }


def _in_order(messages: Sequence[IncomingMessage]) -> list[Arrival]:
    now = timezone.now()
    arrivals = []
    for position, incoming in enumerate(messages):
        # Without a time, or with one still to come, messages keep the order they were listed in.
        latest = now - timedelta(microseconds=len(messages) - position)
        arrivals.append(Arrival(incoming, min(incoming.sent_at or latest, latest), incoming.text))
    return sorted(arrivals, key=lambda arrival: arrival.sent_at)


def _check_replies(scope: Scope, arrivals: list[Arrival]) -> None:
    if all(arrival.incoming.role == Role.USER for arrival in arrivals):
        return
    check = presend.Check(scope, now=arrivals[0].sent_at)
    for arrival in arrivals:
        if arrival.incoming.role == Role.USER:
            check.hear(arrival.text, arrival.sent_at)
        else:
            arrival.findings = check.findings(arrival.text, at=arrival.sent_at)


def _unseen(scope: Scope, arrivals: list[Arrival]) -> list[Arrival]:
    ids = [arrival.incoming.id for arrival in arrivals]
    stored = Message.objects.filter(member=scope.member, external_id__in=ids)
    seen = set(stored.values_list("external_id", flat=True))
    fresh = []
    for arrival in arrivals:
        if arrival.incoming.id not in seen:
            seen.add(arrival.incoming.id)
            fresh.append(arrival)
    return fresh


def _unburied(scope: Scope, arrivals: list[Arrival]) -> list[Arrival]:
    tombstones, persona_id = Tombstones(scope.member), scope.persona.pk
    allowed = [one for one in arrivals if not tombstones.bury(one.sent_at, persona_id)]
    previous = None
    for arrival in allowed:
        answers = previous if arrival.incoming.role == Role.PERSONA else None
        arrival.text = tombstones.redact(arrival.text, arrival.sent_at, persona_id, answers)
        if arrival.incoming.role == Role.USER:
            previous = (arrival.incoming.text, arrival.sent_at)
    return [one for one in allowed if one.text == one.incoming.text or masking.has_words(one.text)]


def _store(ledger: LedgerWriter, scope: Scope, arrivals: list[Arrival]) -> int:
    member, now = scope.member, timezone.now()
    texts = sql.insert_numbered([_text(scope, one) for one in arrivals])
    messages = sql.insert_numbered(
        [_message(ledger, scope, one, text, now) for one, text in zip(arrivals, texts, strict=True)]
    )
    drafts, incidents = [], []
    guarded = _last_guarded(scope, messages[0])
    for arrival, message, text in zip(arrivals, messages, texts, strict=True):
        if triage.is_trivial(text.body):
            continue
        message.text = text
        protection = Protection.of_room(message.room_kind) | Protection.of_text(
            text.body, ledger.policy
        )
        if message.role == Role.USER:
            if is_awaited_credential(text.body, partial(_said_before, message)):
                protection |= Protection(Privacy.SECRET, sensitive=True)
            guarded = (text.body, protection) if protection.sensitive else None
        elif guarded and Fingerprint.of(guarded[0]).is_echoed_in(stems_in(text.body)):
            protection |= guarded[1]
        fields = episode_fields(message, protection)
        if arrival.findings:
            fields["status"] = Status.REJECTED
            incidents += [_incident(scope, message, finding) for finding in arrival.findings]
        drafts.append(Draft(text, fields))

    episodes = ledger.create_many(drafts)
    Incident.objects.bulk_create(incidents)
    for episode in episodes:
        if episode.status == Status.PENDING:
            holds.open_review(episode, Review.Cause.INSTRUCTION)
    _note_activity(scope, episodes, messages[-1].sent_at)
    dispatch.enqueue("memories.tasks.write_back", member.pk)
    return len(episodes)


def _text(scope: Scope, arrival: Arrival) -> Text:
    sent = Text(body=arrival.incoming.text, details=annotations.to_details(arrival.incoming))
    details = annotations.surviving(sent, arrival.text)
    return Text(member_id=scope.member.pk, body=arrival.text, details=details)


def _message(
    ledger: LedgerWriter, scope: Scope, arrival: Arrival, text: Text, now: datetime
) -> Message:
    offset = (arrival.incoming.sent_at or now).utcoffset() or timedelta()
    return Message(
        member_id=scope.member.pk,
        persona_id=scope.persona.pk,
        room_id=scope.room.pk,
        external_id=arrival.incoming.id,
        role=arrival.incoming.role,
        text_id=text.pk,
        room_kind=scope.room.kind,
        fiction=scope.room.mode == RoomMode.ROLEPLAY,
        sent_at=arrival.sent_at.astimezone(UTC),
        utc_offset=int(offset.total_seconds() / 60),
        received_at=now,
        recall_id=as_uuid(arrival.incoming.recall_id),
        batch=ledger.batch,
        stage=Message.Stage.DONE if arrival.findings else Message.Stage.RULES,
    )


def _last_guarded(scope: Scope, first: Message) -> tuple[str, Protection] | None:
    """The sensitive message, stored earlier, that this batch opens by answering."""
    if first.role == Role.USER:
        return None
    earlier = Message.objects.filter(
        member=scope.member, room=scope.room, role=Role.USER, sent_at__lte=first.sent_at
    )
    last = earlier.order_by("-sent_at", "-pk").values("pk")[:1]
    episode = Memory.objects.with_text().filter(message__in=last, sensitive=True).first()
    return (episode.body, Protection.of_memory(episode)) if episode else None


def _said_before(message: Message) -> str:
    earlier = conversation.before(message)
    return earlier[-1].text.body if earlier else ""


def _incident(scope: Scope, message: Message, finding: presend.Finding) -> Incident:
    return Incident(
        guild=scope.guild,
        message=message,
        memory_id=finding.memory_id,
        reason=finding.reason,
        at=message.sent_at,
    )


def _note_activity(scope: Scope, episodes: list[Memory], latest: datetime) -> None:
    member = scope.member
    rename(member, scope.user_name)
    member.last_message_at = max(latest, member.last_message_at or latest)
    member.needs_consolidation = True
    member.save(update_fields=["last_message_at", "needs_consolidation"])
    days = [one.stated_at.date() for one in episodes if one.speaker == Role.USER]
    if days:
        relationship, _ = Relationship.objects.get_or_create(member=member, persona=scope.persona)
        relationship.grow(days)
        relationship.save(update_fields=["messages", "days", "last_day"])
