"""Completing a scope: what a request leaves out comes from its key."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import unquote_to_bytes

from governance.access import actors, lookup, request_log
from governance.access.actors import Permission
from governance.access.tokens import digest_of
from governance.models import ApiKey
from memories.errors import ForbiddenError, InvalidError
from memories.inputs import ExternalId, Label, RoomRef, ScopeRef, checked
from memories.scope import Scope
from memories.vocabulary import RoomKind, RoomMode

PREFIX = "X-Confidante-"
DEFAULT_GUILD, DEFAULT_PERSONA = "default", "assistant"
MEMBERS_OWN_ROOM = "direct-"


@dataclass(frozen=True)
class Named:
    """The parts of a scope that a request gives."""

    guild: str | None = None
    user: str | None = None
    user_name: str | None = None
    persona: str | None = None
    persona_name: str | None = None
    room: str | None = None
    room_kind: RoomKind | None = None
    room_mode: RoomMode | None = None

    @classmethod
    def in_headers(cls, headers: Mapping[str, str]) -> Self:
        return cls(
            guild=header(headers, "Guild"),
            user=header(headers, "User"),
            user_name=header(headers, "User-Name", Label),
            persona=header(headers, "Persona"),
            persona_name=header(headers, "Persona-Name", Label),
            room=header(headers, "Room"),
            room_kind=header(headers, "Room-Kind", RoomKind),
            room_mode=header(headers, "Room-Mode", RoomMode),
        )


def header(
    headers: Mapping[str, str], name: str, shape: Any = ExternalId, prefix: str = PREFIX
) -> Any:
    """Percent-encoded, since most clients can send only ASCII in a header."""
    if not (sent := headers.get(prefix + name)):
        return None
    text = checked(str, unquote_to_bytes(sent.encode("latin-1")), prefix + name)
    return checked(shape, text, prefix + name)


def resolve(key: ApiKey, named: Named, permission: Permission = Permission.CONVERSE) -> Scope:
    scope = lookup.conversation(actors.of_key(key), complete(key, named), permission)
    # Naming a room whose kind an operator has set must not be a way round the key's kind.
    kind, of_key = scope.room.kind, key.default_room_kind
    if named.room and of_key and kind != _stricter(of_key, kind):
        raise ForbiddenError(f"{PREFIX}Room: this key was not made for that kind of room")
    return scope


def complete(key: ApiKey, named: Named) -> ScopeRef:
    return ScopeRef(
        guild=guild(key, named.guild),
        user=user(key, named.user),
        user_name=named.user_name,
        persona=persona(key, named.persona),
        persona_name=named.persona_name,
        room=room(key, named),
    )


def guild(key: ApiKey, named: str | None = None) -> str:
    if not named and len(key.guilds) > 1:
        request_log.note(request_log.Note.NO_GUILD)
        cause = f"is needed with a key for several guilds: here, or in {PREFIX}Guild"
        raise InvalidError("guild", cause)
    return named or (key.guilds[0] if key.guilds else DEFAULT_GUILD)


def user(key: ApiKey, named: str | None = None) -> str:
    if not (named or key.default_user):
        request_log.note(request_log.Note.NO_MEMBER)
        cause = f"say who is talking: here, in {PREFIX}User, or as the key's default user"
        raise InvalidError("user", cause)
    return named or key.default_user


def persona(key: ApiKey, named: str | None = None) -> str:
    return named or key.default_persona or DEFAULT_PERSONA


def room(key: ApiKey, named: Named) -> RoomRef:
    said, given = named.room_kind, key.default_room_kind
    kind = _stricter(given, said) if given and said else given or said
    mode = named.room_mode or key.default_room_mode or None
    if room_id := named.room or key.default_room:
        return RoomRef(id=room_id, kind=kind or RoomKind.UNKNOWN, mode=mode)
    # A room for each kind and mode, or one caller's header would change the room for the next.
    if kind:
        return RoomRef(
            id=_joined(f"proxy-{key.pk}", kind, mode), kind=kind, mode=mode, name=key.name
        )
    # Nobody has said who is listening. A group of one hears what was said in it, and no DM's words.
    own = MEMBERS_OWN_ROOM + digest_of(user(key, named.user))[:16]
    return RoomRef(id=_joined(own, mode), kind=RoomKind.GROUP, mode=mode, name="No room named")


def _joined(*parts: str | None) -> str:
    return "-".join(filter(None, parts))


def _stricter(one: str, other: str) -> str:
    """The kind that hears no more than either, and makes public no more than either."""
    if one == other:
        return one
    return RoomKind.GROUP if {one, other} == {RoomKind.DM, RoomKind.GROUP} else RoomKind.UNKNOWN
