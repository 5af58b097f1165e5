"""Calling the operator's endpoint. Nothing of the caller's goes there but the request's body."""

import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import connection

from console.proxy.errors import ProxyError
from console.proxy.prompt import Json
from governance.access import request_log
from memories.backends import deadlines, llm

if TYPE_CHECKING:
    from openai import OpenAI

CHAT = "/chat/completions"
MOST_CHUNKS = 200_000  # a reply is kept in memory, and a model can babble for ever
MALFORMED = "The model's endpoint did not answer in OpenAI's format."

_lock = threading.Lock()
_calls = 0


@contextmanager
def slot() -> Iterator[None]:
    """Each call takes a web thread while it waits, so some are kept for everything else."""
    global _calls
    if not settings.PROXY_BASE_URL:
        request_log.note(request_log.Note.NO_MODEL)
        message = "No model is configured: set PROXY_BASE_URL or OPENAI_BASE_URL."
        raise ProxyError(503, message, {"X-Should-Retry": "false"}, code="not_configured")
    with _lock:
        if _calls >= settings.PROXY_CALLS_AT_ONCE:
            message = "Too many calls are waiting for the model. Try again shortly."
            raise ProxyError(429, message, {"Retry-After": "2"}, code="too_many_calls")
        _calls += 1
    try:
        yield
    finally:
        with _lock:
            _calls -= 1


def models() -> Json:
    with _calling() as client, deadlines.deadline(settings.MODEL_TIMEOUT):
        return _holding("data", client.get("/models", cast_to=object))


def ask(body: Json) -> Generator[Json]:
    """The completion, or at least one chunk of it; else an error."""
    if body.get("stream"):
        yield from _stream(body)
        return
    with _calling() as client, deadlines.deadline(settings.MODEL_TIMEOUT):
        completion = _holding("choices", client.post(CHAT, body=body, cast_to=object))
    yield completion


def _stream(body: Json) -> Generator[Json]:
    from openai import Stream

    count = 0
    with _calling() as client:
        with deadlines.deadline(settings.MODEL_TIMEOUT):
            opened = client.post(
                CHAT, body=body, cast_to=object, stream=True, stream_cls=Stream[object]
            )
        with opened as chunks:
            for count, chunk in enumerate(deadlines.each_within(settings.MODEL_TIMEOUT, chunks), 1):
                if count > MOST_CHUNKS or not isinstance(chunk, dict):
                    raise _failed(502, MALFORMED)
                yield chunk
    if not count:
        raise _failed(502, MALFORMED)


@contextmanager
def _calling() -> Iterator["OpenAI"]:
    import openai  # late, as in `memories.llm`

    connection.close()  # the pool is smaller than the number of calls that may be waiting
    client = llm.connect(settings.PROXY_BASE_URL, settings.PROXY_API_KEY)
    try:
        # The caller retries as it sees fit; retrying here too would multiply the calls.
        yield client.with_options(max_retries=0, timeout=settings.MODEL_TIMEOUT)
    except (openai.APITimeoutError, TimeoutError):
        raise _failed(504, "The model did not answer in time.") from None
    except openai.APIConnectionError:
        raise _failed(502, "The connection to the model's endpoint failed.") from None
    except openai.APIStatusError as error:
        raise _relayed(error.status_code, error.body, error.response.headers) from None
    except openai.APIError as error:  # sent in the middle of a stream
        raise _relayed(502, error.body, {}) from None
    except (ValueError, RecursionError):
        raise _failed(502, MALFORMED) from None


def _relayed(status: int, error: object, headers: Any) -> ProxyError:
    if status in (401, 403):
        # Not the caller's key at fault, and the endpoint's own words may quote the operator's.
        message = f"The model's endpoint refused Confidante's key with status {status}."
        return _failed(502, message, {"X-Should-Retry": "false"}, code="upstream_key_refused")
    said = {} if str(error).startswith("<") else llm.error_in(error)  # a gateway's page of HTML
    return _failed(
        status if status >= 400 else 502,
        str(said.get("message") or f"The model's endpoint answered with status {status}."),
        {"Retry-After": headers.get("Retry-After", "1")} if status in (429, 503) else {},
        **{name: said[name] for name in ("type", "param", "code") if name in said},
    )


def _failed(status: int, message: str, headers: Any = None, **fields: Any) -> ProxyError:
    request_log.note(request_log.Note.MODEL_FAILED)
    return ProxyError(status, message, headers, **fields)


def _holding(field: str, answer: object) -> Json:
    if not isinstance(answer, dict) or not isinstance(answer.get(field), list):
        raise _failed(502, MALFORMED)
    return answer
