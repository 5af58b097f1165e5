"""The one cache of indexes. A feed says which rows an index holds, and what has changed."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar, cast

from cachetools import TTLCache
from django.conf import settings
from django.db import connection, transaction

from memories import sql
from memories.backends import embedder
from memories.index.arrays import Index
from memories.models import Member
from memories.sql import statements

CACHE_BYTES = settings.INDEX_CACHE_MB * 1024 * 1024
CACHE_SECONDS = 600


class Feed:
    """Hold `lock` to read `index`."""

    def __init__(self, index: Index) -> None:
        self.index, self.lock = index, threading.Lock()
        self.version: Hashable = None

    @property
    def size(self) -> int:
        return self.index.size


class MemberFeed(Feed):
    def __init__(self) -> None:
        super().__init__(Index())
        self.revision = -1

    def catch_up(self, member_id: int, revision: int, *, fragments: bool) -> bool:
        """Returns whether anything had changed."""
        if self.revision >= revision:
            return False
        if changed := sql.fetch(statements.MEMBERS_CHANGES, [member_id, self.revision, fragments]):
            self.index.update(changed)
        self.revision = revision
        return True


F = TypeVar("F", bound=Feed)

_cache: TTLCache[Hashable, Feed] = TTLCache(
    CACHE_BYTES, CACHE_SECONDS, getsizeof=lambda feed: min(feed.size, CACHE_BYTES // 2)
)
_cache_lock = threading.Lock()


def caught_up(
    key: Hashable, version: Hashable, start: Callable[[], F], catch_up: Callable[[F], bool]
) -> F:
    """The cached feed, or a new one if that is of another version."""
    version = (version, embedder.embedder_id())
    while True:
        with _cache_lock:
            feed = cast("F | None", _cache.get(key))
            if feed is None or feed.version != version:
                feed = _cache[key] = start()
                feed.version = version
        with feed.lock:
            if feed.version is None:  # another thread failed while this one waited
                continue
            try:
                has_changed = catch_up(feed)
            except BaseException:
                feed.version = None  # half caught up: start afresh next time
                raise
        if has_changed:
            # What a transaction has read may be rolled back, so it is shared only once that is
            # committed. Storing it again also makes its new size count.
            if connection.in_atomic_block:
                with _cache_lock:
                    _cache.pop(key, None)
            transaction.on_commit(partial(_keep, key, feed))
        return feed


def _keep(key: Hashable, feed: Feed) -> None:
    with _cache_lock:
        _cache[key] = feed


@contextmanager
def index_of(member: Member, *, fragments: bool = False) -> Iterator[Index]:
    """The member's own, at least as new as `member`, under its lock."""
    revision = member.fragment_revision if fragments else member.revision
    feed = caught_up(
        ("member", member.pk, fragments),
        member.epoch,
        MemberFeed,
        lambda feed: feed.catch_up(member.pk, revision, fragments=fragments),
    )
    with feed.lock:
        yield feed.index


def clear_cache() -> None:
    with _cache_lock:
        _cache.clear()
