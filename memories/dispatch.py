"""Sending tasks to the worker. The database holds the work, so a lost task only costs time."""

import logging
import time
from functools import partial

from celery import signature
from django.db import transaction

logger = logging.getLogger(__name__)

STALE_AFTER_SECONDS = 60  # by then the sweep has sent a fresh one
REST_SECONDS = 5  # how long requests leave a failing broker alone
_resting_until = 0.0


def enqueue(task: str, *ids: int | str | bool) -> None:
    transaction.on_commit(partial(_send, task, ids))


def _send(task: str, ids: tuple[int | str | bool, ...]) -> None:
    global _resting_until
    if time.monotonic() < _resting_until:
        return
    try:
        signature(task, args=ids).apply_async(retry=False, expires=STALE_AFTER_SECONDS)
    except Exception as error:  # each transport fails in its own way
        _resting_until = time.monotonic() + REST_SECONDS
        logger.warning("The broker failed with %s; the sweep will catch up", type(error).__name__)
