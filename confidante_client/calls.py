"""A request as a value, so that each is written once for both the sync and the async client."""

import random
import warnings
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar, overload

import httpx2
from pydantic import TypeAdapter
from pydantic_core import to_json, to_jsonable_python

from confidante_client.errors import (
    IgnoredFieldWarning,
    RefusedError,
    StalePlanError,
    UnavailableError,
)
from confidante_client.models import Json, Plan

P = ParamSpec("P")
T = TypeVar("T")

FIRST_WAIT, LONGEST_WAIT = 0.25, 10  # seconds
NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)
NOTHING_DONE = {429, 503}  # the server promises this of both


@dataclass(frozen=True)
class Call(Generic[T]):
    method: str
    path: str
    content: Json
    shape: type[T]
    is_repeatable: bool = True  # false if doing it twice is not the same as doing it once

    def request(self, http: httpx2.Client | httpx2.AsyncClient) -> httpx2.Request:
        if self.method not in ("GET", "DELETE"):
            as_json = {"Content-Type": "application/json"}
            body = to_json(self.content)
            return http.build_request(self.method, self.path, content=body, headers=as_json)
        query = {
            name: to_json(value).decode() if isinstance(value, dict) else value
            for name, value in to_jsonable_python(self.content).items()
            if value is not None
        }
        return http.build_request(self.method, self.path, params=query)

    def wait_before_retry(self, outcome: httpx2.Response | Exception, tries: int) -> float | None:
        """Seconds, or None if it needs no retry or a retry is not safe."""
        backoff = min(FIRST_WAIT * 2 ** (tries - 1), LONGEST_WAIT) * random.uniform(0.5, 1)
        if isinstance(outcome, Exception):
            return backoff if self.is_repeatable or isinstance(outcome, NEVER_SENT) else None
        asked = outcome.headers.get("Retry-After", "")
        # A gateway's own 503 names no wait, and may follow a request that it passed on.
        if outcome.status_code in NOTHING_DONE and asked.isdecimal():
            return int(asked) if int(asked) <= LONGEST_WAIT else None
        return backoff if self.is_repeatable and _is_unavailable(outcome) else None

    def read(self, outcome: httpx2.Response | Exception) -> T:
        if isinstance(outcome, Exception):
            cause = type(outcome).__name__
            raise UnavailableError(f"Confidante did not answer: {cause}") from outcome
        if _is_unavailable(outcome):
            raise UnavailableError(_detail(outcome))
        if not outcome.is_success:
            raise _refusal(outcome)
        if self.shape is bytes:
            return self.shape(outcome.content)  # type: ignore[call-arg]
        try:
            reply = outcome.json()
        except ValueError:
            raise UnavailableError(_detail(outcome)) from None
        for warning in reply.get("warnings", ()):
            warnings.warn(f"{self.path}: {warning}", IgnoredFieldWarning, stacklevel=5)
        return TypeAdapter(self.shape).validate_python(reply)


def _is_unavailable(response: httpx2.Response) -> bool:
    return response.status_code == 429 or response.is_server_error


def _refusal(response: httpx2.Response) -> RefusedError:
    with suppress(ValueError):
        stale = StalePlanError(response.status_code, _detail(response))
        stale.now = Plan.model_validate_json(response.content)
        return stale
    return RefusedError(response.status_code, _detail(response))


def _detail(response: httpx2.Response) -> str:
    with suppress(ValueError, KeyError, TypeError):
        return str(response.json()["detail"])
    return f"The reply ({response.status_code}) is not Confidante's. Check the address."


class Sends(Protocol):
    def send(self, call: Call[T]) -> T: ...


class SendsAsync(Protocol):
    async def send(self, call: Call[T]) -> T: ...


class operation(Generic[P, T]):
    """Makes a method that builds a call into one that sends it, awaited on the async classes."""

    def __init__(self, build: Callable[Concatenate[Any, P], Call[T]]) -> None:
        self._build = build

    @overload
    def __get__(self, sender: SendsAsync, owner: type) -> Callable[P, Awaitable[T]]: ...

    @overload
    def __get__(self, sender: Sends, owner: type) -> Callable[P, T]: ...

    def __get__(self, sender: Any, owner: type) -> Any:
        if sender is None:
            return self._build
        build = self._build.__get__(sender)
        return wraps(build)(lambda *given, **named: sender.send(build(*given, **named)))
