"""Rationing the language model: calls at once and per hour, across every process."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from memories import policy
from memories.backends.llm import ModelError, Reply
from memories.models import Installation, Member, Run

HEARTBEAT_SECONDS = 4
ABANDONED_AFTER = timedelta(seconds=20)
PROMPTS = Path(__file__).parent / "prompts"


def prompt(name: str) -> str:
    return (PROMPTS / f"{name}.txt").read_text(encoding="utf-8")


def claim(member: Member, purpose: str) -> Run | None:
    """None if a limit is reached, or if the member already has a call under way."""
    now, running = timezone.now(), Run.objects.filter(state=Run.State.RUNNING)
    with transaction.atomic():
        limits = policy.combine(Installation.objects.select_for_update().get(pk=1).settings)
        running.filter(heartbeat_at__lt=now - ABANDONED_AFTER).update(
            state=Run.State.FAILED, finished_at=now, error="The worker stopped during the call."
        )
        busy = list(running.values_list("member_id", flat=True))
        this_hour = Run.objects.filter(started_at__gte=now - timedelta(hours=1)).count()
        if member.pk in busy or len(busy) >= limits.model_concurrency:
            return None
        if this_hour >= limits.model_calls_per_hour:
            return None
        return Run.objects.create(member=member, purpose=purpose, model=settings.EXTRACTION_MODEL)


def count_tokens(run: Run, reply: Reply) -> None:
    most = 2**31 - 1  # a server may report anything
    run.prompt_tokens = max(0, min(reply.prompt_tokens, most))
    run.completion_tokens = max(0, min(reply.completion_tokens, most))


@contextmanager
def recording(run: Run) -> Iterator[None]:
    """Keep the run alive, then record how it ended. A `ModelError` stops here."""
    stop = threading.Event()
    threading.Thread(target=_beat, args=(run, stop), daemon=True).start()
    run.state, run.error = Run.State.FAILED, "An internal error; see the worker's log."
    try:
        yield
        run.state, run.error = Run.State.SUCCEEDED, ""
    except ModelError as error:
        run.error = str(error)
    finally:
        stop.set()
        run.finished_at = timezone.now()
        run.save()


def _beat(run: Run, stop: threading.Event) -> None:
    while not stop.wait(HEARTBEAT_SECONDS):
        with suppress(DatabaseError):
            Run.objects.filter(pk=run.pk).update(heartbeat_at=timezone.now())
        connection.close()
