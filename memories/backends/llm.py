"""The optional language model, behind any OpenAI-compatible endpoint."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from django.conf import settings

from memories.backends import deadlines

if TYPE_CHECKING:
    from openai import OpenAI

THINKING = re.compile(r"\A.*</(?:think|thinking|reasoning)>|<think>.*\Z", re.DOTALL)
JSON_START = re.compile(r'\{\s*["}]|\[\s*[\[\]{"\d]')
MAX_REPLY_TOKENS = 3000
RETRIES = 3  # the client backs off on 429 and 5xx, and honours Retry-After


class ModelError(Exception):
    """Worded by us: a server's own error may quote the prompt, and so must not be stored."""


@dataclass(frozen=True)
class Reply:
    text: str
    truncated: bool
    prompt_tokens: int
    completion_tokens: int

    def as_json(self) -> Any:
        """The first JSON value, after any thinking and inside any fence or prose."""
        text = THINKING.sub("", self.text)
        start = JSON_START.search(text)
        try:
            return json.JSONDecoder(strict=False).raw_decode(text, start.start() if start else 0)[0]
        except (ValueError, RecursionError):
            cause = "was cut off" if self.truncated else "was not valid JSON"
            raise ModelError(f"The model's reply {cause}.") from None


def is_configured() -> bool:
    return bool(settings.OPENAI_BASE_URL and settings.EXTRACTION_MODEL)


@cache
def connect(base_url: str, api_key: str) -> "OpenAI":
    import openai  # late: it is slow to import, and most processes never need it

    return openai.OpenAI(
        base_url=base_url,
        api_key=api_key or "none",
        max_retries=RETRIES,
        http_client=openai.DefaultHttpxClient(event_hooks=deadlines.EVENT_HOOKS),
    )


@contextmanager
def describe_failures() -> Iterator[None]:
    import openai

    try:
        yield
    except (openai.APITimeoutError, TimeoutError):
        raise ModelError("The model did not answer in time.") from None
    except openai.APIConnectionError:
        raise ModelError("The model's endpoint could not be reached.") from None
    except openai.APIStatusError as error:
        raise ModelError(f"The endpoint answered with status {error.status_code}.") from None
    except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError):
        raise ModelError("The endpoint's answer was not in OpenAI's format.") from None


def ask(instructions: str, question: str, schema: dict[str, Any] | None = None) -> Reply:
    import openai

    client = connect(settings.OPENAI_BASE_URL, settings.OPENAI_API_KEY)
    plain: dict[str, Any] = {
        "model": settings.EXTRACTION_MODEL,
        "timeout": settings.MODEL_TIMEOUT,
        "messages": [
            {"role": "system", "content": instructions},
            {"role": "user", "content": question},
        ],
    }
    tuned = plain | {"temperature": 0, "max_tokens": MAX_REPLY_TOKENS}
    if schema:
        shape = {"name": "reply", "strict": True, "schema": schema}
        tuned["response_format"] = {"type": "json_schema", "json_schema": shape}
    with describe_failures(), deadlines.deadline(settings.MODEL_TIMEOUT):
        try:
            completion = client.chat.completions.create(**tuned)
        except (openai.BadRequestError, openai.UnprocessableEntityError):
            # Servers differ in which options they know, and all of them know none.
            completion = client.chat.completions.create(**plain)
        choice, usage = completion.choices[0], completion.usage
        return Reply(
            text=str(choice.message.content or ""),
            truncated=choice.finish_reason == "length",
            prompt_tokens=int((usage and usage.prompt_tokens) or 0),
            completion_tokens=int((usage and usage.completion_tokens) or 0),
        )
