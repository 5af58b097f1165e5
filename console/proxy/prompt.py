"""Reading a chat request, and writing memory into it. All else in it passes as it came."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, StrictBool
from pydantic_core import from_json

from memories.errors import InvalidError
from memories.inputs import AnyText, checked
from memories.recall.service import Recall

Json = dict[str, Any]
INSTRUCTING = ("system", "developer")


class Part(BaseModel):
    type: str
    text: str = ""


class ChatMessage(BaseModel):
    role: str
    content: str | Annotated[list[Part], Field(fail_fast=True)] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class Shape(BaseModel):
    messages: list[ChatMessage] = Field(min_length=1, fail_fast=True)
    stream: StrictBool | None = None


@dataclass(frozen=True)
class Prompt:
    body: Json
    messages: list[ChatMessage]

    @classmethod
    def read(cls, raw: bytes) -> Self:
        try:
            body = from_json(raw)
            json.dumps(body, allow_nan=False)  # 1e999 can be read, but not sent on
        except ValueError as error:
            raise InvalidError("body", f"is not JSON in UTF-8 ({error})") from None
        if not isinstance(body, dict):
            raise InvalidError("body", "must be a JSON object")
        prompt = cls(body, checked(Shape, body).messages)
        checked(AnyText, prompt.said, f"messages.{prompt.turn}.content")
        return prompt

    @cached_property
    def turn(self) -> int | None:
        """The position of the last user message. What precedes it is history, resent."""
        positions = [at for at, message in enumerate(self.messages) if message.role == "user"]
        return max(positions, default=None)

    @property
    def said(self) -> str:
        return "" if self.turn is None else self.messages[self.turn].text

    @property
    def history(self) -> list[ChatMessage]:
        return [one for one in self.messages[: self.turn] if one.role not in INSTRUCTING]

    @property
    def steps(self) -> int:
        """How many replies the turn has had already, as in a round of tool calls."""
        return sum(one.role == "assistant" for one in self.messages[self.turn :])

    def with_memory(self, recall: Recall, note: str = "") -> Json:
        """Whatever changes from turn to turn goes in the last user message, so caches hold."""
        messages = list(self.body["messages"])
        last = len(messages) - 1 if self.turn is None else self.turn
        messages[last] = _framed(messages[last], recall.context, _joined(recall.fragments, note))
        if self.messages[0].role in INSTRUCTING:
            messages[0] = _framed(messages[0], "", recall.identity)
        elif recall.identity:
            messages.insert(0, {"role": "system", "content": recall.identity})
        return self.body | {"messages": messages}


def _framed(message: Json, before: str, after: str) -> Json:
    if not (before or after):
        return message
    content = message.get("content")
    if isinstance(content, list):
        return message | {"content": [*_parts(before), *content, *_parts(after)]}
    return message | {"content": _joined(before, content, after)}


def _parts(text: str) -> list[Json]:
    return [{"type": "text", "text": text}] if text else []


def _joined(*paragraphs: str | None) -> str:
    return "\n\n".join(filter(None, paragraphs))
