"""The guild that an import is bound for, and what in it stands in a row's way."""

from datetime import datetime
from uuid import UUID

from cachetools import LRUCache

from governance.access.actors import Actor
from governance.transfer.formats.options import Options
from governance.transfer.importing.scratch import Scratch
from memories import scope
from memories.inputs import RoomRef
from memories.models import Guild, Member, Memory, Persona, Room
from memories.privacy.tombstones import Tombstones
from memories.sql import find
from memories.vocabulary import Role

TALKS_FOLLOWED = 1000


class Destination:
    """Looking creates nothing, so that a preview and the import can judge rows the same way."""

    def __init__(self, actor: Actor, options: Options, batch: UUID | None) -> None:
        """Without a batch it is a preview."""
        self.actor, self.options, self.batch = actor, options, batch
        self.scratch = Scratch()
        self.last_said: LRUCache[object, tuple[str, datetime]] = LRUCache(TALKS_FOLLOWED)
        self.look_again()

    def look_again(self) -> None:
        """Settings change, and guilds are erased, while a long import runs."""
        key = self.options.guild
        self.guild = scope.guild_for(key) if self.batch else find(Guild, key=key) or Guild(key=key)
        personas = Persona.objects.filter(guild=self.guild.pk or 0)
        self.persona_keys = set(personas.values_list("key", flat=True))

    def member(self, key: str) -> Member | None:
        member = find(Member, guild_id=self.guild.pk or 0, key=key)
        if member:
            member.guild = self.guild
        return member

    def persona(self, key: str | None) -> Persona | None:
        return find(Persona, guild_id=self.guild.pk or 0, key=key) if key else None

    def persona_called(self, written: str) -> str:
        """People type "Miku" for the persona whose key is `miku`."""
        if written in self.persona_keys:
            return written
        alike = [key for key in self.persona_keys if key.casefold() == written.strip().casefold()]
        return alike[0] if len(alike) == 1 else written

    def room(self, key: str) -> Room | None:
        return find(Room, guild_id=self.guild.pk or 0, key=key)

    def make_persona(self, key: str, name: str | None = None) -> Persona:
        """A file is history, so it renames no persona that has a name."""
        known = self.persona(key)
        return known if known and known.name != key else scope.persona_for(self.guild, key, name)

    def make_room(self, ref: RoomRef) -> Room:
        """Nor does it change what a room is today."""
        if known := self.room(ref.id):
            return known
        self.scratch.is_first("room", ref.id)
        return scope.room_for(self.guild, ref.model_copy(update={"mode": None}))

    def bare_room(self, key: str) -> Room:
        return self.make_room(RoomRef(id=key))

    def made(self, room: Room) -> bool:
        return self.scratch.has("room", room.key)

    def brought(self, memory: Memory) -> bool:
        created = memory.events.filter(seq=memory.first_seq)
        return bool(self.batch) and created.filter(batch=self.batch).exists()


class Erased:
    """One member's tombstones, or only the guild's erasure if there is no such member yet."""

    def __init__(self, into: Destination, member: Member | None) -> None:
        if into.batch:  # as it is now that the member's lock is held
            into.guild.refresh_from_db(fields=["erased_at"])
        self.guild_erased_at = into.guild.erased_at
        self.member_id, self.last_said = member and member.pk, into.last_said
        self.stones = Tombstones(member) if member else None

    def bury(self, at: datetime, persona: Persona | None) -> bool:
        if self.stones:
            return self.stones.bury(at, persona.pk if persona else None)
        return bool(self.guild_erased_at and at <= self.guild_erased_at)

    def forbid(self, text: str, at: datetime, persona: Persona | None) -> bool:
        if self.stones:
            return self.stones.forbid(text, at, persona.pk if persona else None)
        return self.bury(at, persona)

    def sayable(
        self, text: str, at: datetime, persona: Persona | None, role: str, room: str
    ) -> str:
        """A message without what was erased, or its echo of what was erased from the one before.

        Ask it of every message in turn, skipped or not.
        """
        if not self.stones:
            return text
        talk = (self.member_id, room)
        answers = self.last_said.get(talk) if role == Role.PERSONA else None
        if role == Role.USER:
            self.last_said[talk] = (text, at)
        return self.stones.redact(text, at, persona.pk if persona else None, answers)
