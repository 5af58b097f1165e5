"""What several routes give."""

from datetime import date, datetime
from typing import Any, Self

from pydantic import BaseModel, Field

from governance.access.actors import Actor
from governance.models import Erasure
from governance.queries import browsing
from memories import annotations
from memories.inputs import Annotations
from memories.language.masking import readable
from memories.models import Guild, Memory
from memories.vocabulary import Closeness

PRIVATE_TEXT = "[private]"


class MemoryInBrief(BaseModel):
    id: str
    layer: str
    kind: str
    text: str = Field(description='Empty once erased; "[private]" if the actor may not see it.')
    status: str
    privacy: str
    persona: str | None
    slot: str | None
    importance: float
    confidence: float
    message_ids: list[str]
    created_at: datetime
    metadata: dict[str, Any]
    tags: list[str]


class MemoryOut(MemoryInBrief):
    user: str | None
    speaker: str
    origin: str
    stated_at: datetime
    occurred_on: date | None
    due_at: datetime | None
    closed_at: datetime | None
    expires_at: datetime | None
    superseded_by: str | None
    protected: bool
    fiction: bool
    min_closeness: str
    min_trust: float
    revision: int

    @classmethod
    def of(cls, memory: Memory, actor: Actor, guild: Guild, **more: Any) -> Self:
        is_legible = actor.may_read(memory, guild) or memory.text.erased
        copied = {name: getattr(memory, name) for name in COPIED}
        return cls(
            **copied,
            **(annotations.of(memory) if is_legible else Annotations()).model_dump(),
            id=str(memory.pk),
            text=readable(memory.body) if is_legible else PRIVATE_TEXT,
            slot=memory.slot or None if is_legible else None,
            status=getattr(memory, "status_then", memory.status),
            persona=memory.persona.key if memory.persona else None,
            user=memory.member.key or None,
            message_ids=browsing.message_ids(memory),
            superseded_by=memory.superseded_by_id and str(memory.superseded_by_id),
            min_closeness=Closeness(memory.min_closeness).name.lower(),
            revision=memory.seq,
            **more,
        )


COPIED = (
    *("layer", "kind", "privacy", "importance", "confidence", "created_at", "speaker", "origin"),
    "expires_at",
    *("stated_at", "occurred_on", "due_at", "closed_at", "protected", "fiction", "min_trust"),
)


class StoreOut(BaseModel):
    store: str
    leftovers: int


class Forgotten(BaseModel):
    """The receipt of a forgetting, or with `dry_run` the preview of its reach."""

    id: str | None = Field(None, description="Of an erasure; verify it at /erasures/{id}.")
    target: str
    mode: str
    state: str = Field(description="preview, running, pending or complete")
    dry_run: bool = False
    reach: dict[str, int]
    memory_ids: list[str] = []
    kept: list[str] = Field([], description="Memories that stay, and hold some of the words.")
    stores: list[StoreOut] = []
    verified: bool | None = None
    created_at: datetime | None = None
    completed_at: datetime | None = None

    @classmethod
    def of(cls, erasure: Erasure, **more: Any) -> Self:
        copied = [
            "target",
            "mode",
            "state",
            "reach",
            "kept",
            "stores",
            "created_at",
            "completed_at",
        ]
        fields = {name: getattr(erasure, name) for name in copied}
        return cls(id=str(erasure.pk), verified=erasure.is_clean, **fields | more)

    @classmethod
    def preview(cls, target: str, mode: str, reach: dict[str, int], **more: Any) -> Self:
        return cls(target=target, mode=mode, state="preview", dry_run=True, reach=reach, **more)


class Count(BaseModel):
    count: int
