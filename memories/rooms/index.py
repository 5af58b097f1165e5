"""What all the speakers have said in one room, or in a guild's public rooms, as a cached index.

Catching up costs by what has changed, and finding a term by how many rows hold it. Rows are only
appended: one that changes is blanked where it lies, until enough are blank to compact the index.
"""

import threading
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from cachetools import TTLCache
from django.db import connection
from numpy.typing import NDArray

from memories import sql
from memories.backends import embedder
from memories.batching import batched
from memories.index import (
    CACHE_SECONDS,
    KIND_CODE,
    TERMS,
    Disclosure,
    GrowingArray,
    Index,
    Rows,
    ranges,
)
from memories.models import Guild
from memories.models.memory import Traits
from memories.rooms.changes import Feed
from memories.rooms.lookup import Lookup
from memories.rooms.names import NameIndex
from memories.sql import statements
from memories.vocabulary import Kind, Privacy, Status

CACHE_BYTES = 384 * 1024 * 1024
ROWS_AT_ONCE = 5000
MOST_IN_A_TRANSACTION = 100
SLACK = 1.2  # how far past its rows an index grows before it is compacted
SKETCHED, SKETCH_WORDS = ("vector", "meaning"), 4  # the columns; words of 64 bits for each
BLANK = Traits(Kind.EPISODE, Status.ERASED, Privacy.SECRET, None, None, 0, 0.0, False)


class RoomIndex(Index):
    VECTOR_TYPE = np.int8
    SHARED = True

    def __init__(self, guild: Guild, room_id: int | None, most: int) -> None:
        super().__init__()
        self.lock = threading.Lock()
        self.version: tuple[int, ...] = _version(guild)
        self.names = NameIndex(room_id)
        self._most = most
        self._feed, self._is_loaded = Feed(guild.pk), False
        self._revisions: dict[int, int] = {}  # by member
        self._withdrawn: set[int] = set()
        self.room_id = room_id
        messages, derived = statements.OF_A_ROOM if room_id else statements.OF_A_GUILD
        self._where = {
            "messages": messages.format(room=room_id),
            "derived": derived.format(room=room_id),
        }
        self._reindex()

    @property
    def size(self) -> int:
        lookups = (self.by_term, self.by_seq, self.by_reply, self.by_member)
        arrays = (self.talk, self.moments, *(sketch.buffer for sketch in self._every_sketch))
        by_member = 100 * len(self._revisions) + self.names.size
        return (
            super().size
            + sum(one.nbytes for one in lookups)
            + sum(one.nbytes for one in arrays)
            + by_member
        )

    @property
    def _every_sketch(self) -> list[GrowingArray]:
        return [word for words in self._sketches.values() for word in words]

    def holding(self, term: int) -> NDArray[np.int32]:
        return np.sort(self.by_term.find([term])).astype(np.int32)

    def likeness(self, column: str, query: NDArray[Any]) -> NDArray[np.uint16]:
        """In how many signs each row's vector agrees with this one: a quick, rough cosine."""
        agreeing = np.zeros(len(self), np.uint16)
        for sketch, asked in zip(self._sketches[column], _sketch(query[np.newaxis]), strict=True):
            agreeing += np.bitwise_count(sketch.values ^ ~asked)
        return agreeing

    def catch_up(self) -> None:
        changes = self._feed.read()
        flipped = {c.member_id for c in changes if c.withdrawn != (c.member_id in self._withdrawn)}
        self._withdrawn ^= flipped
        if self._is_loaded:
            seen = [(c.member_id, self._seen(c.member_id), c.revision) for c in changes]
            for some in batched([(one, last) for one, last, now in seen if now > last], 400):
                self._update(some)
            if flipped:
                self._mark_withdrawn(self.by_member.find(list(flipped)))
        else:
            self._load()
        changed = np.array([change.member_id for change in changes], np.int64)
        speakers = set(changed[self.by_member.has(changed)].tolist())
        self.names.reload(speakers)
        # Most of a large guild never speaks here, so the first read of all is not kept.
        kept = [c for c in changes if self._is_loaded or c.member_id in speakers]
        self._revisions.update((change.member_id, change.revision) for change in kept)
        self._is_loaded = True

    def _seen(self, member_id: int) -> int:
        """The member's revision that the index holds, or -1 if it holds nothing of theirs."""
        if member_id in self._revisions:
            return self._revisions[member_id]
        return 0 if len(self.by_member.find([member_id])) else -1

    def _load(self) -> None:
        messages = statements.ROOMS_MESSAGES if self.room_id else statements.GUILDS_MESSAGES
        for select in (messages, statements.SHARED_DERIVED):
            for rows in _in_chunks(select.format(**self._where), [self._feed.guild_id, self._most]):
                self.append(rows)
        self._reindex()

    def _update(self, seen: list[tuple[int, int]]) -> None:
        select = statements.SPEAKERS_CHANGES.format(
            seen=", ".join(["(%s, %s)"] * len(seen)), **self._where
        )
        changed = sql.fetch(select, [number for pair in seen for number in pair])
        self._blank(self.by_seq.find([row[0] for row in changed]))
        if surviving := [row for row in changed if row[TERMS] is not None]:
            start = len(self)
            self.append(surviving)
            self._index_from(start)
        too_many_blank = len(self) > SLACK * (len(self) - self._blanked) + 64
        if too_many_blank or len(self.talk) > SLACK * self._most:
            self._compact()

    def _blank(self, rows: Rows) -> None:
        if not len(rows):
            return
        blank = self.code_of(BLANK, Disclosure(shared=True))
        self._blanked += int(np.count_nonzero(self["traits"][rows] != blank))
        spans = ranges(self["start"][rows], self["length"][rows])
        self.by_term.drop(self.terms[spans], self.term_rows[spans])
        self.terms[spans] = 0
        self["traits"][rows] = blank
        self["links"][rows] = self["telling"][rows] = ""
        for column in (
            self["vector"],
            self["meaning"],
            *(one.values for one in self._every_sketch),
        ):
            column[rows] = 0

    def _compact(self) -> None:
        kept = self["traits"] != self.code_of(BLANK, Disclosure(shared=True))
        talk = self.talk[kept[self.talk]]
        kept[talk[np.argsort(self["time"][talk], kind="stable")[: -self._most]]] = False
        self.keep(np.flatnonzero(kept))
        self._reindex()

    def _reindex(self) -> None:
        self.by_term, self.by_seq, self.by_reply, self.by_member = (Lookup() for _ in range(4))
        self.talk: Rows = np.empty(0, np.intp)  # the messages, room by room, in the order said
        self.moments = np.empty(0, np.complex128)  # of each of them
        self._sketches = {
            column: [GrowingArray(np.empty(0, np.uint64)) for _ in range(SKETCH_WORDS)]
            for column in SKETCHED
        }
        self._blanked = 0
        if len(self):
            self._index_from(0)

    def _index_from(self, start: int) -> None:
        rows = np.arange(start, len(self))
        spans = slice(self["start"][start], None)
        pairs = np.unique(self.term_rows[spans].astype(np.int64) << 32 | self.terms[spans])
        self.by_term.add(pairs & 0xFFFF_FFFF, pairs >> 32)
        self.by_seq.add(self["seq"][start:], rows)
        self.by_member.add(self["member"][start:], rows)
        replies = rows[self["reply_to"][start:] >= 0]
        self.by_reply.add(self["reply_to"][replies], replies)
        for column, sketches in self._sketches.items():
            for sketch, added in zip(sketches, _sketch(self[column][start:]), strict=True):
                sketch.extend(added)

        said = rows[self["kind"][start:] == KIND_CODE[Kind.EPISODE]]
        said = said[np.lexsort((self["seq"][said], moments_of(self, said)))]
        moments = moments_of(self, said)
        places = np.searchsorted(self.moments, moments, side="right")
        self.talk = np.insert(self.talk, places, said)
        self.moments = np.insert(self.moments, places, moments)
        if self._withdrawn:
            self._mark_withdrawn(rows)

    def _mark_withdrawn(self, rows: Rows) -> None:
        members, which = np.unique(self["member"][rows], return_inverse=True)
        withdrawn = np.array([one in self._withdrawn for one in members.tolist()], np.intp)[which]
        pairs, which = np.unique(2 * self["traits"][rows] + withdrawn, return_inverse=True)
        codes = [self._recoded(*divmod(pair, 2)) for pair in pairs.tolist()]
        self["traits"][rows] = np.array(codes, np.intp)[which]

    def _recoded(self, code: int, withdrawn: int) -> int:
        traits, disclosure = self.trait_codes[code], self.disclosures[code]
        if traits == BLANK:
            return code
        return self.code_of(traits, disclosure._replace(withdrawn=bool(withdrawn)))


def moments_of(index: Index, rows: Rows) -> NDArray[np.complex128]:
    """Room and time as one number, since complex numbers sort by one part and then the other."""
    return index["room"][rows] + 1j * index["time"][rows]


def _sketch(vectors: NDArray[Any]) -> NDArray[np.uint64]:
    """The signs of the first dimensions, as one row for each word of bits."""
    signs = np.zeros((len(vectors), 64 * SKETCH_WORDS), np.bool_)
    signs[:, : vectors.shape[1]] = vectors[:, : signs.shape[1]] > 0
    return np.packbits(signs, axis=1).view(np.uint64).T


def _in_chunks(select: str, parameters: Sequence[Any]) -> Iterator[list[tuple[Any, ...]]]:
    with connection.chunked_cursor() as cursor:
        cursor.execute(select, parameters)
        while rows := cursor.fetchmany(ROWS_AT_ONCE):
            yield rows


def _version(guild: Guild) -> tuple[int, ...]:
    return guild.owner.epoch, embedder.embedder_id(), guild.policy.community_messages


_cache: TTLCache[tuple[int, int | None], RoomIndex] = TTLCache(
    CACHE_BYTES, CACHE_SECONDS, getsizeof=lambda index: min(index.size, CACHE_BYTES // 2)
)
_cache_lock = threading.Lock()


def caught_up(guild: Guild, room_id: int | None) -> RoomIndex:
    """Without a room, the guild's. Hold its lock to read it."""
    if connection.in_atomic_block:  # what is read here may be rolled back, so it is not cached
        latest = RoomIndex(guild, room_id, MOST_IN_A_TRANSACTION)
        latest.catch_up()
        return latest
    key = (guild.pk, room_id)
    with _cache_lock:
        index = _cache.get(key)
        if index is None or index.version != _version(guild):
            index = _cache[key] = RoomIndex(guild, room_id, guild.policy.community_messages)
    with index.lock:
        if index.version:
            try:
                index.catch_up()
            except BaseException:
                index.version = ()  # half caught up: start afresh next time
                raise
            with _cache_lock:
                _cache[key] = index  # so that its new size counts
            return index
    return caught_up(guild, room_id)


def clear_cache() -> None:
    with _cache_lock:
        _cache.clear()
