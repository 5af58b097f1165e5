"""Memories in the shapes that mem0 gives them."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import pairwise
from typing import Any

from console.mem0 import versions
from console.mem0.filters import RUN
from governance.queries import browsing
from memories import annotations
from memories.language.masking import readable
from memories.models import Memory
from memories.privacy.protection import Protection
from memories.recall.recalled import RecalledMemory
from memories.scope import Scope
from memories.vocabulary import Role, Status

Json = dict[str, Any]


def described(memory: Memory, scope: Scope) -> Json:
    first, found = versions.of(memory)[0], annotations.of(memory)
    return {
        "id": str(first.pk),
        "memory": _words(memory),
        "user_id": memory.member.key or None,
        "agent_id": memory.persona.key if memory.persona else None,
        "app_id": scope.guild.key,
        "run_id": found.metadata.get(RUN),
        "metadata": {name: value for name, value in found.metadata.items() if name != RUN},
        "categories": found.tags,
        "created_at": first.stated_at,
        "updated_at": memory.stated_at,
        "expiration_date": memory.expires_at and (memory.expires_at - timedelta.resolution).date(),
        "kind": memory.kind,
    }


def results(items: Sequence[RecalledMemory], scope: Scope) -> list[Json]:
    """Best first, with scores between 0 and 1. A message is left out if a fact of it is given."""
    rows = browsing.for_display(scope.member.memories.filter(pk__in=[one.id for one in items]))
    by_id = {memory.pk: memory for memory in rows}
    scores: dict[Memory, float] = {by_id[one.id]: one.score for one in items if one.id in by_id}
    of_message = {memory.message_id: score for memory, score in scores.items()}
    cited = set()
    for memory in scores:
        for quote in memory.evidence.all():
            cited.add(quote.message_id)
            scores[memory] = max(scores[memory], of_message.get(quote.message_id, 0))
    return [
        described(memory, scope) | {"score": round(score / (1 + score), 4)}
        for memory, score in sorted(scores.items(), key=lambda pair: -pair[1])
        if memory.message_id not in cited and memory.status == Status.ACTIVE
    ]


def history(memory: Memory) -> list[Json]:
    """Oldest first. A version that is erased, or more guarded than the latest, has no text."""
    chain = versions.of(memory)
    texts = [None, *(_words(one) if _is_as_open(one, memory) else None for one in chain)]
    steps: list[tuple[Any, ...]] = [
        (one.pk, "UPDATE" if position else "ADD", one.stated_at, *change)
        for position, (one, change) in enumerate(zip(chain, pairwise(texts), strict=True))
    ]
    if memory.status == Status.ERASED:
        erasure = memory.events.latest("seq")
        steps.append((erasure.batch, "DELETE", erasure.at, None, None))
    return [
        {
            "id": str(step_id),
            "memory_id": str(chain[0].pk),
            "user_id": memory.member.key,
            "event": event,
            "old_memory": old,
            "new_memory": new,
            "created_at": at,
            "updated_at": at,
        }
        for step_id, event, at, old, new in steps
    ]


def _is_as_open(version: Memory, latest: Memory) -> bool:
    guard = Protection.of_memory(latest)
    return not version.text.erased and Protection.of_memory(version) | guard == guard


def _words(memory: Memory) -> str:
    """mem0's callers take every result for the user's, so the assistant's words are marked."""
    text = readable(memory.body)
    if memory.message_id and memory.speaker == Role.PERSONA:
        return f"The assistant said: {text}"
    return text
