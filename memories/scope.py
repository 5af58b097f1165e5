"""Who is talking with whom, and where. Each of them comes into being on first use."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.db import transaction

from memories import policy
from memories.inputs import RoomRef, ScopeRef
from memories.models import Guild, Installation, Member, Persona, Relationship, Room, Text
from memories.rooms import names
from memories.sql import Join, M, find, statements
from memories.vocabulary import RoomKind, RoomMode

PERSONA_COLOURS = ["#5b5bd6", "#d6409f", "#12a594", "#e5670b", "#0588f0", "#8e4ec6"]
WHOLE_GUILD = Join(statements.GUILD_SOURCE, g=Guild, i=Installation, o=Member)
NAMED_MEMBER = Join(statements.MEMBER_SOURCE, u=Member, t=Text)
WHOLE_SCOPE = Join(
    statements.SCOPE_SOURCE,
    g=Guild, i=Installation, o=Member, u=Member, p=Persona, r=Room, t=Text, x=Relationship,
)  # fmt: skip


@dataclass(frozen=True)
class Scope:
    member: Member
    persona: Persona
    room: Room
    user_name: str = ""  # as given with this request
    public_only: bool = False  # whoever asks may not read private text, whatever the room
    known_relationship: Relationship | None = field(default=None, compare=False)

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
    def relationship(self) -> Relationship:
        """Unsaved, if the two have not talked yet."""
        known, pair = self.known_relationship, (self.member.pk, self.persona.pk)
        if known and (known.member_id, known.persona_id) == pair:
            return known
        ids = {"member_id": self.member.pk, "persona_id": self.persona.pk}
        return find(Relationship, **ids) or Relationship(**ids)

    def refresh_relationship(self, saved: Relationship) -> None:
        if self.known_relationship:
            vars(self.known_relationship).update(vars(saved))

    @property
    def stores_nothing(self) -> bool:
        return self.member.paused or self.room.mode == RoomMode.OFF


def resolve(ref: ScopeRef) -> Scope:
    """One statement, unless something in it is new or has been renamed."""
    *known, name, relationship = WHOLE_SCOPE.first([ref.user, ref.persona, ref.room.id, ref.guild])
    if not all(known):
        return _create(ref)
    guild, installation, owner, member, persona, room = known
    member.guild, member.name = _with_policy(guild, installation, owner), name
    relationship = relationship or Relationship(member_id=member.pk, persona_id=persona.pk)
    persona, room = _renamed(persona, ref.persona_name), _as_reported(room, ref.room)
    return Scope(member, persona, room, ref.user_name or "", known_relationship=relationship)


def _create(ref: ScopeRef) -> Scope:
    # A newcomer needs several rows, and should queue for SQLite's lock only once.
    with transaction.atomic():
        guild = guild_for(ref.guild)
        return Scope(
            member=member_for(guild, ref.user),
            persona=persona_for(guild, ref.persona, ref.persona_name),
            room=room_for(guild, ref.room),
            user_name=ref.user_name or "",
        )


def guild_for(key: str) -> Guild:
    guild, installation, owner = WHOLE_GUILD.first([key])
    guild = guild or Guild.objects.get_or_create(key=key)[0]
    return _with_policy(guild, installation or Installation.get(), owner or guild.owner)


def _with_policy(guild: Guild, installation: Installation, owner: Member) -> Guild:
    guild.policy = policy.combine(installation.settings, guild.settings)
    guild.owner, owner.guild = owner, guild
    return guild


def member_for(guild: Guild, key: str) -> Member:
    member, name = NAMED_MEMBER.first([guild.pk, key])
    if member is None:
        member = Member.objects.get_or_create(guild=guild, key=key)[0]
    else:
        member.name = name
    member.guild = guild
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
    return _renamed(persona, name)


def _renamed(persona: Persona, name: str | None) -> Persona:
    if not persona.named_by_operator:
        _keep_current(persona, name=name)
    return persona


def room_for(guild: Guild, ref: RoomRef) -> Room:
    return _as_reported(_find_or_create(Room, guild_id=guild.pk, key=ref.id), ref)


def _as_reported(room: Room, ref: RoomRef) -> Room:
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
