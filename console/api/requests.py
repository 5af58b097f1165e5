"""What several routes take."""

from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, Field, Strict, model_validator

from memories.inputs import ExternalId, ScopeRef, Share

Whole = Annotated[int, Strict()]  # or `true` would count as 1
Fraction = Annotated[Share, Strict()]
Asker = Annotated[
    ExternalId | None,
    Field(description="Who is asking, if not the member. Audited, and shown no private text."),
]


class Asked(BaseModel):
    actor: Asker = None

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


class Filters(BaseModel):
    WHOSE: ClassVar = frozenset({"guild", "user", "actor"})

    limit: int = Field(50, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=1_000_000_000)

    @model_validator(mode="before")
    @classmethod
    def blank_is_no_filter(cls, sent: dict[str, Any]) -> dict[str, Any]:
        return {name: one for name, one in sent.items() if one != "" or name in cls.WHOSE}

    def page(self, rows: Any) -> Any:
        return rows[self.offset : self.offset + self.limit]
