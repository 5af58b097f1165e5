"""From what a request names to an actor and the rows that it may reach."""

from django.http import HttpRequest

from console.api.auth import actor_of
from console.api.requests import AboutAnyone, AboutMember, InGuild, InScope
from governance.access import lookup, third_party
from governance.access.actors import Actor, Permission
from memories.models import Guild, Member, Memory
from memories.scope import Scope, member_for


def guild(
    request: HttpRequest, about: InGuild, permission: Permission = Permission.READ
) -> tuple[Actor, Guild]:
    actor = actor_of(request, asker=about.actor)
    found = lookup.guild(actor, about.guild, permission)
    third_party.note(actor, found, None)
    return actor, found


def member(request: HttpRequest, about: AboutMember) -> tuple[Actor, Member]:
    actor = actor_of(request, about.user, about.actor)
    found = lookup.member(actor, about.guild, about.user)
    third_party.note(actor, found.guild, found)
    return actor, found


def anyone(request: HttpRequest, about: AboutAnyone) -> tuple[Actor, Guild, Member | None]:
    actor = actor_of(request, about.user, about.actor)
    in_guild = lookup.guild(actor, about.guild)
    named = member_for(in_guild, about.user) if about.user else None
    third_party.note(actor, in_guild, named)
    return actor, in_guild, named


def memory(request: HttpRequest, about: AboutAnyone, memory_id: str) -> tuple[Actor, Memory]:
    actor, in_guild, named = anyone(request, about)
    owner = lookup.owner_or_guild(actor, in_guild, named)
    return actor, lookup.memory(actor, in_guild, memory_id, owner)


def scope(
    request: HttpRequest, about: InScope, permission: Permission = Permission.CONVERSE
) -> tuple[Actor, Scope]:
    actor = actor_of(request, about.user, about.actor)
    return actor, lookup.conversation(actor, about, permission)
