"""Sending tasks to the worker. The database holds the work, so a lost task only costs time."""

import logging
import time
from functools import partial
from typing import Any

from celery import signature
from django.db import transaction

from memories.models import Member

logger = logging.getLogger(__name__)

GUILD_HEADER = "guild"
STALE_AFTER_SECONDS = 60  # by then the sweep has sent a fresh one
REST_SECONDS = 5  # how long requests leave a failing broker alone
_resting_until = 0.0


def enqueue(task: str, *ids: int | str | bool, guild: object = None) -> None:
    """`guild` is the id of the guild whose turn the task uses. Settings give its queue."""
    transaction.on_commit(partial(_send, task, ids, {GUILD_HEADER: guild and str(guild)}))


def enqueue_for(member: Member, task: str, *more: int | str | bool) -> None:
    enqueue(task, member.pk, *more, guild=member.guild_id)


def _send(task: str, ids: tuple[int | str | bool, ...], headers: dict[str, Any]) -> None:
    global _resting_until
    if time.monotonic() < _resting_until:
        return
    try:
        signature(task, args=ids).apply_async(
            retry=False, expires=STALE_AFTER_SECONDS, headers=headers
        )
    except Exception as error:  # each transport fails in its own way
        _resting_until = time.monotonic() + REST_SECONDS
        logger.warning("The broker failed with %s; the sweep will catch up", type(error).__name__)
