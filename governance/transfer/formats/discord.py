"""One channel, as DiscordChatExporter writes it in JSON."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from cachetools import LRUCache
from pydantic import AliasPath, BaseModel, Field

from governance.transfer.formats import moments
from governance.transfer.formats.json_stream import ARRAY, OBJECT, Document
from governance.transfer.formats.options import Options
from governance.transfer.formats.rows import Found, MessageRow, Note, Skipped, unreadable, unusable
from memories.errors import InvalidError
from memories.inputs import ExternalId, Label, RoomRef, checked
from memories.vocabulary import Role, RoomKind

KINDS = {
    "DirectTextChat": RoomKind.DM,
    "DirectGroupTextChat": RoomKind.GROUP,
    "GuildPrivateThread": RoomKind.GROUP,
}
SPEECH = ("default", "reply")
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


class Message(BaseModel):
    id: ExternalId
    type: str = "Default"
    timestamp: Any = None
    content: str | None = None
    author: Person
    mentions: list[Person] | None = None
    answers: ExternalId | None = Field(None, validation_alias=AliasPath("reference", "messageId"))


def read(path: Path, options: Options) -> Iterator[Found]:
    document = Document.at(path)
    channel = _channel(document)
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


def _channel(document: Document) -> Channel:
    if document.outline("channel", "messages") != {"channel": OBJECT, "messages": ARRAY}:
        raise unreadable("is not from DiscordChatExporter: it needs `channel` and `messages`")
    return checked(Channel, next(document.items("channel")), "channel")


def _first_human(document: Document) -> str | None:
    authors = (one for one in document.items("messages.item.author") if isinstance(one, dict))
    return next((str(one["id"]) for one in authors if "id" in one and not one.get("isBot")), None)


class Transcript:
    """Follows who said what, to tell whom each of the bot's messages was for."""

    def __init__(self, room: RoomRef, bot: str | None) -> None:
        self.room, self.bot = room, bot
        self.authors: LRUCache[str, str] = LRUCache(AUTHORS_REMEMBERED)
        self.last: tuple[str | None, datetime | None] = (None, None)

    def hear(self, place: str, message: Message) -> list[MessageRow]:
        author, at = message.author, moments.read(message.timestamp, "timestamp")
        if message.type.strip().lower() not in SPEECH:
            raise unusable("it is a notice, such as a call or a pin, and not speech")
        name = author.nickname or author.name
        if author.id == self.bot or (author.is_bot and not self.bot):
            users, speaker = self._addressees(message, at), {"role": Role.PERSONA}
            named = {"persona_name": name}
        elif author.is_bot:
            raise unusable("it is by another bot")
        else:
            self.authors[message.id], self.last = author.id, (author.id, at)
            users, speaker, named = [author.id], {"role": Role.USER}, {"user_name": name}
        if not (message.content or "").strip():
            raise unusable("it has no text")
        said = {"place": place, "id": message.id, "text": message.content, "at": at}
        return [
            checked(MessageRow, {**said, **speaker, **named, "user": user, "room": self.room})
            for user in users
        ]

    def _addressees(self, message: Message, at: datetime | None) -> list[str]:
        author = self.authors.get(message.answers or "")
        answered = [author] if author else []
        mentioned = [one.id for one in message.mentions or () if not one.is_bot]
        if named := [user for user in dict.fromkeys(answered + mentioned) if user != self.bot]:
            return named
        user, spoke_at = self.last
        just_spoke = at and spoke_at and at - spoke_at <= ANSWERED_WITHIN and not message.answers
        if user and (just_spoke or self.room.kind == RoomKind.DM):
            return [user]
        raise unusable("it is by a bot, and answers or mentions no member")
