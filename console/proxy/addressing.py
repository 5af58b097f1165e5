"""Who is talking with whom, and where: from the headers, the `user` field and the key."""

from typing import Any
from urllib.parse import unquote_to_bytes

from django.http import HttpRequest

from console.proxy.prompt import Prompt
from governance.models import ApiKey
from memories.errors import ForbiddenError, InvalidError
from memories.inputs import ExternalId, Label, RoomRef, ScopeRef, checked
from memories.models import Room
from memories.vocabulary import RoomKind, RoomMode

PREFIX = "X-Confidante-"
DEFAULT_GUILD, DEFAULT_PERSONA = "default", "assistant"


def header(request: HttpRequest, name: str, shape: Any = ExternalId) -> Any:
    """Percent-encoded, since most clients can send only ASCII in a header."""
    if not (sent := request.headers.get(PREFIX + name)):
        return None
    text = checked(str, unquote_to_bytes(sent.encode("latin-1")), PREFIX + name)
    return checked(shape, text, PREFIX + name)


def scope_of(request: HttpRequest, key: ApiKey, prompt: Prompt) -> ScopeRef:
    return ScopeRef(
        guild=header(request, "Guild") or _guild_of(key),
        user=header(request, "User") or _user_of(key, prompt),
        user_name=header(request, "User-Name", Label),
        persona=header(request, "Persona") or key.default_persona or DEFAULT_PERSONA,
        persona_name=header(request, "Persona-Name", Label),
        room=_room(request, key),
    )


def require_no_looser(request: HttpRequest, key: ApiKey, room: Room) -> None:
    """Naming a room whose kind an operator has set must not be a way round the key's kind."""
    is_named = key.default_room_kind and header(request, "Room")
    if is_named and room.kind != _stricter(key.default_room_kind, room.kind):
        raise ForbiddenError(f"{PREFIX}Room: this key was not made for that kind of room")


def _guild_of(key: ApiKey) -> str:
    if len(key.guilds) > 1:
        raise InvalidError(f"{PREFIX}Guild", "is needed with a key for several guilds")
    return key.guilds[0] if key.guilds else DEFAULT_GUILD


def _user_of(key: ApiKey, prompt: Prompt) -> str:
    for field in ("user", "safety_identifier"):  # OpenAI's newer name for it
        if prompt.body.get(field) not in (None, ""):
            return checked(ExternalId, prompt.body[field], field)
    if not key.default_user:
        raise InvalidError(
            "user", f"say who is talking: here, in {PREFIX}User, or as the key's default user"
        )
    return key.default_user


def _room(request: HttpRequest, key: ApiKey) -> RoomRef:
    said = header(request, "Room-Kind", RoomKind)
    given = key.default_room_kind
    kind = RoomKind(_stricter(given, said) if given and said else given or said or RoomKind.UNKNOWN)
    mode = header(request, "Room-Mode", RoomMode)
    if named := header(request, "Room"):
        return RoomRef(id=named, kind=kind, mode=mode)
    # A room for each kind and mode, or one caller's header would change the room for the next.
    own = "-".join(filter(None, ["proxy", str(key.pk), kind, mode]))
    return RoomRef(id=own, kind=kind, mode=mode, name=key.name)


def _stricter(one: str, other: str) -> str:
    """The kind that hears no more than either, and makes public no more than either."""
    if one == other:
        return one
    return RoomKind.GROUP if {one, other} == {RoomKind.DM, RoomKind.GROUP} else RoomKind.UNKNOWN
