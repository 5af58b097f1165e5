"""Listing, adding, inspecting, correcting and forgetting memories."""

from datetime import datetime
from enum import StrEnum
from typing import Any, Literal, Self

from django.db import transaction
from django.http import HttpRequest
from ninja import Query, Router, Status
from pydantic import BaseModel, Field, field_validator

from console.api import provenance, resolve
from console.api.errors import PROBLEMS
from console.api.plans import MOST_IDS, Mention, PlanOut, Tickable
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
from governance.editing import adjustments, annotating, corrections, forgetting, plans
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
from memories.writeback.screening import Decision, Outcome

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


class Admitted(MemoryOut):
    outcome: Outcome
    notice: str = Field(description="Why it was not stored just as it was sent, if it was not.")

    @classmethod
    def of_decision(cls, decision: Decision, actor: Actor, **more: Any) -> Self:
        memory, why = decision.memory, {"outcome": decision.outcome, "notice": decision.reason}
        return cls.of(memory, actor, memory.guild, **why, **more)


@router.post("/memories", response={201: Admitted, **PROBLEMS})
def add_memory(request: HttpRequest, body: NewMemory) -> Any:
    """A repeat gives the memory that it repeats."""
    actor, scope = resolve.scope(request, body, Permission.EDIT)
    decision = annotating.add(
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
    return Status(201, Admitted.of_decision(decision, actor))


class Reasoned(AboutAnyone):
    reason: AnyText = ""


class Forgetting(Tickable, Irreversible, Reasoned):
    mode: Literal["hide", "erase", "block"]


class ForgottenMemories(PlanOut, Forgotten):
    receipts: list[Forgotten] = Field([], description="One for each member, if there are several.")


class ForgettingMany(Forgetting):
    ids: list[Label] = Field(min_length=1, max_length=MOST_IDS)


@router.post("/memories/forget", response={200: ForgottenMemories, **PROBLEMS})
def forget_memories(request: HttpRequest, body: ForgettingMany) -> ForgottenMemories:
    """As for one memory, with one plan for them all."""
    actor, guild, member = resolve.anyone(request, body)
    return forget(actor, [lookup.memory(actor, guild, one, member) for one in body.ids], body)


class Depth(AboutAnyone):
    view: Literal["compact", "timeline", "evidence"] = "compact"


@router.get("/memories/{id}", response={200: provenance.Inspected, **PROBLEMS}, exclude_unset=True)
def get_memory(request: HttpRequest, id: str, query: Query[Depth]) -> provenance.Inspected:
    """Compact; with its timeline and provenance; or with full evidence, which is audited."""
    actor, memory = resolve.memory(request, query, id)
    return provenance.inspect(actor, memory, query.view)


class Correction(Tickable, Reasoned):
    text: Statement


class Reply(BaseModel):
    message_id: str
    recall_id: str
    sent_at: datetime


class Successor(Admitted):
    affected_replies: list[Reply] = Field(description="Written with the wrong fact in the prompt.")
    also_mentions: list[Mention] = Field(description="Others that hold the old words; not changed.")
    follows: list[str] = Field(description="What was superseded with it.")


@router.post("/memories/{id}/correct", response={200: Successor | PlanOut, **PROBLEMS})
def correct_memory(request: HttpRequest, id: str, body: Correction) -> Successor | PlanOut:
    """Supersede it. 409 if it already is. A dry run gives the plan."""
    actor, memory = resolve.memory(request, body, id)
    receipt = body.run(
        plans.plan(actor, corrections.Correct(body.text), [memory], body.also), body.reason
    )
    planned = PlanOut.of_plan(receipt.plan)
    if body.dry_run:
        return planned
    affected = [
        Reply(message_id=one.external_id, recall_id=str(one.recall_id), sent_at=one.sent_at)
        for one in replies.replies_given(memory)
    ]
    told = {"also_mentions": planned.also_mentions, "follows": planned.follows}
    return Successor.of_decision(receipt.decisions[0], actor, affected_replies=affected, **told)


@router.post("/memories/{id}/forget", response={200: ForgottenMemories, **PROBLEMS})
def forget_memory(request: HttpRequest, id: str, body: Forgetting) -> ForgottenMemories:
    """`hide` is reversible; `erase` destroys it; `block` also refuses it in future."""
    actor, memory = resolve.memory(request, body, id)
    return forget(actor, [memory], body)


def forget(actor: Actor, memories: list[Memory], how: Forgetting) -> ForgottenMemories:
    receipt = how.run(
        plans.plan(actor, forgetting.act_of(how.mode), memories, how.also), how.reason
    )
    parts, each = PlanOut.parts(receipt.plan), [*map(Forgotten.of, receipt.erasures)]
    parts |= {"reach": receipt.plan.counts, "memory_ids": parts["named"] + parts["follows"]}
    if len(each) == 1:
        return ForgottenMemories(**dict(each[0]) | parts)
    states = [one.state for one in each if one.state != "complete"]
    return ForgottenMemories(
        target="memory",
        mode=how.mode,
        state="preview" if how.dry_run else next(iter(states), "complete"),
        dry_run=how.dry_run,
        verified=all(one.verified for one in each) if each else None,
        receipts=each,
        **parts,
    )


@router.post("/memories/{id}/unhide", response={200: MemoryOut, **PROBLEMS})
def unhide_memory(request: HttpRequest, id: str, body: AboutAnyone) -> MemoryOut:
    """Bring it back, with what was hidden along with it."""
    actor, memory = resolve.memory(request, body, id)
    return MemoryOut.of(forgetting.unhide(actor, memory), actor, memory.guild)


class Adjustment(Tickable, Reasoned):
    privacy: Privacy | None = None
    min_closeness: ClosenessName | None = None
    min_trust: Fraction | None = None
    importance: Fraction | None = None
    protected: bool | None = None
    metadata: Metadata | None = Field(None, description="In place of what it has.")
    tags: Tags | None = Field(None, description="In place of those it has.")
    expires_at: Moment | Literal["never"] | None = None


@router.post("/memories/{id}/adjust", response={200: MemoryOut | PlanOut, **PROBLEMS})
def adjust_memory(request: HttpRequest, id: str, body: Adjustment) -> MemoryOut | PlanOut:
    """Change where it may be said, its importance, its notes, or how long it is kept."""
    actor, memory = resolve.memory(request, body, id)
    closeness = Closeness[body.min_closeness.upper()] if body.min_closeness else None
    changes = body.model_dump(include={"privacy", "min_trust", "importance", "protected"})
    act = adjustments.Adjust(min_closeness=closeness, **changes)
    intended = plans.plan(actor, act, [memory], body.also)
    if body.dry_run:
        return PlanOut.of_plan(intended)
    with transaction.atomic():
        body.run(intended, body.reason)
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
