"""What the API takes and gives. Replies may grow, so fields that are not named here are kept."""

from datetime import date, datetime
from typing import Any, Generic, Literal, NotRequired, Self, TypedDict, TypeVar
from uuid import uuid4

from pydantic import BaseModel, ConfigDict, Field

T = TypeVar("T")
Json = dict[str, Any]
Id = str | int
RoomKind = Literal["dm", "group", "public", "unknown"]
Privacy = Literal["public", "private", "secret"]
# OpenAI's chat messages. Any, so that they pass for each model client's own type.
Prompt = list[Any]


class Room(TypedDict):
    id: Id
    kind: NotRequired[RoomKind]
    mode: NotRequired[Literal["normal", "roleplay", "off"]]
    name: NotRequired[str | None]


class Scope(TypedDict, total=False):
    """What is left out comes from the key."""

    guild: Id
    user: Id
    user_name: str
    persona: Id
    persona_name: str
    room: Room
    actor: Id  # who is asking, if not the member


class Filter(TypedDict, total=False):
    tags: list[str]
    metadata: Json
    expires_before: datetime
    expires_after: datetime


class RecallOptions(Filter, total=False):
    limit: int
    budget_tokens: int
    explain: bool


class ListOptions(Filter, total=False):
    q: str
    kind: str
    layer: str
    status: str
    privacy: Privacy
    episodes: bool
    as_of: datetime
    limit: int
    offset: int


class Attributes(TypedDict, total=False):
    metadata: Json
    tags: list[str]
    privacy: Privacy
    importance: float


class Changes(Attributes, total=False):
    expires_at: datetime | Literal["never"]
    min_closeness: str
    min_trust: float
    protected: bool
    reason: str


class EntryOptions(Attributes, total=False):
    expires_at: datetime
    slot: str
    due_at: datetime


class Message(BaseModel):
    """Its id is fixed when it is made, so sending it twice stores it once."""

    model_config = ConfigDict(extra="allow")

    text: str
    role: Literal["user", "persona", "assistant"] = "user"
    id: Id = Field(default_factory=lambda: uuid4().hex)
    sent_at: datetime | None = None
    reply_to: Id | None = None
    recall_id: str | None = None
    metadata: Json | None = None
    tags: list[str] | None = None
    # Only for a room's talk:
    user: Id | None = None
    user_name: str | None = None
    addressed: bool | None = None


class Reply(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True)


class Page(Reply, Generic[T]):
    items: list[T]
    count: int


class MemoryInBrief(Reply):
    id: str
    layer: str
    kind: str
    text: str
    status: str
    privacy: str
    persona: str | None
    slot: str | None
    importance: float
    confidence: float
    message_ids: list[str]
    created_at: datetime
    stated_at: datetime
    due_at: datetime | None
    metadata: Json
    tags: list[str]


class Memory(MemoryInBrief):
    user: str | None
    origin: str
    occurred_on: date | None
    expires_at: datetime | None
    closed_at: datetime | None
    superseded_by: str | None
    protected: bool
    fiction: bool
    min_closeness: str
    min_trust: float
    revision: int


class Admitted(Memory):
    outcome: str  # stored, repeated or held
    notice: str  # why it was not stored just as it was sent, if it was not


class Mention(Reply):
    id: str
    kind: str
    text: str
    suggestion: str | None = None  # what a correction would make of it


class Successor(Admitted):
    follows: list[str]
    also_mentions: list[Mention]


class Plan(Reply):
    """What an act would change, or did. For people, never for a prompt."""

    plan: str  # pass it to the act, which then raises if it would change anything else
    named: list[str]
    follows: list[str]
    also_mentions: list[Mention]  # left alone, unless their ids are passed as `also`
    masked_messages: list[str]
    weakened: list[str]
    restored: list[str]


class Speaker(Reply):
    user: str | None
    name: str | None
    role: str


class Item(MemoryInBrief):
    role: str
    room: str | None
    speaker: Speaker | str  # the role again, unless community memory is on
    stated_at: datetime
    due_at: datetime | None
    score: float
    why: str
    explain: Json | None = None


class WindowMessage(Reply):
    id: str
    role: str
    persona: str
    text: str
    sent_at: datetime
    # With community memory on:
    speaker: Speaker | None = None
    prompt_text: str | None = None  # marks the lines of other members as theirs

    def as_turn(self) -> tuple[str, str]:
        return "user" if self.role == "user" else "assistant", self.prompt_text or self.text


class Recall(Reply):
    recall_id: str
    identity: str
    context: str
    fragments: str
    window: list[WindowMessage]
    items: list[Item]
    withheld: dict[str, int]
    tokens: int

    @classmethod
    def empty(cls) -> Self:
        """For a bot that talks on while Confidante is out of reach."""
        texts = dict.fromkeys(["recall_id", "identity", "context", "fragments"], "")
        return cls.model_validate(texts | {"window": [], "items": [], "withheld": {}, "tokens": 0})

    def prompt(self, text: str, *, system: str = "", note: str = "") -> Prompt:
        """What changes from turn to turn comes last, so that the model's prompt cache holds."""
        turns = [
            ("system", _joined(system, self.identity)),
            *(one.as_turn() for one in self.window),
            ("user", _joined(self.context, text, self.fragments, note)),
        ]
        return [{"role": role, "content": content} for role, content in turns if content]


class Finding(Reply):
    reason: str
    memory_id: str | None


class Verdict(Reply):
    ok: bool
    findings: list[Finding]


class Notice(Reply):
    id: str
    outcome: str
    reason: str


class Tally(Reply):
    accepted: int
    duplicates: int
    dropped: int
    notices: list[Notice] = []  # of each message not stored just as it was sent, why


class Processed(Reply):
    done: bool
    failed: int
    notices: list[Notice] = []


class Changed(Plan):
    count: int  # of the message's copies
    notice: str


class Receipt(Reply):
    """Of a forgetting; or with `dry_run`, the preview of its reach."""

    id: str | None
    target: str
    mode: str
    state: str
    verified: bool | None
    dry_run: bool
    reach: dict[str, int]
    memory_ids: list[str]
    kept: list[str]  # memories that stay, and hold some of the words


class Forgotten(Receipt, Plan):
    pass


class Member(Reply):
    user: str
    name: str
    paused: bool
    time_zone: str | None
    memories: int
    last_message_at: datetime | None


class Stats(Reply):
    count: int
    by_kind: dict[str, int]
    by_status: dict[str, int]
    messages: int
    storage_bytes: int
    paused: bool


class Paused(Reply):
    paused: bool


class Withdrawn(Reply):
    withdrawn: bool


class TimeZone(Reply):
    time_zone: str | None


class Link(Reply):
    url: str


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
