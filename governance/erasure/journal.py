"""A file of erasures, kept apart from backups so that a restore can apply them again.

It holds ids, times and keyed digests, and no text.
"""

import json
import os
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.utils import timezone

from governance.models import Erasure
from memories.models import Member


def note(erasure: Erasure, **details: Any) -> None:
    """Call this before the erasure commits: better noted and not done than done and not noted."""
    _append(
        id=str(erasure.pk),
        target=erasure.target,
        mode=erasure.mode,
        at=erasure.created_at.isoformat(),
        guild=erasure.guild.key,
        user=erasure.member.key if erasure.member else None,
        persona=erasure.persona.key if erasure.persona else None,
        memory=erasure.memory_id and str(erasure.memory_id),
        tells=erasure.tells,
        **details,
    )


def note_pause(member: Member) -> None:
    at = timezone.now().isoformat()
    _append(target="pause", at=at, guild=member.guild.key, user=member.key, paused=member.paused)


def entries() -> Iterator[dict[str, Any]]:
    if not settings.ERASURE_JOURNAL.exists():
        return
    with settings.ERASURE_JOURNAL.open(encoding="utf-8") as journal:
        for line in journal:
            try:
                yield json.loads(line)
            except ValueError:
                continue  # blank, or torn by a crash, in which case its erasure never committed


def holds(erasure: Erasure) -> bool:
    wanted = str(erasure.pk)
    return any(entry.get("id") == wanted for entry in entries())


def _append(**entry: Any) -> None:
    settings.ERASURE_JOURNAL.parent.mkdir(parents=True, exist_ok=True)
    with settings.ERASURE_JOURNAL.open("ab", buffering=0) as journal:
        # The line break comes first, so that a torn entry cannot swallow the next.
        journal.write(b"\n" + json.dumps(entry).encode())
        os.fsync(journal.fileno())
