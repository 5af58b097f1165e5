"""Counted in each web process, so that no request waits on a shared store."""

import threading
import time
from functools import cache

from cachetools import TLRUCache
from limits import parse
from limits.storage import Storage
from limits.strategies import FixedWindowRateLimiter

from memories.errors import RefusedError

MOST_CALLERS = 100_000


class Windows(Storage):
    """The library's own memory storage starts a thread for nearly every request."""

    STORAGE_SCHEME = None
    base_exceptions = ValueError

    def __init__(self) -> None:
        super().__init__()
        self._lock = threading.Lock()
        self._open: TLRUCache[str, tuple[int, float]] = TLRUCache(
            MOST_CALLERS, ttu=lambda _, window, __: window[1], timer=time.time
        )

    def incr(self, key: str, expiry: int, amount: int = 1) -> int:
        with self._lock:
            hits, ends = self._open.get(key, (0, time.time() + expiry))
            self._open[key] = (hits + amount, ends)
        return hits + amount

    def get(self, key: str) -> int:
        return self._open.get(key, (0, 0.0))[0]

    def get_expiry(self, key: str) -> float:
        return self._open.get(key, (0, time.time()))[1]

    def clear(self, key: str) -> None:
        self._open.pop(key, None)

    def reset(self) -> None:
        self._open.clear()

    def check(self) -> bool:
        return True


storage = Windows()
_limiter = FixedWindowRateLimiter(storage)
_parse = cache(parse)


class TooManyRequestsError(RefusedError):
    status = 429


def count(limit: str, *identifiers: str) -> None:
    if not _limiter.hit(_parse(limit), *identifiers):
        raise TooManyRequestsError(f"Too many requests: the limit is {limit}. Try again shortly.")
