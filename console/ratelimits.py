"""Counted in each web process, so that no request waits on a shared store."""

from functools import cache

from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from memories.errors import RefusedError

storage = MemoryStorage()
_limiter = FixedWindowRateLimiter(storage)
_parse = cache(parse)


class TooManyRequestsError(RefusedError):
    status = 429


def count(limit: str, *identifiers: str) -> None:
    if not _limiter.hit(_parse(limit), *identifiers):
        raise TooManyRequestsError(f"Too many requests: the limit is {limit}. Try again shortly.")
