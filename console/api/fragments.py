"""Fragments. They are memories, so /memories/{id} also inspects, hides and adjusts them."""

from typing import Any

from django.http import HttpRequest
from ninja import Query, Router, Status
from pydantic import BaseModel

from console.api import resolve
from console.api.errors import PROBLEMS
from console.api.memories import Forgetting, Reasoned, forget
from console.api.requests import AboutAnyone, Filters, Whole
from console.api.responses import Forgotten, MemoryOut
from governance.access.actors import Actor
from governance.editing import fragments
from governance.queries import browsing
from memories.errors import NotFoundError
from memories.inputs import ExternalId, Label, Statement, checked
from memories.models import Guild, Memory
from memories.recall.triggers import Keywords, Trigger
from memories.scope import persona_for
from memories.vocabulary import Kind, Privacy

router = Router(tags=["fragments"])


class NewFragment(Trigger, AboutAnyone):
    text: Statement
    persona: ExternalId | None = None
    privacy: Privacy | None = None


class FragmentOut(MemoryOut):
    keywords: list[str]
    secondary_keywords: list[str]
    logic: str
    constant: bool
    priority: int
    case_sensitive: bool
    whole_words: bool


def _described(fragment: Memory, actor: Actor, guild: Guild) -> FragmentOut:
    trigger = (
        fragments.trigger_of(fragment) if actor.may_read(fragment, guild) else Trigger.stored({})
    )
    return FragmentOut.of(fragment, actor, guild, **trigger.model_dump())


@router.post("/fragments", response={201: FragmentOut, **PROBLEMS})
def add_fragment(request: HttpRequest, body: NewFragment) -> Any:
    """A member's is private by default; without `user` it is the guild's, and public."""
    actor, guild, member = resolve.anyone(request, body)
    persona = persona_for(guild, body.persona) if body.persona else None
    fragment = fragments.add(
        actor,
        member or guild.owner,
        text=body.text,
        trigger=body,
        persona=persona,
        privacy=body.privacy,
    ).memory
    return Status(201, _described(fragment, actor, guild))


class FragmentListing(Filters, AboutAnyone):
    q: Label = ""


class Fragments(BaseModel):
    items: list[FragmentOut]
    count: int


@router.get("/fragments", response={200: Fragments, **PROBLEMS})
def list_fragments(request: HttpRequest, query: Query[FragmentListing]) -> Fragments:
    """A member's own; or without `user`, the guild's."""
    actor, guild, member = resolve.anyone(request, query)
    found = browsing.memories(
        actor, guild, member=member or guild.owner, kind=Kind.FRAGMENT, search=query.q
    )
    items = [_described(one, actor, guild) for one in query.page(browsing.for_display(found))]
    return Fragments(items=items, count=found.count())


class Revision(Reasoned):
    """What is left out stays as it is."""

    text: Statement | None = None
    keywords: Keywords | None = None
    secondary_keywords: Keywords | None = None
    logic: Label | None = None
    constant: bool | None = None
    priority: Whole | None = None
    case_sensitive: bool | None = None
    whole_words: bool | None = None


@router.patch("/fragments/{id}", response={200: FragmentOut, **PROBLEMS})
def revise_fragment(request: HttpRequest, id: str, body: Revision) -> FragmentOut:
    """Gives its successor, which has a new id."""
    actor, fragment = _find(request, body, id)
    changes = body.model_dump(include=set(Trigger.model_fields), exclude_none=True)
    trigger = checked(Trigger, fragment.text.details | changes) if changes else None
    successor = fragments.revise(
        actor, fragment, text=body.text, trigger=trigger, reason=body.reason
    ).memory
    return _described(successor, actor, fragment.guild)


@router.delete("/fragments/{id}", response={200: Forgotten, **PROBLEMS})
def erase_fragment(request: HttpRequest, id: str, query: Query[AboutAnyone]) -> Forgotten:
    """Erase it, with its earlier versions."""
    actor, fragment = _find(request, query, id)
    return forget(actor, [fragment], Forgetting(guild=query.guild, mode="erase"))


def _find(request: HttpRequest, about: AboutAnyone, fragment_id: str) -> tuple[Actor, Memory]:
    actor, memory = resolve.memory(request, about, fragment_id)
    if memory.kind != Kind.FRAGMENT:
        raise NotFoundError("id: no such fragment")
    return actor, memory
