"""The tools. Each is its arguments, and none of those can name a guild, a member or a room."""

from datetime import date
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from console.api import memories
from governance import conversation
from governance.access.actors import Actor
from governance.editing import annotating, corrections
from governance.queries import browsing, exposed, filtering
from memories import annotations
from memories.errors import ForbiddenError
from memories.inputs import Annotations, AnyText, Label, Moment, Statement, Tags
from memories.language.inert import inert
from memories.language.masking import readable
from memories.models import Memory
from memories.scope import Scope
from memories.vocabulary import GOVERNED, SHARED_HISTORY, Kind, Status

# How the persona behaves is for staff to decide, whatever the key may do elsewhere.
OWN_KINDS = [Kind.FACT.value, *sorted(kind.value for kind in SHARED_HISTORY)]
OwnKind = Literal[*OWN_KINDS]  # type: ignore[valid-type]  # an enum's `$ref` defeats some hosts
NOT_HEARD_HERE = "Stored, but too private to be recalled in this conversation."


class Item(BaseModel):
    id: str
    kind: str
    text: str
    said_by: str = Field(description="user, persona, or someone else in this room")
    said_on: date
    tags: list[str]

    @classmethod
    def of(cls, memory: Memory) -> Self:
        return cls(
            id=str(memory.pk),
            kind=memory.kind,
            text=inert(readable(memory.body)),
            said_by=memory.speaker,
            said_on=memory.stated_at.date(),
            tags=annotations.of(memory).tags,
        )


class Recalled(BaseModel):
    context: str = Field(description="The memories, with who said each and when.")
    memories: list[Item] = Field(description="Best first, with the ids that other tools take.")


class Listed(BaseModel):
    memories: list[Item]
    count: int = Field(description="Of all pages.")


class Written(BaseModel):
    id: str
    outcome: str
    note: str


class Forgotten(BaseModel):
    mode: str
    done: bool
    reach: dict[str, int]


class Tool(BaseModel):
    model_config = ConfigDict(extra="forbid")

    def call(self, actor: Actor, scope: Scope) -> BaseModel:
        raise NotImplementedError


class Recall(Tool):
    query: Statement = Field(description="Their message, or what you want to know.")
    limit: int | None = Field(None, ge=1, le=100)
    tags: Tags = Field([], description="Only memories with all of these.")

    def call(self, actor: Actor, scope: Scope) -> Recalled:
        only = filtering.recallable(actor, scope, filtering.Filter(tags=self.tags))
        # The host has the conversation so far. Counts of what was withheld are never for a model.
        found = conversation.recall(
            actor, scope, self.query, limit=self.limit, only=only, with_window=False
        )
        return Recalled(
            context="\n\n".join(filter(None, [found.identity, found.context, found.fragments])),
            memories=[
                Item(
                    id=str(one.id),
                    kind=one.traits.kind,
                    text=inert(one.text),
                    said_by="someone else" if one.disclosure.shared else one.speaker,
                    said_on=one.stated_at.date(),
                    tags=[] if one.disclosure.shared else annotations.in_details(one.details).tags,
                )
                for one in found.items
            ],
        )


class Remember(Tool):
    text: Statement = Field(description='One short statement: "Has a dog named Fleur".')
    kind: OwnKind = Kind.FACT.value
    tags: Tags = []
    expires_at: Moment | None = Field(None, description="When it stops being true, in ISO 8601.")

    def call(self, actor: Actor, scope: Scope) -> Written:
        memory = annotating.add(
            actor,
            scope,
            Annotations(tags=self.tags),
            kind=self.kind,
            text=self.text,
            expires_at=self.expires_at,
        ).memory
        return _written(actor, scope, memory)


class Correct(Tool):
    id: Label = Field(description="From `recall` or `list`.")
    text: Statement = Field(description="The whole of what is true instead.")
    reason: AnyText = ""

    def call(self, actor: Actor, scope: Scope) -> Written:
        memory = _changeable(actor, scope, self.id)
        memory = corrections.correct(actor, memory, text=self.text, reason=self.reason).memory
        return _written(actor, scope, memory)


class Forget(Tool):
    id: Label = Field(description="From `recall` or `list`.")
    mode: Literal["erase", "hide"] = Field(
        "erase", description="The person can bring back a hidden memory, on their own page."
    )
    dry_run: bool = Field(False, description="Count what would go, and change nothing.")

    def call(self, actor: Actor, scope: Scope) -> Forgotten:
        memory = _changeable(actor, scope, self.id)
        how = memories.Forgetting(guild=scope.guild.key, mode=self.mode, dry_run=self.dry_run)
        receipt = memories.forget(actor, [memory], how)
        return Forgotten(mode=self.mode, done=not self.dry_run, reach=receipt.reach)


class List(Tool):
    kind: OwnKind | None = None
    tags: Tags = Field([], description="Only memories with all of these.")
    limit: int = Field(50, ge=1, le=200)
    offset: int = Field(0, ge=0)

    def call(self, actor: Actor, scope: Scope) -> Listed:
        found = exposed.memories(actor, scope, filtering.Filter(tags=self.tags), kind=self.kind)
        page = browsing.displayed(found[self.offset : self.offset + self.limit])
        return Listed(memories=[*map(Item.of, page)], count=len(found))


TOOLS = {tool.__name__.lower(): tool for tool in (Recall, Remember, Correct, Forget, List)}


def _changeable(actor: Actor, scope: Scope, memory_id: str) -> Memory:
    memory = exposed.memory(actor, scope, memory_id)
    if memory.kind in GOVERNED:
        raise ForbiddenError(f"id: a {memory.kind} can be changed only in the console")
    return memory


def _written(actor: Actor, scope: Scope, memory: Memory) -> Written:
    """Never the stored text: a repeat may be of a memory that this room may not hear."""
    is_withheld = memory.status == Status.ACTIVE and not exposed.among(actor, scope, [memory])
    note = NOT_HEARD_HERE if is_withheld else ""
    return Written(id=str(memory.pk), outcome=memory.status, note=note)
