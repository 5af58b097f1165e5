"""The guild that an import is bound for, and what in it stands in a row's way."""

from copy import copy
from uuid import UUID

from cachetools import LRUCache

from governance.access.actors import Actor
from governance.erasure import pausing
from governance.models import AuditEntry
from governance.transfer.formats.options import Options
from governance.transfer.importing.scratch import Scratch
from memories import scope
from memories.ingest.exchange import Exchange
from memories.inputs import RoomRef
from memories.models import Guild, Member, Memory, Message, Persona, Room
from memories.sql import find
from memories.vocabulary import RoomKind, RoomMode
from memories.writeback.screening import Decision, Screen

TALKS_FOLLOWED = 1000


class Destination:
    """Looking creates nothing, so that a preview and the import can judge rows the same way."""

    def __init__(self, actor: Actor, options: Options, batch: UUID | None) -> None:
        """Without a batch it is a preview."""
        self.actor, self.options, self.batch = actor, options, batch
        self.scratch = Scratch()
        self.exchanges: LRUCache[object, Exchange] = LRUCache(TALKS_FOLLOWED)
        self.look_again()

    def look_again(self) -> None:
        """Settings change, and guilds are erased, while a long import runs."""
        key = self.options.guild
        self.guild = scope.guild_for(key) if self.batch else find(Guild, key=key) or Guild(key=key)
        personas = Persona.objects.filter(guild=self.guild.pk or 0)
        self.persona_keys = set(personas.values_list("key", flat=True))

    def member(self, key: str) -> Member:
        """A preview's newcomer is not saved."""
        if self.batch:
            return scope.member_for(self.guild, key)
        member = find(Member, guild_id=self.guild.pk or 0, key=key) or Member(key=key)
        member.guild = self.guild
        return member

    def turn_on(self, member: Member, switch: str) -> None:
        """A pause or a withdrawal, unless the member has turned it off here."""
        off = AuditEntry.objects.filter(guild=self.guild, action=pausing.ACTIONS[switch][False])
        if not off.filter(details__member=member.pk).exists():
            pausing.turn(self.actor, member, switch, on=True)

    def screen(self, member: Member) -> Screen:
        """In an import, ask for it once the member's lock is held."""
        if self.batch:
            self.guild.refresh_from_db(fields=["erased_at"])
        return Screen(member)

    def hear(self, screen: Screen, message: Message, text: str) -> Decision:
        """Ask it of every message in turn, skipped or not: a reply may echo what was erased."""
        talk = (screen.member.key, message.room.key)
        exchange = self.exchanges.setdefault(talk, Exchange(screen))
        exchange.screen = screen
        return exchange.decide(message, text)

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


def as_it_was(room: Room, ref: RoomRef) -> Room:
    """The room as the file tells of it, for the file's messages alone. It is not to be saved."""
    then = copy(room)
    then.reported_kind = ref.kind or RoomKind.UNKNOWN
    then.reported_mode = ref.mode if ref.mode and room.mode != RoomMode.OFF else room.reported_mode
    return then
