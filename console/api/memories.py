"""Listing, adding, inspecting, correcting and forgetting memories."""

from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

from django.db import transaction
from django.http import HttpRequest
from ninja import Query, Router, Status
from pydantic import BaseModel, Field, field_validator

from console.api import provenance, resolve
from console.api.errors import PROBLEMS
from console.api.requests import (
    AboutAnyone,
    FilterInQuery,
    Filters,
    Fraction,
    InScope,
    Irreversible,
    with_plus,
)
from console.api.responses import Forgotten, MemoryOut
from governance.access import lookup
from governance.access.actors import Actor, Permission
from governance.editing import adjustments, annotating, corrections, hiding
from governance.erasure import service as erasure
from governance.queries import browsing, filtering, replies
from memories import vocabulary
from memories.inputs import (
    Annotations,
    AnyText,
    ExternalId,
    Label,
    Metadata,
    Moment,
    Statement,
    Tags,
)
from memories.models import Memory
from memories.policy import ClosenessName
from memories.vocabulary import Closeness, Kind, Layer, Privacy

router = Router(tags=["memories"])

StatusOrAll = StrEnum("StatusOrAll", [*vocabulary.Status.values, "all"])  # type: ignore[misc]


class Listing(Filters, FilterInQuery, AboutAnyone):
    persona: ExternalId | None = None
    layer: Layer | None = None
    kind: Kind | None = None
    status: StatusOrAll = StatusOrAll("active")
    privacy: Privacy | None = None
    episodes: bool = Field(True, description="False leaves out the messages themselves.")
    q: Label = ""
    as_of: Moment | None = Field(None, description="What was believed at this time.")

    _as_of = field_validator("as_of", mode="before")(with_plus)


class Memories(BaseModel):
    items: list[MemoryOut]
    count: int


@router.get("/memories", response={200: Memories, **PROBLEMS})
def list_memories(request: HttpRequest, query: Query[Listing]) -> Memories:
    """For people and diagnostics, never for a prompt. Newest first."""
    actor, guild, member = resolve.anyone(request, query)
    found = browsing.memories(
        actor,
        guild,
        member=lookup.owner_or_guild(actor, guild, member),
        persona_key=query.persona,
        layer=query.layer,
        kind=query.kind,
        status=None if query.status == "all" else query.status,
        privacy=query.privacy,
        search=query.q,
        as_of=query.as_of,
    )
    found = found if query.episodes else found.filter(message=None)
    if query.narrows:
        ids = [one.pk for one in filtering.matching(actor, guild, found, query)]
        page, count = found.filter(pk__in=query.page(ids)), len(ids)
    else:
        page, count = query.page(found), found.count()
    items = [MemoryOut.of(one, actor, guild) for one in browsing.for_display(page)]
    return Memories(items=items, count=count)


class NewMemory(Annotations, InScope):
    kind: Kind
    text: Statement
    slot: Label | None = None
    importance: Fraction = 0.5
    privacy: Privacy | None = Field(None, description="By the kind of room, unless given.")
    due_at: Moment | None = None
    expires_at: Moment | None = Field(None, description="From then on it is not recalled.")


@router.post("/memories", response={201: MemoryOut, **PROBLEMS})
def add_memory(request: HttpRequest, body: NewMemory) -> Any:
    """A repeat gives the memory that it repeats."""
    actor, scope = resolve.scope(request, body, Permission.EDIT)
    memory = annotating.add(
        actor,
        scope,
        body,
        kind=body.kind,
        text=body.text,
        slot=body.slot or "",
        importance=body.importance,
        privacy=body.privacy,
        due_at=body.due_at,
        expires_at=body.expires_at,
    )
    return Status(201, MemoryOut.of(memory, actor, scope.guild))


class Depth(AboutAnyone):
    view: Literal["compact", "timeline", "evidence"] = "compact"


@router.get("/memories/{id}", response={200: provenance.Inspected, **PROBLEMS}, exclude_unset=True)
def get_memory(request: HttpRequest, id: str, query: Query[Depth]) -> provenance.Inspected:
    """Compact; with its timeline and provenance; or with full evidence, which is audited."""
    actor, memory = resolve.memory(request, query, id)
    return provenance.inspect(actor, memory, query.view)


class Reasoned(AboutAnyone):
    reason: AnyText = ""


class Correction(Reasoned):
    text: Statement


class Reply(BaseModel):
    message_id: str
    recall_id: str
    sent_at: datetime


class Successor(MemoryOut):
    affected_replies: list[Reply] = Field(description="Written with the wrong fact in the prompt.")


@router.post("/memories/{id}/correct", response={200: Successor, **PROBLEMS})
def correct_memory(request: HttpRequest, id: str, body: Correction) -> Successor:
    """Supersede it. 409 if it already is."""
    actor, memory = resolve.memory(request, body, id)
    successor = corrections.correct(actor, memory, text=body.text, reason=body.reason)
    affected = [
        Reply(message_id=one.external_id, recall_id=str(one.recall_id), sent_at=one.sent_at)
        for one in replies.replies_given(memory)
    ]
    return Successor.of(successor, actor, memory.guild, affected_replies=affected)


class Forgetting(Irreversible, Reasoned):
    mode: Literal["hide", "erase", "block"]


@router.post("/memories/{id}/forget", response={200: Forgotten, **PROBLEMS})
def forget_memory(request: HttpRequest, id: str, body: Forgetting) -> Forgotten:
    """`hide` is reversible; `erase` destroys it; `block` also refuses it in future."""
    actor, memory = resolve.memory(request, body, id)
    return forget(actor, memory, body)


def forget(actor: Actor, memory: Memory, how: Forgetting) -> Forgotten:
    if how.mode == "hide":
        others = hiding.preview(actor, memory)
        if not how.dry_run:
            others = hiding.hide(actor, memory, reason=how.reason)
        messages = sum(one.kind == Kind.EPISODE for one in [memory, *others])
        return Forgotten(
            target="memory",
            mode=how.mode,
            state="preview" if how.dry_run else "complete",
            dry_run=how.dry_run,
            reach={"memories": 1 + len(others) - messages, "messages_hidden": messages},
            memory_ids=[str(one.pk) for one in [memory, *others]],
        )
    if how.dry_run:
        plan = erasure.preview_memory(actor, memory)
        return Forgotten.preview(
            "memory", how.mode, plan.reach, memory_ids=[*map(str, plan.erased)]
        )
    receipt = erasure.erase_memory(actor, memory, block=how.mode == "block", reason=how.reason)
    return Forgotten.of(receipt, memory_ids=[*map(str, erasure.erased_by(receipt))])


@router.post("/memories/{id}/unhide", response={200: MemoryOut, **PROBLEMS})
def unhide_memory(request: HttpRequest, id: str, body: AboutAnyone) -> MemoryOut:
    """Bring it back, with what was hidden along with it."""
    actor, memory = resolve.memory(request, body, id)
    return MemoryOut.of(hiding.unhide(actor, memory), actor, memory.guild)


class Adjustment(Reasoned):
    privacy: Privacy | None = None
    min_closeness: ClosenessName | None = None
    min_trust: Fraction | None = None
    importance: Fraction | None = None
    protected: bool | None = None
    metadata: Metadata | None = Field(None, description="In place of what it has.")
    tags: Tags | None = Field(None, description="In place of those it has.")
    expires_at: Moment | Literal["never"] | None = None


@router.post("/memories/{id}/adjust", response={200: MemoryOut, **PROBLEMS})
def adjust_memory(request: HttpRequest, id: str, body: Adjustment) -> MemoryOut:
    """Change where it may be said, its importance, its notes, or how long it is kept."""
    actor, memory = resolve.memory(request, body, id)
    closeness = Closeness[body.min_closeness.upper()] if body.min_closeness else None
    changes = body.model_dump(include={"privacy", "min_trust", "importance", "protected", "reason"})
    with transaction.atomic():
        adjustments.adjust(actor, memory, min_closeness=closeness, **changes)
        if notes := body.model_dump(include={"metadata", "tags", "expires_at"}, exclude_none=True):
            annotating.annotate(actor, memory, **notes)
    return MemoryOut.of(memory, actor, memory.guild)


class Closing(AboutAnyone):
    done: bool = True


@router.post("/memories/{id}/close", response={200: MemoryOut, **PROBLEMS})
def close_memory(request: HttpRequest, id: str, body: Closing) -> MemoryOut:
    """Mark a promise or an unfinished activity as done."""
    actor, memory = resolve.memory(request, body, id)
    return MemoryOut.of(adjustments.close(actor, memory, done=body.done), actor, memory.guild)


@router.post("/memories/{id}/revoke", response={200: MemoryOut, **PROBLEMS})
def revoke_memory(request: HttpRequest, id: str, body: Reasoned) -> MemoryOut:
    """Withdraw a lesson, a core or a commitment."""
    actor, memory = resolve.memory(request, body, id)
    return MemoryOut.of(adjustments.revoke(actor, memory, reason=body.reason), actor, memory.guild)
