"""Proposing, reporting and deciding."""

from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest
from ninja import Query, Router, Status
from pydantic import BaseModel, Field

from console.api import resolve
from console.api.errors import PROBLEMS
from console.api.requests import AboutAnyone, Filters, InGuild, InScope, Whole
from console.api.responses import MemoryOut
from governance.access.actors import Actor
from governance.review import amendments, decisions, dry_run
from memories.inputs import AnyText, ExternalId, Statement
from memories.models import Guild, Review
from memories.vocabulary import Queue

router = Router(tags=["review"])


class Amendment(InScope):
    text: Statement
    kind: Literal["lesson", "commitment"] = "lesson"
    reach: amendments.Reach = "member"
    about: amendments.About = "other"
    message_ids: list[ExternalId] = Field([], max_length=20)


@router.post("/amendments", response={201: MemoryOut, **PROBLEMS})
def propose_amendment(request: HttpRequest, body: Amendment) -> Any:
    """Propose a lesson or a commitment. It is `pending` until a reviewer approves it."""
    actor, scope = resolve.scope(request, body)
    proposed = body.model_dump(include={"text", "kind", "reach", "about", "message_ids"})
    memory = amendments.propose(actor, scope, **proposed)
    return Status(201, MemoryOut.of(memory, actor, scope.guild))


class ReviewOut(BaseModel):
    id: str
    queue: str
    cause: str
    state: str
    note: str
    created_at: datetime
    memory: MemoryOut


def _described(item: Review, actor: Actor, guild: Guild) -> ReviewOut:
    return ReviewOut(
        id=str(item.pk),
        note=item.note.body if item.note and actor.may_read(item.memory, guild) else "",
        memory=MemoryOut.of(item.memory, actor, guild),
        **{name: getattr(item, name) for name in ("queue", "cause", "state", "created_at")},
    )


class Report(AboutAnyone):
    note: Statement


@router.post("/memories/{id}/report", response={201: ReviewOut, **PROBLEMS})
def report_memory(request: HttpRequest, id: str, body: Report) -> Any:
    """Ask a reviewer to look at a memory."""
    actor, memory = resolve.memory(request, body, id)
    return Status(
        201, _described(decisions.report(actor, memory, note=body.note), actor, memory.guild)
    )


class ReviewListing(Filters, InGuild):
    queue: Queue | None = None
    state: Review.State = Review.State.OPEN


class Reviews(BaseModel):
    items: list[ReviewOut]
    count: int


@router.get("/reviews", response={200: Reviews, **PROBLEMS})
def list_reviews(request: HttpRequest, query: Query[ReviewListing]) -> Reviews:
    """Oldest first."""
    actor, guild = resolve.guild(request, query)
    found = decisions.reviews(actor, guild).filter(state=query.state)
    found = found.filter(queue=query.queue) if query.queue else found
    page = query.page(found.prefetch_related("memory__evidence__message", "memory__message"))
    return Reviews(items=[_described(one, actor, guild) for one in page], count=found.count())


class DryRun(BaseModel):
    before: str
    after: str


@router.get("/reviews/{id}/dry-run", response={200: DryRun, **PROBLEMS})
def review_dry_run(request: HttpRequest, id: str, query: Query[InGuild]) -> DryRun:
    """The context as it is, and as it would be if approved."""
    actor, guild = resolve.guild(request, query)
    result = dry_run.of(actor, decisions.find(actor, guild, id))
    return DryRun(before=result.before, after=result.after)


class Decision(InGuild):
    revision: Whole | None = Field(None, description="The memory's, as you saw it. 409 if stale.")


class Approval(Decision):
    text: Statement | None = Field(None, description="To approve it in other words.")
    reach: amendments.Reach | None = Field(None, description="To widen a member's lesson.")
    reason: AnyText = ""


class Rejection(Decision):
    reason: Statement


@router.post("/reviews/{id}/approve", response={200: MemoryOut, **PROBLEMS})
def approve_review(request: HttpRequest, id: str, body: Approval) -> MemoryOut:
    """Gives the memory that now stands."""
    actor, guild = resolve.guild(request, body)
    memory = decisions.approve(
        actor, decisions.find(actor, guild, id), **body.model_dump(exclude={"guild", "actor"})
    )
    return MemoryOut.of(memory, actor, guild)


@router.post("/reviews/{id}/reject", response={200: MemoryOut, **PROBLEMS})
def reject_review(request: HttpRequest, id: str, body: Rejection) -> MemoryOut:
    """Gives the memory that was judged."""
    actor, guild = resolve.guild(request, body)
    memory = decisions.reject(
        actor, decisions.find(actor, guild, id), **body.model_dump(exclude={"guild", "actor"})
    )
    return MemoryOut.of(memory, actor, guild)
