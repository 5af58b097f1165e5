"""What several routes take."""

import re
from typing import Annotated, Any, ClassVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    Strict,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_core import from_json

from governance.access import key_scope
from governance.models import ApiKey
from governance.queries import filtering
from memories.inputs import MAX_ID, ExternalId, Metadata, ScopeRef, Share

LEFT_TO_KEY = "Required, unless the key supplies it."

Whole = Annotated[int, Strict()]  # or `true` would count as 1
Fraction = Annotated[Share, Strict()]
Asker = Annotated[
    ExternalId | None,
    Field(description="Who is asking, if not the member. Audited, and shown no private text."),
]


def _supplied_by(key: ApiKey) -> dict[str, Any]:
    """Only what the key states. A guess at a guild or a room could mix what must stay apart."""
    return {
        "guild": key.guilds[0] if len(key.guilds) == 1 else None,
        "user": key.default_user,
        "persona": key.default_persona,
        "room": key.default_room_kind and key_scope.room(key, key_scope.Named()),
    }


class Asked(BaseModel):
    # A scope field that a route requires may be left to the key, unless it is listed here.
    NEVER_FROM_KEY: ClassVar[frozenset[str]] = frozenset()

    actor: Asker = None

    @classmethod
    def left_to_key(cls) -> list[str]:
        return [
            name
            for name in ("guild", "user", "persona", "room")
            if name in cls.model_fields
            and cls.model_fields[name].is_required()
            and name not in cls.NEVER_FROM_KEY
        ]

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: Any) -> Any:
        schema = handler(core_schema)
        described = handler.resolve_ref_schema(schema)
        for name in set(cls.left_to_key()).intersection(described.get("required", ())):
            described["required"].remove(name)
            described["properties"][name]["description"] = LEFT_TO_KEY
        return schema

    @model_validator(mode="before")
    @classmethod
    def key_supplies_the_scope(cls, sent: Any, about: ValidationInfo) -> Any:
        if not isinstance(sent, dict) or not about.context:
            return sent
        missing = [name for name in cls.left_to_key() if sent.get(name) is None]
        if not missing:
            return sent
        # Where `user` is optional, naming a guild and no user means the guild's own.
        if "guild" in missing and issubclass(cls, AboutAnyone) and "user" not in sent:
            missing.append("user")
        supplied = _supplied_by(about.context["request"].auth)
        return sent | {name: supplied[name] for name in missing if supplied[name]}

    @model_validator(mode="before")
    @classmethod
    def null_is_the_default(cls, sent: Any) -> Any:
        """Many languages write null for whatever was not set."""
        if not isinstance(sent, dict) or None not in sent.values():
            return sent
        fields = cls.model_fields.items()
        defaulted = {
            name for name, one in fields if not one.is_required() and one.default is not None
        }
        return {name: one for name, one in sent.items() if one is not None or name not in defaulted}


class InScope(ScopeRef, Asked):
    pass


class InGuild(Asked):
    guild: ExternalId


class AboutMember(InGuild):
    user: ExternalId


class AboutAnyone(InGuild):
    """Without `user`: the guild's own; or for an operator key, any member's."""

    user: ExternalId | None = None


class Irreversible(BaseModel):
    """Unknown fields are refused here, since a misspelt `dry_run` would destroy for real."""

    HARMLESS: ClassVar = frozenset({*ScopeRef.model_fields, "reason"})

    dry_run: bool = Field(False, strict=True, description="Give the preview, and change nothing.")

    @model_validator(mode="before")
    @classmethod
    def nothing_is_unknown(cls, sent: Any) -> Any:
        for name in sent if isinstance(sent, dict) else ():
            if name not in cls.model_fields and name not in cls.HARMLESS:
                raise ValueError(f"{ascii(name[:80])[1:-1]}: is not a field of this route")
        return sent


def with_plus(sent: Any) -> Any:
    """In an address, the + of +02:00 arrives as a space."""
    return re.sub(r"(:[\d.]+) (\d\d:?\d\d)$", r"\1+\2", sent[:MAX_ID])


def _from_json(sent: Any) -> Any:
    try:
        return from_json(sent)
    except ValueError:
        raise ValueError('must be a JSON object, like {"source": "quiz"}') from None


class FilterInQuery(filtering.Filter):
    metadata: Annotated[Metadata, BeforeValidator(_from_json, json_schema_input_type=str)] = Field(
        default_factory=dict, description='A JSON object: {"source": "quiz", "level": {"gte": 3}}'
    )

    _times = field_validator("expires_before", "expires_after", mode="before")(with_plus)


class Filters(BaseModel):
    WHOSE: ClassVar = frozenset({"guild", "user", "actor"})

    limit: int = Field(50, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=1_000_000_000)

    @model_validator(mode="before")
    @classmethod
    def blank_is_no_filter(cls, sent: dict[str, Any]) -> dict[str, Any]:
        return {
            name: one for name, one in sent.items() if one not in ("", [""]) or name in cls.WHOSE
        }

    def page(self, rows: Any) -> Any:
        return rows[self.offset : self.offset + self.limit]
