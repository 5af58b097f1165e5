"""Who is talking with whom, and where. Each of them comes into being on first use."""

from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db import transaction

from memories import policy
from memories.inputs import RoomRef, ScopeRef
from memories.models import Guild, Installation, Member, Persona, Room, Text
from memories.models.tenancy import GUILD_OWNER
from memories.rooms import names
from memories.sql import M, find
from memories.vocabulary import RoomKind, RoomMode

PERSONA_COLOURS = ["#5b5bd6", "#d6409f", "#12a594", "#e5670b", "#0588f0", "#8e4ec6"]


@dataclass(frozen=True)
class Scope:
    member: Member
    persona: Persona
    room: Room
    user_name: str = ""  # as given with this request
    public_only: bool = False  # whoever asks may not read private text, whatever the room

    @property
    def guild(self) -> Guild:
        return self.member.guild

    @cached_property
    def member_name(self) -> str:
        """A name that was given only in private is not used anywhere else."""
        if self.user_name or self.room.kind == RoomKind.DM or not self.member.name_id:
            return self.user_name or self.member.display_name
        return names.speakers([self.member.pk], self.room.pk, self.room.kind)[self.member.pk].name

    @property
    def stores_nothing(self) -> bool:
        return self.member.paused or self.room.mode == RoomMode.OFF


def resolve(ref: ScopeRef) -> Scope:
    guild = guild_for(ref.guild)
    known = find(Member, guild_id=guild.pk, key=ref.user)
    # A newcomer needs several rows, and should queue for SQLite's lock only once.
    with nullcontext() if known else transaction.atomic():
        return Scope(
            member=_with_relations(known, guild) if known else member_for(guild, ref.user),
            persona=persona_for(guild, ref.persona, ref.persona_name),
            room=room_for(guild, ref.room),
            user_name=ref.user_name or "",
        )


def guild_for(key: str) -> Guild:
    guild = _find_or_create(Guild, key=key)
    guild.policy = policy.combine(_find_or_create(Installation, id=1).settings, guild.settings)
    guild.owner = member_for(guild, GUILD_OWNER)
    return guild


def member_for(guild: Guild, key: str) -> Member:
    return _with_relations(_find_or_create(Member, guild_id=guild.pk, key=key), guild)


def _with_relations(member: Member, guild: Guild) -> Member:
    member.guild = guild
    if member.name_id:
        member.name = find(Text, id=member.name_id)
    return member


def rename(member: Member, name: str, room: Room | None = None) -> None:
    """Call this under the member's lock. `room` is where the name was given."""
    if room:
        names.keep(member, room, name)
    if name and name != member.display_name:
        Text.objects.filter(pk=member.name_id or 0).blank()
        member.name = Text.objects.create(member=member, body=name)
        member.save(update_fields=["name"])


def persona_for(guild: Guild, key: str, name: str | None = None) -> Persona:
    persona = find(Persona, guild_id=guild.pk, key=key)
    if persona is None:
        colour = PERSONA_COLOURS[guild.personas.count() % len(PERSONA_COLOURS)]
        defaults = {"name": name or key, "colour": colour}
        persona = Persona.objects.get_or_create(guild=guild, key=key, defaults=defaults)[0]
    if not persona.named_by_operator:
        _keep_current(persona, name=name)
    return persona


def room_for(guild: Guild, ref: RoomRef) -> Room:
    room = _find_or_create(Room, guild_id=guild.pk, key=ref.id)
    _keep_current(room, reported_kind=ref.kind, reported_mode=ref.mode)
    if room.kind != RoomKind.DM:  # a DM is named after a person, and room names are not erasable
        _keep_current(room, name=ref.name)
    return room


def _find_or_create(model: type[M], **columns: Any) -> M:
    return find(model, **columns) or model._default_manager.get_or_create(**columns)[0]


def _keep_current(row: Persona | Room, **reported: str | None) -> None:
    """Write only what changed, so that an ordinary recall never waits for a writer."""
    changed = {name: new for name, new in reported.items() if new and new != getattr(row, name)}
    for name, new in changed.items():
        setattr(row, name, new)
    if changed:
        row.save(update_fields=list(changed))
