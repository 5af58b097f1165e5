"""Fetching and authorising in one step. What is out of an actor's reach is not found."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db.models import Q

from governance.access.actors import Actor, Permission
from memories import scope, sql
from memories.errors import ConflictError, NotFoundError
from memories.inputs import ExternalId, ScopeRef, as_uuid, checked
from memories.ledger.writer import LedgerWriter, open_ledger
from memories.models import Guild, Member, Memory, Persona
from memories.models.memory import MemoryQuerySet
from memories.vocabulary import Status


def guild(actor: Actor, key: str, permission: Permission = Permission.READ) -> Guild:
    """It comes into being on first use."""
    actor.require(permission, key)
    return scope.guild_for(checked(ExternalId, key, "guild"))


def member(
    actor: Actor, guild_key: str, key: str, permission: Permission = Permission.READ
) -> Member:
    return scope.member_for(guild(actor, guild_key, permission), key)


def conversation(
    actor: Actor, ref: ScopeRef, permission: Permission = Permission.CONVERSE
) -> scope.Scope:
    actor.require(permission, ref.guild)
    return scope.resolve(ref)


def persona(in_guild: Guild, key: str) -> Persona:
    found = in_guild.personas.filter(key=key).first()
    if found is None:
        raise NotFoundError("persona: not found in this guild")
    return found


def owner_or_guild(actor: Actor, in_guild: Guild, named: Member | None) -> Member | None:
    """A bot acts for the member that it names. Naming none, it reaches only the guild's own."""
    return named or (None if actor.can(Permission.ADMINISTER, in_guild) else in_guild.owner)


def memory(
    actor: Actor, in_guild: Guild, memory_id: UUID | str, owner: Member | None = None
) -> Memory:
    """With `owner`, only theirs or the guild's own."""
    found = next(iter(_memories_by_id(in_guild.pk, as_uuid(memory_id))), None)
    if found is None or (owner and found.member_id not in (owner.pk, in_guild.owner.pk)):
        raise NotFoundError("id: no such memory")
    found.guild = found.member.guild = in_guild
    actor.require(Permission.READ, found.member)
    return found


@sql.compiled
def _memories_by_id(guild_id: int, memory_id: UUID | None) -> MemoryQuerySet:
    found = Memory.objects.filter(Q(pk=memory_id), guild=guild_id).uncovered()
    return found.select_related("text", "persona", "room", "member__name")


@contextmanager
def changing(actor: Actor, memory: Memory, batch: UUID | None = None) -> Iterator[LedgerWriter]:
    """Its member's ledger, with the memory as it is once the lock is held."""
    owner = memory.member
    with open_ledger(owner, actor.id, batch=batch) as ledger:
        memory.refresh_from_db(from_queryset=Memory.objects.select_related("text", "persona"))
        memory.member, memory.guild = owner, owner.guild
        yield ledger


def expect(memory: Memory, *statuses: Status) -> None:
    if memory.status not in statuses:
        raise ConflictError(f"status: this memory is {memory.status}")
