"""One channel, as DiscordChatExporter writes it in JSON."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, cast

from cachetools import LRUCache
from pydantic import AliasPath, BaseModel, Field

from governance.transfer.formats import moments
from governance.transfer.formats.json_stream import ARRAY, OBJECT, Document
from governance.transfer.formats.options import Options
from governance.transfer.formats.rows import Found, MessageRow, Note, Skipped, unreadable, unusable
from memories.errors import InvalidError
from memories.inputs import ExternalId, Label, RoomRef, checked
from memories.vocabulary import Role, RoomKind

EXPECTED = {"channel": OBJECT, "messages": ARRAY}
KINDS = {
    "DirectTextChat": RoomKind.DM,
    "DirectGroupTextChat": RoomKind.GROUP,
    "GuildPrivateThread": RoomKind.GROUP,
}
# The exporter writes the number of a type that it has no name for: a command's reply is 20 or 23.
SPEECH = ("default", "reply", "0", "19", "20", "23", "chatinputcommand", "contextmenucommand")
DELETED_ID, DELETED_NAME = "456226577798135808", "Deleted User"
DELETED = "its author's account was deleted, and Discord gives all such authors one id"
ANSWERED_WITHIN = timedelta(minutes=10)
AUTHORS_REMEMBERED = 20_000  # how many messages back a reply can be traced


class Channel(BaseModel):
    id: ExternalId
    type: str
    name: Label | None = None


class Person(BaseModel):
    id: ExternalId
    name: Label = ""
    nickname: Label | None = None
    is_bot: bool = Field(False, alias="isBot")

    @property
    def is_deleted(self) -> bool:
        return self.id == DELETED_ID or self.name == DELETED_NAME


class Message(BaseModel):
    id: ExternalId
    type: str | int = "Default"
    timestamp: Any = None
    content: str | None = None
    author: Person
    mentions: list[Person] | None = None
    answers: ExternalId | None = Field(None, validation_alias=AliasPath("reference", "messageId"))
    commanded_by: Person | None = Field(None, validation_alias=AliasPath("interaction", "user"))


def read(path: Path, options: Options) -> Iterator[Found]:
    document = Document.at(path)
    if (yield from document.outline("channel", "messages")) != EXPECTED:
        raise unreadable("is not from DiscordChatExporter: it needs `channel` and `messages`")
    channel = checked(Channel, next(document.items("channel")), "channel")
    kind = KINDS.get(channel.type) or options.room_kind or RoomKind.GROUP
    if channel.type not in KINDS and not options.room_kind:
        yield Note(
            "The file does not say who can read this channel, so it is taken as a private group. "
            "If everyone can, choose the room kind `public`."
        )
    talk = Transcript(RoomRef(id=channel.id, kind=kind, name=channel.name), options.bot)
    if kind == RoomKind.DM:  # the bot may be the first to speak
        talk.last = (_first_human(document), None)
    for number, written in enumerate(document.items("messages.item"), start=1):
        try:
            yield from talk.hear(f"message {number}", checked(Message, written))
        except InvalidError as fault:
            yield Skipped.because(f"message {number}", fault)


def _first_human(document: Document) -> Person | None:
    for written in document.items("messages.item.author"):
        with suppress(InvalidError):
            if not (author := checked(Person, written)).is_bot:
                return cast(Person, author)
    return None


class Transcript:
    """Follows who said what, to tell whom each message was for."""

    def __init__(self, room: RoomRef, bot: str | None) -> None:
        self.room, self.bot = room, bot
        self.authors: LRUCache[str, Person] = LRUCache(AUTHORS_REMEMBERED)
        self.last: tuple[Person | None, datetime | None] = (None, None)

    def hear(self, place: str, message: Message) -> list[MessageRow]:
        author, at = message.author, moments.read(message.timestamp, "timestamp")
        if str(message.type).strip().lower() not in SPEECH:
            raise unusable("it is a notice, such as a call or a pin, and not speech")
        answered, name = self.authors.get(message.answers or ""), author.nickname or author.name
        named = [one for one in [answered, *(message.mentions or ())] if one]
        self.authors[message.id] = author
        if self._is_persona(author):
            owners = self._addressees(message, named, at)
            speaker = {"role": Role.PERSONA, "persona_name": name, "is_rooms_own": not owners}
            is_addressed = bool(owners)
        elif author.is_bot:
            raise unusable("it is by another bot")
        else:
            self.last, owners = (author, at), [author]
            speaker = {"role": Role.USER, "user_name": name}
            is_addressed = self.room.kind == RoomKind.DM or any(map(self._is_persona, named))
        users = dict.fromkeys(owner.id for owner in owners if not owner.is_deleted)
        if owners and not users:
            raise unusable(DELETED if author.is_deleted else "it answers a deleted account")
        if not (message.content or "").strip():
            raise unusable("it has no text")
        said = {"place": place, "id": message.id, "text": message.content, "at": at}
        where = {"room": self.room, "reply_to": message.answers, "addressed": is_addressed}
        return [
            checked(MessageRow, {**said, **speaker, **where, "user": user})
            for user in users or [None]
        ]

    def _is_persona(self, person: Person) -> bool:
        return person.id == self.bot or (person.is_bot and not self.bot)

    def _addressees(
        self, message: Message, named: list[Person], at: datetime | None
    ) -> list[Person]:
        """None, for a line to the whole room."""
        asking = [message.commanded_by, *named]
        if members := [one for one in asking if one and not one.is_bot and one.id != self.bot]:
            return members
        member, spoke_at = self.last
        just_spoke = at and spoke_at and at - spoke_at <= ANSWERED_WITHIN and not message.answers
        if member and (just_spoke or self.room.kind == RoomKind.DM):
            return [member]
        # It may echo words of someone whom no erasure or pause could then find.
        if message.answers or self.room.kind == RoomKind.DM:
            raise unusable("it is by a bot, and answers no member who is in the file")
        return []
