"""What mem0's client sends. An option that would change the result is honoured or refused."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, model_validator

from memories.inputs import (
    MAX_MESSAGES,
    AnyText,
    ExternalId,
    Label,
    Metadata,
    Moment,
    Share,
    Statement,
    Tags,
)

MOST_AT_ONCE = 100


def _from_seconds(sent: Any) -> Any:
    if type(sent) not in (int, float):
        return sent
    try:
        return datetime.fromtimestamp(sent, UTC)
    except (OverflowError, OSError, ValueError):
        raise ValueError("must be in seconds since 1970") from None


def _end_of_day(sent: Any) -> Any:
    """A date includes the whole of its day."""
    try:
        return datetime.combine(date.fromisoformat(sent), time(), UTC) + timedelta(days=1)
    except (TypeError, ValueError, OverflowError):
        return sent


def _text_of(content: Any) -> Any:
    parts = [content] if isinstance(content, dict) else content
    if not isinstance(parts, list):
        return "" if content is None else content  # a call of a tool has none
    if not all(isinstance(part, dict) and isinstance(part.get("text"), str) for part in parts):
        raise ValueError("only text can be remembered, not images or documents")
    return "\n".join(part["text"] for part in parts)


Timestamp = Annotated[Moment, BeforeValidator(_from_seconds)]
LastDay = Annotated[Moment, BeforeValidator(_end_of_day)]


class Options(BaseModel):
    # These tune mem0's own machinery, or name the account that a key already stands for.
    HARMLESS: ClassVar = frozenset(
        {"version", "api_version", "output_format", "source", "rerank", "keyword_search"}
        | {"latest_only", "org_id", "project_id", "org_name", "project_name"}
    )

    @model_validator(mode="before")
    @classmethod
    def nothing_is_unsupported(cls, sent: Any) -> Any:
        for name, value in sent.items() if isinstance(sent, dict) else ():
            if value and name not in cls.model_fields and name not in cls.HARMLESS:
                raise ValueError(f"{ascii(name[:80])[1:-1]}: Confidante has no such option")
        return sent


class Addressed(Options):
    user_id: ExternalId | None = None
    agent_id: ExternalId | None = None
    app_id: ExternalId | None = None
    run_id: ExternalId | None = None
    filters: Metadata | None = None


class Message(BaseModel):
    role: Literal["user", "assistant", "system", "developer", "tool", "function"]
    content: Annotated[AnyText, BeforeValidator(_text_of)] = ""


class Addition(Addressed):
    messages: list[Message] = Field(min_length=1, max_length=MAX_MESSAGES)
    metadata: Metadata | None = None
    categories: Tags = []
    infer: bool = True
    async_mode: bool = False
    timestamp: Timestamp | None = None
    expiration_date: LastDay | None = None


class Filtered(Addressed):
    metadata: Metadata | None = None
    categories: Tags = []
    start_date: Moment | None = None
    end_date: LastDay | None = None
    fields: list[Label] = Field([], max_length=MOST_AT_ONCE)
    top_k: int | None = Field(None, ge=1, le=1000)
    limit: int | None = Field(None, ge=1, le=1000)  # the older name of `top_k`


class Search(Filtered):
    query: Statement
    threshold: Share = 0.0


class Page(BaseModel):
    page: int = Field(1, ge=1, le=1_000_000)
    page_size: int | None = Field(None, ge=1, le=1000)


class Update(Options):
    text: Statement | None = None
    metadata: Metadata | None = None
    expiration_date: LastDay | None = None


class Target(Update):
    HARMLESS: ClassVar = frozenset({"id"})

    memory_id: Label = Field(validation_alias=AliasChoices("memory_id", "id"))


class Batch(BaseModel):
    memories: list[Target] = Field(max_length=MOST_AT_ONCE)
