"""The worker's side of an upload. The database holds the work, so a lost task only costs time."""

import logging
from collections import deque
from contextlib import suppress
from datetime import timedelta

from celery import shared_task
from django.contrib.auth.models import User
from django.db import InterfaceError, OperationalError
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from governance.access import actors
from governance.access.actors import Actor
from governance.models import Erasure, Import
from governance.transfer.importing import jobs, running, uploads
from memories import dispatch
from memories.errors import RefusedError

logger = logging.getLogger(__name__)
State = Import.State

SILENT_FOR = timedelta(minutes=3)  # then whoever was running it is taken for dead
PREVIEW_LIFETIME = timedelta(minutes=30)
MOST_ATTEMPTS = 5
AGAIN = "Import the file again: what has come in already is skipped."


@shared_task
def run_import(job_id: str) -> None:
    claim = _unattended().filter(pk=job_id, uploaded=True, attempts__lt=MOST_ATTEMPTS)
    if not claim.update(attempts=F("attempts") + 1, heartbeat_at=timezone.now()):
        return
    job = Import.objects.get(pk=job_id)
    try:
        with suppress(RefusedError):  # the job has recorded it
            deque(running.run(_whoever_asked(job), job, uploads.path_of(job)), maxlen=0)
    except (OperationalError, InterfaceError):
        raise  # the database's trouble: it will be resumed
    except Exception:
        logger.exception("Import %s failed", job_id)
        jobs.end(job, State.FAILED, "The fault is ours, and is in the server's log.")


@shared_task
def resume_imports() -> None:
    """Pick up what a crash left, and let go of every file that is no longer needed."""
    for job in _unattended():
        if job.uploaded and job.attempts < MOST_ATTEMPTS:
            dispatch.enqueue(run_import.name, str(job.pk))
        else:
            jobs.end(job, State.FAILED, f"It was interrupted. {AGAIN}")
    for job in Import.objects.filter(state=State.READY):
        if cause := _outlived(job):
            jobs.end(job, State.CANCELLED, f"{cause}, so the file was deleted. Upload it again.")
    uploads.discard_strays()


def _unattended() -> QuerySet[Import]:
    silent = Q(heartbeat_at=None) | Q(heartbeat_at__lt=timezone.now() - SILENT_FOR)
    return Import.objects.filter(silent, state__in=Import.AT_WORK)


def _whoever_asked(job: Import) -> Actor:
    """With the permissions that they have now."""
    kind, _, user_id = job.actor.partition(":")
    user = User.objects.filter(pk=user_id, is_active=True).first() if kind == "user" else None
    return actors.of_user(user) if user else Actor(job.actor)


def _outlived(job: Import) -> str | None:
    since = Erasure.objects.filter(guild=job.guild_id, created_at__gte=job.created_at)
    # Messages are deleted all day long in a busy guild, and no preview would outlast that.
    if since.exclude(target=Erasure.Target.MESSAGE).exists():
        return "Something was erased in this guild while the preview waited"
    if (job.heartbeat_at or job.created_at) < timezone.now() - PREVIEW_LIFETIME:
        return "The preview was not confirmed within 30 minutes"
    return None
