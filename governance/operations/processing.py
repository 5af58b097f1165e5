"""Waiting for background work, and retrying what failed."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import connection
from django.utils import timezone

from governance import audit
from governance.access.actors import Actor, Permission
from governance.erasure import service as erasure
from memories import consolidation, dispatch
from memories.backends import encoder, llm
from memories.extraction import rule_pass
from memories.extraction.encoder import backfill
from memories.extraction.llm import model_pass
from memories.ingest.intake import Notice
from memories.inputs import MAX_MESSAGES
from memories.models import Event, Guild, Member, Message
from memories.summaries import writing
from memories.vocabulary import Action
from memories.writeback.screening import Outcome

Stage = Message.Stage

PATIENCE_SECONDS = 30
RETRY_SECONDS = 1
NOTICED_FOR = timedelta(days=1)

_readers = threading.Semaphore(encoder.THREADS)


def process(
    actor: Actor, member: Member, *, consolidate: bool = False, patience: float = PATIENCE_SECONDS
) -> bool:
    """Whether the member's waiting work was done in time. Only the worker calls the model."""
    actor.require(Permission.CONVERSE, member)
    deadline, next_try = time.monotonic() + patience, 0.0
    wants_worker = consolidate and llm.is_configured()
    consolidating = None
    while True:
        is_done = _advance(member)
        if is_done and wants_worker and consolidating is None:
            consolidating = True
            Member.objects.filter(pk=member.pk).update(needs_consolidation=True)
            next_try = 0.0
        if is_done and not (consolidating and _needs_consolidation(member)):
            break
        if time.monotonic() >= deadline:
            return False
        if time.monotonic() >= next_try:
            task = ("consolidate", member.pk) if consolidating else ("ask_model", member.pk, True)
            dispatch.enqueue(f"memories.tasks.{task[0]}", *task[1:], guild=member.guild_id)
            next_try = time.monotonic() + RETRY_SECONDS
        connection.close()  # the pool is smaller than the number of requests that may be waiting
        time.sleep(0.05)
    if consolidate and not wants_worker:
        consolidation.consolidate(member)
    return True


def failures(member: Member) -> int:
    return member.messages.filter(stage=Stage.FAILED).count()


def capped(member: Member) -> list[Notice]:
    """For the latest messages that held more than is learned from one."""
    since = timezone.now() - NOTICED_FOR
    lately = member.messages.filter(received_at__gte=since).order_by("-pk")[:MAX_MESSAGES]
    events = Event.objects.filter(memory__message__in=lately.values("pk"), action=Action.CAPPED)
    found = events.exclude(reason__salt="").order_by("seq")
    return [
        Notice(message_id, Outcome.STORED, reason)
        for message_id, reason in found.values_list("memory__message__external_id", "reason__body")
    ]


def retry_failed(actor: Actor, guild: Guild, member: Member | None = None) -> int:
    actor.require(Permission.ADMINISTER, guild)
    failed = Message.objects.filter(stage=Stage.FAILED, member__guild=guild)
    failed = failed.filter(member=member) if member else failed
    member_ids = set(failed.values_list("member_id", flat=True))
    count = failed.update(stage=Stage.RULES, attempts=0)
    audit.record(actor, "extraction.retried", guild, messages=count)
    for member_id in member_ids:
        dispatch.enqueue("memories.tasks.write_back", member_id, guild=guild.pk)
    return count


def _advance(member: Member) -> bool:
    with _turn_to_read():
        if not rule_pass.run(member, most_chunks=10):
            return False
    if not llm.is_configured():
        model_pass.run(member)
    for pending in erasure.unfinished().filter(member=member):
        erasure.finish(pending)
    with suppress(llm.ModelError):  # recall goes on by words, and the sweep tries again
        if backfill.embed_some(member):
            return False
    with _turn_to_read():
        # Only a second step shows whether the first left anything.
        if backfill.read_some(member) and backfill.read_some(member):
            return False
    if not writing.asks_the_model(member) and writing.write_some(member):
        return False
    waiting = member.messages.filter(stage__in=[Stage.RULES, Stage.MODEL])
    return not waiting.exists() and not erasure.unfinished().filter(member=member).exists()


@contextmanager
def _turn_to_read() -> Iterator[None]:
    """Any more readers would queue for the encoder, each with a connection that a recall needs."""
    if not _readers.acquire(blocking=False):
        connection.close()
        _readers.acquire()
    try:
        yield
    finally:
        _readers.release()


def _needs_consolidation(member: Member) -> bool:
    return Member.objects.filter(pk=member.pk, needs_consolidation=True).exists()
