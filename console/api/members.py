"""A guild's members, each as a whole."""

from dataclasses import asdict
from datetime import datetime
from typing import ClassVar

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from console.api import resolve
from console.api.errors import PROBLEMS
from console.api.requests import AboutMember, Filters, Fraction, InGuild, Irreversible
from console.api.responses import Forgotten
from governance.access import links, lookup
from governance.editing import relationships, time_zones
from governance.erasure import pausing
from governance.erasure import service as erasure
from governance.queries import roster, statistics
from memories.inputs import AnyText, ExternalId, Label, TimeZone
from memories.models import Relationship
from memories.policy import ClosenessName
from memories.scope import persona_for
from memories.vocabulary import Closeness

router = Router(tags=["members"])


class MemberListing(Filters, InGuild):
    q: Label = Field("", description="Part of a name, or a whole id.")


class MemberOut(BaseModel):
    user: str
    name: str
    paused: bool
    time_zone: str | None
    memories: int = Field(description="Active ones, messages aside.")
    last_message_at: datetime | None


class Members(BaseModel):
    items: list[MemberOut]
    count: int


@router.get("/members", response={200: Members, **PROBLEMS})
def list_members(request: HttpRequest, query: Query[MemberListing]) -> Members:
    """Those of whom anything is held, or who are paused. Whoever spoke last comes first."""
    found = roster.remembered(*resolve.guild(request, query), query.q)
    page = list(query.page(found))
    learned = roster.memories_learned(page)
    items = [
        MemberOut(
            user=member.key,
            name=member.display_name,
            paused=member.paused,
            time_zone=member.time_zone or None,
            memories=learned[member.pk],
            last_message_at=member.last_message_at,
        )
        for member in page
    ]
    return Members(items=items, count=found.count())


class MaybeWithPersona(AboutMember):
    persona: ExternalId | None = None


class MemberErasure(Irreversible, MaybeWithPersona):
    NEVER_FROM_KEY: ClassVar = frozenset({"user"})

    reason: AnyText = ""
    pause: bool = False


@router.post("/members/erase", response={200: Forgotten, **PROBLEMS})
def erase_member(request: HttpRequest, body: MemberErasure) -> Forgotten:
    """Everything of theirs; or with `persona`, their history with it and what only it was told."""
    actor, member = resolve.member(request, body)
    persona = lookup.persona(member.guild, body.persona) if body.persona else None
    if body.dry_run:
        reach = erasure.preview_member(actor, member, persona)
        return Forgotten.preview("persona" if persona else "member", "erase", reach)
    return Forgotten.of(
        erasure.erase_member(actor, member, persona=persona, pause=body.pause, reason=body.reason)
    )


class Paused(BaseModel):
    paused: bool


class Pause(Paused, AboutMember):
    pass


@router.post("/members/pause", response={200: Paused, **PROBLEMS})
def pause_member(request: HttpRequest, body: Pause) -> Paused:
    """Nothing is stored while they are paused. A pause outlives erasure."""
    actor, member = resolve.member(request, body)
    pausing.pause(actor, member, paused=body.paused)
    return Paused(paused=member.paused)


class Withdrawn(BaseModel):
    withdrawn: bool


class Withdraw(Withdrawn, AboutMember):
    pass


@router.post("/members/withdraw", response={200: Withdrawn, **PROBLEMS})
def withdraw_member(request: HttpRequest, body: Withdraw) -> Withdrawn:
    """While they are withdrawn, their words are recalled for no other member."""
    actor, member = resolve.member(request, body)
    pausing.withdraw(actor, member, withdrawn=body.withdrawn)
    return Withdrawn(withdrawn=member.withdrawn)


class Zone(BaseModel):
    time_zone: TimeZone | None = Field(
        description="An IANA name; null goes by each message's offset."
    )


class ZoneIn(Zone, AboutMember):
    pass


@router.get("/members/time-zone", response={200: Zone, **PROBLEMS})
def get_time_zone(request: HttpRequest, query: Query[AboutMember]) -> Zone:
    """The clock by which their "tomorrow at 5" is read."""
    _, member = resolve.member(request, query)
    return Zone(time_zone=member.time_zone or None)


@router.post("/members/time-zone", response={200: Zone, **PROBLEMS})
def set_time_zone(request: HttpRequest, body: ZoneIn) -> Zone:
    """When they first get one, their open reminders are read again by it."""
    actor, member = resolve.member(request, body)
    time_zones.set_time_zone(actor, member, body.time_zone or "")
    return Zone(time_zone=member.time_zone or None)


class LinkOut(BaseModel):
    url: str


@router.post("/members/link", response={200: LinkOut, **PROBLEMS})
def link_member(request: HttpRequest, body: AboutMember) -> LinkOut:
    """A sign-in to their own page, good once and for 15 minutes. Send it to them alone."""
    return LinkOut(url=links.for_member(*resolve.member(request, body)))


class StatsOut(Paused):
    count: int = Field(description="Of active memories.")
    by_kind: dict[str, int]
    by_status: dict[str, int]
    messages: int
    storage_bytes: int


@router.get("/members/stats", response={200: StatsOut, **PROBLEMS})
def member_stats(request: HttpRequest, query: Query[MaybeWithPersona]) -> StatsOut:
    """How much is held about them; with `persona`, by that one alone."""
    actor, member = resolve.member(request, query)
    persona = persona_for(member.guild, query.persona) if query.persona else None
    return StatsOut(**asdict(statistics.stats(actor, member, persona)))


class WithPersona(AboutMember):
    persona: ExternalId


class RelationshipIn(WithPersona):
    """What is left out stays as it is; null lets it grow from real interaction again."""

    closeness: ClosenessName | None = None
    trust: Fraction | None = None


class RelationshipOut(BaseModel):
    closeness: ClosenessName
    trust: float
    messages: int
    days: int


def _described(bond: Relationship) -> RelationshipOut:
    counted = {"trust": bond.trust, "messages": bond.messages, "days": bond.days}
    return RelationshipOut.model_validate({"closeness": bond.closeness.name.lower(), **counted})


@router.get("/members/relationship", response={200: RelationshipOut, **PROBLEMS})
def get_relationship(request: HttpRequest, query: Query[WithPersona]) -> RelationshipOut:
    """Closeness and trust, which a sensitive memory waits for."""
    actor, member = resolve.member(request, query)
    return _described(
        relationships.relationship(actor, member, persona_for(member.guild, query.persona))
    )


@router.post("/members/relationship", response={200: RelationshipOut, **PROBLEMS})
def set_relationship(request: HttpRequest, body: RelationshipIn) -> RelationshipOut:
    """For a bot that keeps its own score."""
    actor, member = resolve.member(request, body)
    persona = persona_for(member.guild, body.persona)
    current = relationships.relationship(actor, member, persona)
    closeness, trust = current.fixed_closeness, current.fixed_trust
    if "closeness" in body.model_fields_set:
        closeness = Closeness[body.closeness.upper()] if body.closeness else None
    if "trust" in body.model_fields_set:
        trust = body.trust
    return _described(
        relationships.set_relationship(actor, member, persona, closeness=closeness, trust=trust)
    )
