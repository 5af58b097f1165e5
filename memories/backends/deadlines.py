"""A time limit on a whole call to an endpoint.

An HTTP client's own timeout starts afresh with every byte, so a server that trickles is never cut
off. Here each read of a socket waits only for the time that is left.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from math import inf
from typing import Any, TypeVar

Chunk = TypeVar("Chunk")

_ends_at: ContextVar[float] = ContextVar("ends_at", default=inf)


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Calls inside raise `TimeoutError` once the time is up, retries included."""
    token = _ends_at.set(min(_ends_at.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _ends_at.reset(token)


def each_within(seconds: float, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Let a stream run for as long as whole chunks keep coming. Keep-alive comments are none."""
    unread = iter(chunks)
    while True:
        with deadline(seconds):
            try:
                chunk = next(unread)
            except StopIteration:
                return
        yield chunk


def _seconds_left() -> float:
    left = _ends_at.get() - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return left


def _before_request(request: Any) -> None:
    left = _seconds_left()
    timeouts = request.extensions["timeout"]
    for step in ("pool", "connect", "write"):
        timeouts[step] = min(timeouts[step], left)
    request.extensions["trace"] = _bound_reads


def _after_response(response: Any) -> None:
    """The client sleeps between retries, where no read would notice the deadline."""
    wait = response.headers.get("Retry-After", "")
    if wait.isdecimal() and float(wait) >= _seconds_left():
        response.headers["X-Should-Retry"] = "false"


def _bound_reads(event: str, details: dict[str, Any]) -> None:
    if event.endswith((".connect_tcp.complete", ".start_tls.complete")):
        stream = details["return_value"]
        stream.read = partial(_read, stream.read)


def _read(read: Callable[..., bytes], max_bytes: int, timeout: float) -> bytes:
    left = _seconds_left()
    try:
        return read(max_bytes, min(timeout, left))
    except Exception:
        _seconds_left()  # if that is why, the client must not take it for a reason to retry
        raise


EVENT_HOOKS: dict[str, list[Callable[..., None]]] = {
    "request": [_before_request],
    "response": [_after_response],
}
