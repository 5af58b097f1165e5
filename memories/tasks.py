"""Background work. A task carries ids alone, and doing one twice changes nothing."""

import logging
from datetime import timedelta
from typing import Any

from celery import shared_task
from django.db.models import Q, QuerySet
from django.utils import timezone

from memories import consolidation, dispatch
from memories.backends import llm
from memories.extraction import rule_pass
from memories.extraction.llm import model_pass
from memories.ledger import reembedding
from memories.ledger.writer import open_ledger
from memories.models import Member, Memory, Message
from memories.vocabulary import Status

logger = logging.getLogger(__name__)

MEMBERS_PER_SWEEP = 200
CHUNKS_PER_TURN = 20  # then other members' messages get a turn
GRACE = timedelta(seconds=3)  # a newer message's own task is still on its way
EMBEDDING_BATCHES_PER_SWEEP = 20


def _member(member_id: int) -> Member:
    return Member.objects.select_related("guild", "name").get(pk=member_id)


@shared_task
def write_back(member_id: int) -> None:
    member = _member(member_id)
    if not rule_pass.run(member, most_chunks=CHUNKS_PER_TURN):
        dispatch.enqueue(write_back.name, member_id)
    elif llm.is_configured():
        model_pass.run(member)


@shared_task
def ask_model(member_id: int, at_once: bool = False) -> None:
    model_pass.run(_member(member_id), at_once=at_once)


@shared_task
def consolidate(member_id: int) -> None:
    consolidation.consolidate(_member(member_id))


@shared_task
def consolidate_everyone() -> None:
    due = Member.objects.filter(needs_consolidation=True).values_list("pk", flat=True)
    for member_id in list(due):
        try:
            consolidate(member_id)
        except Exception:
            logger.exception("Consolidation failed for member %s", member_id)


@shared_task
def sweep() -> None:
    """Pick up whatever a broker lost, a quiet spell released or a crash left."""
    overdue = Q(stage=Message.Stage.RULES, received_at__lt=timezone.now() - GRACE)
    for member_id in _members_of(Message.objects.filter(overdue)):
        dispatch.enqueue(write_back.name, member_id)
    waiting = Message.objects.filter(stage=Message.Stage.MODEL) | model_pass.retriable()
    if member_ids := _members_of(waiting):
        dispatch.enqueue(ask_model_for_each.name, *member_ids)


@shared_task
def ask_model_for_each(*member_ids: int) -> None:
    for member_id in member_ids:
        ask_model(member_id)


@shared_task
def expire() -> None:
    over = Memory.objects.filter(expires_at__lte=timezone.now(), status=Status.ACTIVE)
    for member_id in _members_of(over.filter(protected=False)):
        with open_ledger(_member(member_id), "expiry") as ledger:
            consolidation.expire(ledger)


@shared_task
def embed() -> None:
    try:
        for _ in range(EMBEDDING_BATCHES_PER_SWEEP):
            if not reembedding.embed_some():
                return
    except llm.ModelError as error:
        logger.warning("Embedding failed: %s", str(error))  # our own words


def _members_of(rows: QuerySet[Any]) -> list[int]:
    """In a fresh order each time, so that no member waits for ever behind the others."""
    members = Member.objects.filter(pk__in=rows.values("member_id")).order_by("?")
    return list(members.values_list("pk", flat=True)[:MEMBERS_PER_SWEEP])
