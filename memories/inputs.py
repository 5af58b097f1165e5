"""The shapes and limits of what comes from outside, whether by API, page or import."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Any, Literal
from uuid import UUID
from zoneinfo import available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    JsonValue,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from memories.errors import InvalidError
from memories.vocabulary import Role, RoomKind, RoomMode

MAX_BODY_BYTES = 4 * 1024 * 1024
MAX_UPLOAD_BYTES = 200 * 1024 * 1024
MAX_MESSAGES = 500
MAX_TEXT = 16_000
MAX_ID = 200
MAX_TAGS = 32
MAX_METADATA_BYTES = 4096


def _without_nul(text: str) -> str:
    if "\x00" in text:
        raise ValueError("must not contain a NUL character")
    return text


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text.strip()


def _integer_as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _iso_8601(value: Any) -> datetime:
    """Pydantic alone would read "2024" and "20240301" as seconds since 1970."""
    with suppress(AttributeError, ValueError):
        return value if isinstance(value, datetime) else datetime.fromisoformat(value.upper())
    raise ValueError("must be a real date and time in ISO 8601, like 2024-03-01T18:30:00Z")


def _plausible(moment: datetime) -> datetime:
    if not 1900 <= moment.year <= 9000:
        raise ValueError("the year must be between 1900 and 9000")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


@cache
def time_zones() -> dict[str, str]:
    """IANA's names, by their lower case."""
    return {name.lower(): name for name in sorted(available_timezones() - {"localtime", "Factory"})}


def _time_zone(name: str) -> str:
    found = time_zones().get(name.strip().lower().replace(" ", "_"), "")
    if name.strip() and not found:
        raise ValueError("must be the IANA name of a time zone, like Europe/London")
    return found


def _assistant_as_persona(role: Any) -> Any:
    return Role.PERSONA if role == "assistant" else role


def _storable(metadata: Any) -> Any:
    """Measured before it is validated, which would take far longer."""
    try:
        written = json.dumps(metadata, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        size = len(written.encode())
    except (ValueError, RecursionError):
        raise ValueError("must be JSON with finite numbers and no lone surrogate") from None
    if size > MAX_METADATA_BYTES:
        raise ValueError(f"must be at most {MAX_METADATA_BYTES:,} bytes as JSON")
    if "\\u0000" in written.replace("\\\\", ""):
        raise ValueError("must not contain a NUL character")
    return metadata


# A length constraint also makes pydantic refuse lone surrogates.
AnyText = Annotated[str, StringConstraints(max_length=MAX_TEXT), AfterValidator(_without_nul)]
Statement = Annotated[AnyText, AfterValidator(_not_blank)]
Label = Annotated[str, StringConstraints(max_length=MAX_ID), AfterValidator(_without_nul)]
ExternalId = Annotated[
    str,
    StringConstraints(min_length=1, max_length=MAX_ID),
    AfterValidator(_without_nul),
    BeforeValidator(_integer_as_text, json_schema_input_type=str | int),
]
TimeZone = Annotated[Label, AfterValidator(_time_zone)]  # or empty
Moment = Annotated[datetime, BeforeValidator(_iso_8601), AfterValidator(_plausible)]
Share = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]
AnyRole = Annotated[
    Role, BeforeValidator(_assistant_as_persona, json_schema_input_type=Role | Literal["assistant"])
]
Metadata = Annotated[dict[str, JsonValue], BeforeValidator(_storable)]
Tags = Annotated[
    list[Annotated[Label, AfterValidator(_not_blank)]],
    Field(max_length=MAX_TAGS),
    AfterValidator(lambda tags: list(dict.fromkeys(tags))),
]


class Annotations(BaseModel):
    """The caller's own notes on a message or a memory, to filter by. No prompt block holds them."""

    metadata: Metadata = Field(default_factory=dict)
    tags: Tags = Field(default_factory=list)

    @field_validator("metadata", "tags", mode="before")
    @classmethod
    def null_is_empty(cls, sent: Any, about: ValidationInfo) -> Any:
        return sent if sent is not None else [] if about.field_name == "tags" else {}


class RoomRef(BaseModel):
    id: ExternalId
    kind: RoomKind | None = None
    mode: RoomMode | None = None
    name: Label | None = None


class ScopeRef(BaseModel):
    guild: ExternalId
    user: ExternalId
    persona: ExternalId
    room: RoomRef
    user_name: Label | None = None
    persona_name: Label | None = None


class IncomingMessage(Annotations):
    id: ExternalId
    role: AnyRole
    text: AnyText
    sent_at: Moment | None = None
    recall_id: Label | None = None
    reply_to: ExternalId | None = None
    addressed: bool = Field(True, description="Whether it was said to the persona.")


class RoomMessage(IncomingMessage):
    role: AnyRole = Role.USER
    addressed: bool = Field(False, description="Whether it was said to the persona.")
    user: ExternalId | None = Field(
        None, description="Its speaker; or for a persona's message, whom it answers, if known."
    )
    user_name: Label | None = None

    @field_validator("role", "addressed", mode="before")
    @classmethod
    def null_is_the_default(cls, sent: Any, about: ValidationInfo) -> Any:
        return cls.model_fields[about.field_name or ""].default if sent is None else sent


class RoomTalkRef(BaseModel):
    guild: ExternalId
    persona: ExternalId
    room: RoomRef
    persona_name: Label | None = None


_adapter = cache(TypeAdapter)


def checked(shape: Any, value: Any, field: str = "") -> Any:
    """Return `value` as `shape`, or refuse it with the name of the first field at fault."""
    try:
        return _adapter(shape).validate_python(value)
    except ValidationError as error:
        fault = error.errors()[0]
        path = ".".join(str(part) for part in (field, *fault["loc"]) if part != "")
        raise InvalidError(path, fault["msg"].removeprefix("Value error, ")) from None


def as_uuid(opaque_id: object) -> UUID | None:
    """Ids are opaque to callers, so one of another shape is merely unknown."""
    try:
        return UUID(str(opaque_id)) if opaque_id else None
    except ValueError:
        return None
