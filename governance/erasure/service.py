"""Erasing a memory, a persona's history, a member or a guild: the preview, the act, the receipt."""

import math
import time
from collections.abc import Mapping, Sequence
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from governance import audit, journal
from governance.access import request_log
from governance.access.actors import Actor, Permission
from governance.erasure import pausing, proof, wholesale
from governance.erasure.removal import Removal
from governance.models import Erasure
from memories import dispatch
from memories.errors import NotFoundError
from memories.inputs import AnyText, as_uuid, checked
from memories.language import masking
from memories.ledger.writer import LedgerWriter, locked
from memories.models import (
    Guild,
    Member,
    Memory,
    Message,
    PendingErasure,
    Persona,
    Text,
    Tombstone,
)
from memories.models.memory import new_id
from memories.privacy import blocks, tombstones
from memories.privacy.fingerprints import Fingerprint, stems_in
from memories.privacy.scrub import scrub
from memories.recall import recall_log

Target, Mode, State = Erasure.Target, Erasure.Mode, Erasure.State
# Anything larger is left to the worker.
MEMBERS_ERASED_AT_ONCE = 50
ROWS_ERASED_AT_ONCE = 2000
LONGEST_REST_SECONDS = 0.05


def to_block(removal: Removal, named: list[Memory]) -> dict[UUID, list[str]]:
    """The memories that a block covers, each with its sketches. It is slow, so hold no lock."""
    # A block is of what the memory says now; its earlier versions may be told anew.
    blocked = [one for one in removal.fingerprints if one in named or not one.superseded_by_id]
    return {one.pk: [] for one in blocked} | blocks.sketches(removal.member, blocked)


def erase_memories(
    actor: Actor,
    ledger: LedgerWriter,
    removal: Removal,
    named: list[Memory],
    block: Mapping[UUID, Sequence[str]] | None,
    reason: str,
) -> Erasure:
    """The receipt is the ledger's batch. Call `finish` with it once the lock is released.

    For a block, pass what `to_block` gave.
    """
    erasure = _receipt(ledger, removal, Target.MEMORY)
    erasure.memory, erasure.mode = named[0], Mode.ERASE if block is None else Mode.BLOCK
    blocked = block or {}
    erasure.tells = [
        [tombstones.seal(ledger.member, fingerprint, blocked.get(one.pk, ())), one.pk in blocked]
        for one, fingerprint in removal.fingerprints.items()
    ]
    lay_tombstones(ledger.member, erasure)
    removal.carry_out(ledger)
    record(actor, ledger.member, erasure, masking.mask_words(reason, removal.is_echoed_by))
    return erasure


def erase_message(
    actor: Actor, ledger: LedgerWriter, removal: Removal, message: Message
) -> Erasure:
    erasure = _receipt(ledger, removal, Target.MESSAGE)
    removal.carry_out(ledger)
    record(actor, ledger.member, erasure, message=message)
    return erasure


def record_edit(
    actor: Actor, ledger: LedgerWriter, removal: Removal, former_text_id: int
) -> Erasure:
    """The receipt for what stood on the words that an edit took out."""
    erasure = _receipt(ledger, removal, Target.EDIT)
    erasure.texts.append(former_text_id)
    record(actor, ledger.member, erasure)
    return erasure


def lay_tombstones(member: Member, erasure: Erasure) -> None:
    Tombstone.objects.bulk_create(
        Tombstone(member=member, tell=sealed, until=None if for_ever else erasure.created_at)
        for sealed, for_ever in erasure.tells
    )


def preview_member(actor: Actor, member: Member, persona: Persona | None = None) -> dict[str, int]:
    actor.require(Permission.EDIT, member)
    return wholesale.reach(Member.objects.filter(pk=member.pk), persona)


def erase_member(
    actor: Actor,
    member: Member,
    *,
    persona: Persona | None = None,
    pause: bool = False,
    reason: str = "",
) -> Erasure:
    """With `persona`, only their history with that persona, and what only it was told."""
    actor.require(Permission.EDIT, member)
    # These two read the member's whole history, so they come before the lock.
    reason = _giving_nothing_away(checked(AnyText, reason, "reason"), member)
    reach = preview_member(actor, member, persona)
    _flush_logs()
    with locked(member):
        target = Target.PERSONA if persona else Target.MEMBER
        erasure = Erasure(persona=persona, target=target, state=State.RUNNING, reach=reach)
        record(actor, member, erasure, reason)
        wholesale.begin(erasure)
        if pause:
            pausing.pause(actor, member, paused=True)
    return _finish_or_hand_over(erasure)


def preview_guild(actor: Actor, guild: Guild) -> dict[str, int]:
    actor.require(Permission.ADMINISTER, guild)
    return wholesale.reach(guild.members.all()) | {"members": guild.members.exclude(key="").count()}


def erase_guild(actor: Actor, guild: Guild, *, at: datetime | None = None) -> Erasure:
    """It keeps no reason, since nothing of the guild's text is kept."""
    erasure = Erasure(guild=guild, target=Target.GUILD, state=State.RUNNING, actor=actor.id)
    erasure.reach, erasure.created_at = preview_guild(actor, guild), at or timezone.now()
    _flush_logs()
    with transaction.atomic():
        guild.erased_at = erasure.created_at
        guild.save(update_fields=["erased_at"])
        erasure.save()
        wholesale.begin(erasure)
        audit.record(actor, "guild.erased", guild, erasure=erasure.pk)
        journal.note_erasure(erasure)
    return _finish_or_hand_over(erasure)


def record(
    actor: Actor, member: Member, erasure: Erasure, reason: str = "", **details: Message
) -> None:
    erasure.guild, erasure.member, erasure.actor = member.guild, member, actor.id
    if reason:
        # The guild's own text, so that the reason for erasing a member outlives them.
        erasure.reason = Text.objects.create(member=member.guild.owner, body=reason)
    erasure.save()
    audit.record(actor, f"{erasure.target}.erased", member.guild, erasure=erasure.pk)
    journal.note_erasure(erasure, **details)


def finish(erasure: Erasure, *, seconds: float = math.inf) -> Erasure:
    """Take it as far as it can go in that time. The sweep calls this again until it is complete."""
    if erasure.state == State.RUNNING and not _take_steps(erasure, time.monotonic() + seconds):
        return erasure
    if scrub(rewrite=erasure.target == Target.GUILD):
        erasure.state, erasure.completed_at = State.COMPLETE, timezone.now()
        with transaction.atomic():  # with the event that announces it
            erasure.save(update_fields=["state", "completed_at"])
    return proof.inspect(erasure)


def unfinished() -> QuerySet[Erasure]:
    return Erasure.objects.filter(state__in=[State.RUNNING, State.PENDING]).order_by("created_at")


def erasures(actor: Actor, guild: Guild) -> QuerySet[Erasure]:
    actor.require(Permission.READ, guild)
    return guild.erasures.select_related("member__name", "persona", "reason").order_by(
        "-created_at"
    )


def find(actor: Actor, guild: Guild, erasure_id: UUID | str) -> Erasure:
    erasure = guild.erasures.filter(Q(pk=as_uuid(erasure_id))).first()
    if erasure is None:
        raise NotFoundError("id: no such erasure")
    actor.require(Permission.READ, erasure.member or guild)
    return erasure


def _receipt(ledger: LedgerWriter, removal: Removal, target: Erasure.Target) -> Erasure:
    return Erasure(
        id=ledger.batch or new_id(),
        target=target,
        reach=removal.counts,
        kept=[str(memory.pk) for memory in removal.kept],
        texts=removal.texts,
    )


def _giving_nothing_away(reason: str, member: Member) -> str:
    """The reason outlives the member, so it loses their name and their memories' telling words."""
    telling = set(stems_in(member.display_name))
    for memory in member.memories.derived().surviving().with_text().iterator() if reason else ():
        telling |= Fingerprint.of(memory.body, memory.value).rare
    return masking.mask_words(reason, lambda word: not telling.isdisjoint(stems_in(word)))


def _flush_logs() -> None:
    recall_log.buffer.flush()
    request_log.buffer.flush()


def _finish_or_hand_over(erasure: Erasure) -> Erasure:
    rows = erasure.reach["memories"] + erasure.reach["messages_erased"]
    if rows <= ROWS_ERASED_AT_ONCE and erasure.reach.get("members", 1) <= MEMBERS_ERASED_AT_ONCE:
        return finish(erasure)
    dispatch.enqueue("governance.tasks.finish_erasures")
    return erasure


def _take_steps(erasure: Erasure, deadline: float) -> bool:
    """Whether no row is left. It takes at least one step."""
    running = Erasure.objects.filter(pk=erasure.pk, state=State.RUNNING)
    pending = PendingErasure.objects.filter(pk=erasure.pk).first()
    if pending is None:  # another process has finished it, or release 0.1 began it
        with transaction.atomic():
            if running.select_for_update().exists():
                pending = PendingErasure.objects.filter(pk=erasure.pk).first()
                pending = pending or wholesale.begin(erasure)
    started = time.monotonic()
    for _ in wholesale.steps(erasure, pending) if pending else ():
        if time.monotonic() > deadline:
            return False
        # Waiting writers get the lock for about as long as the step held it.
        time.sleep(min(time.monotonic() - started, LONGEST_REST_SECONDS))
        started = time.monotonic()
    with transaction.atomic():
        running.update(state=State.PENDING)
        PendingErasure.objects.filter(pk=erasure.pk).delete()
    erasure.refresh_from_db(fields=["state", "completed_at"])
    return True
