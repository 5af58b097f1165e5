"""From what a request names to an actor and the rows that it may reach."""

from django.http import HttpRequest

from console.api.auth import actor_of
from console.api.shapes import AboutAnyone, AboutMember
from governance import lookup
from governance.access.actors import Actor
from memories.models import Guild, Member, Memory
from memories.scope import member_for


def member(request: HttpRequest, about: AboutMember) -> tuple[Actor, Member]:
    actor = actor_of(request, about.user, about.actor)
    return actor, lookup.member(actor, about.guild, about.user)


def anyone(request: HttpRequest, about: AboutAnyone) -> tuple[Actor, Guild, Member | None]:
    actor = actor_of(request, about.user, about.actor)
    guild = lookup.guild(actor, about.guild)
    return actor, guild, member_for(guild, about.user) if about.user else None


def memory(request: HttpRequest, about: AboutAnyone, memory_id: str) -> tuple[Actor, Memory]:
    actor, guild, named = anyone(request, about)
    return actor, lookup.memory(
        actor, guild, memory_id, lookup.owner_or_commons(actor, guild, named)
    )
