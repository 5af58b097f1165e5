"""Storing a room's talk, in which each message goes to its own speaker's ledger."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import groupby
from uuid import UUID

from django.utils import timezone

from memories.ingest import intake
from memories.inputs import RoomMessage
from memories.models import Guild, Message, Persona, Room
from memories.models.tenancy import GUILD_OWNER
from memories.scope import Scope, member_for
from memories.vocabulary import Role, RoomMode

TICK = timedelta(microseconds=1)

Timed = tuple[datetime, RoomMessage]
Batch = tuple[str, list[RoomMessage]]  # a member's key, and messages for their ledger


def accept(
    guild: Guild,
    persona: Persona,
    room: Room,
    messages: Sequence[RoomMessage],
    *,
    actor: str,
    batch: UUID | None = None,
) -> intake.IntakeCounts:
    """One transaction for each speaker, so a request that fails halfway can be sent again."""
    if room.mode == RoomMode.OFF:
        return intake.IntakeCounts(dropped=len(messages))
    counts = []
    for key, said in _batches(_attributed(guild, room, _in_order(messages))):
        member = member_for(guild, key)
        for name, named in groupby(said, key=lambda message: message.user_name or ""):
            scope = Scope(member, persona, room, user_name=name)
            counts.append(intake.accept(scope, list(named), actor=actor, batch=batch))
    return sum(counts, intake.IntakeCounts())


def _in_order(messages: Sequence[RoomMessage]) -> list[Timed]:
    """No two get the same time, so that their order survives being stored by speaker."""
    first = timezone.now() - 2 * len(messages) * TICK
    timed = [(min(one.sent_at or first, first), one) for one in messages]
    ordered: list[Timed] = []
    for sent_at, message in sorted(timed, key=lambda pair: pair[0]):
        if ordered and sent_at <= ordered[-1][0]:
            sent_at = (ordered[-1][0] + TICK).astimezone(sent_at.tzinfo)
        ordered.append((sent_at, message))
    return ordered


def _attributed(guild: Guild, room: Room, timed: list[Timed]) -> Iterator[RoomMessage]:
    """Each message with its owner as `user`, and whether it was addressed to the persona.

    A persona's line belongs to the member whom it answers: the one named, the one replied to, or
    the last to speak. A line that answers no one belongs to the guild.
    """
    ids = {one.reply_to for _, one in timed} | {one.id for _, one in timed if not one.user}
    stored = room.messages.filter(external_id__in=ids - {None}).order_by("pk")
    rows = stored.values_list("external_id", "member__key", "role")
    known = {external_id: (owner, role) for external_id, owner, role in rows}
    lifetime = timedelta(minutes=guild.policy.window_minutes)
    names: dict[str, str | None] = {}
    last: tuple[str, datetime] | None = None
    for sent_at, message in timed:
        answered = known.get(message.reply_to or "")
        if message.user:
            owner = message.user
        elif earlier := known.get(message.id) or answered:
            owner = earlier[0]
        elif message.reply_to:  # to a message that is not kept
            owner = GUILD_OWNER
        else:
            last = last or _last_speaker(room, sent_at)
            owner = last[0] if last and sent_at - last[1] <= lifetime else GUILD_OWNER
        addressed = message.addressed
        if message.role == Role.USER:
            names[owner], last = message.user_name or names.get(owner), (owner, sent_at)
            addressed |= bool(answered and answered[1] == Role.PERSONA)
        known[message.id] = (owner, message.role)
        yield message.model_copy(
            update={
                "user": owner,
                "user_name": names.get(owner),
                "sent_at": sent_at,
                "addressed": addressed,
            }
        )


def _last_speaker(room: Room, before: datetime) -> tuple[str, datetime] | None:
    spoken = Message.objects.filter(room=room, role=Role.USER, sent_at__lte=before)
    return spoken.order_by("-sent_at", "-pk").values_list("member__key", "sent_at").first()


def _batches(messages: Iterator[RoomMessage]) -> Iterator[Batch]:
    """What others said before a persona's line is stored before it, since it may echo them."""
    waiting: dict[str, list[RoomMessage]] = defaultdict(list)
    for message in messages:
        owner = message.user or GUILD_OWNER
        if message.role == Role.PERSONA:
            for key in [key for key in waiting if key != owner]:
                yield key, waiting.pop(key)
        waiting[owner].append(message)
    yield from waiting.items()
