"""One member's memories as arrays, cached in this process and caught up from the database.

It holds digests of terms and vectors, never text, and only proposes: what is given to a bot is read
from the database and judged again, so a stale index cannot leak.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from cachetools import TTLCache
from numpy.typing import NDArray

from memories import embeddings, rows
from memories.exposure import Traits
from memories.models import Member
from memories.vocabulary import Kind, Role

CACHE_BYTES = 96 * 1024 * 1024
CACHE_SECONDS = 600
KIND_CODE = {kind: code for code, kind in enumerate(Kind.values)}

COLUMNS = np.dtype(
    [
        ("seq", np.int64),
        ("time", np.float64),
        ("due", np.float64),  # infinite where there is no such time
        ("closed", np.float64),
        ("expires", np.float64),
        ("importance", np.float64),
        ("confidence", np.float64),
        ("usefulness", np.int16),
        ("is_correction", np.bool_),
        ("by_user", np.bool_),
        ("marks", np.int16),
        ("first_day", np.int32),
        ("last_day", np.int32),
        ("kind", np.int8),
        ("room", np.int64),
        ("traits", np.int32),
        ("length", np.int32),
        ("linked", np.bool_),
    ]
)
SELECT = f"""
    SELECT m.first_seq, m.stated_at, m.due_at, m.closed_at, m.expires_at, m.importance,
           m.confidence, m.usefulness, m.is_correction, m.speaker, s.marks, s.first_day, s.last_day,
           m.id, s.terms, s.links, s.telling, s.vector, s.embedder,
           {", ".join(f"m.{name}" for name in Traits._fields)}
    FROM memories_memory m LEFT JOIN memories_searchentry s ON s.memory_id = m.id
    WHERE m.member_id = %s AND m.revision > %s AND (m.kind = 'fragment') = %s
"""
ID, TERMS, LINKS, TELLING, VECTOR, EMBEDDER, TRAITS = range(13, 20)

Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]


class MemberIndex:
    def __init__(self, epoch: int, *, fragments: bool) -> None:
        self.lock = threading.Lock()
        self.epoch, self.revision, self.fragments = epoch, -1, fragments
        self.embedder = embeddings.embedder_id()
        self.ids: list[Any] = []  # as the database spells them
        self.columns = {name: np.empty(0, COLUMNS[name]) for name in COLUMNS.names or ()}
        self.trait_codes: dict[Traits, int] = {}
        self.terms = np.empty(0, np.uint32)  # of every row, end to end
        self.term_rows = np.empty(0, np.int32)
        self.links: dict[int, list[int]] = {}  # by `seq`
        self.telling: dict[int, str] = {}
        self._vectors = np.empty((0, 0), np.float32)  # with room to grow
        self._norms = np.empty(0, np.float32)
        self._order: Rows | None = None

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.columns[column]

    @property
    def size(self) -> int:
        return 4096 + self._vectors.nbytes + 8 * len(self.terms) + 220 * len(self)

    @property
    def order(self) -> Rows:
        """Rows as conversations: room by room, in the order said."""
        if self._order is None:
            self._order = np.lexsort((self["seq"], self["time"], self["room"]))
        return self._order

    def of_kind(self, *kinds: str) -> Mask:
        wanted = np.zeros(len(KIND_CODE), np.bool_)
        wanted[[KIND_CODE[kind] for kind in kinds]] = True
        return wanted[self["kind"]]

    def holding(self, term: int) -> NDArray[np.int32]:
        """The row of each occurrence of the term, in order."""
        return self.term_rows[np.flatnonzero(self.terms == term)]

    def terms_of(self, row: int) -> list[int]:
        start, end = np.searchsorted(self.term_rows, np.array([row, row + 1], np.int32))
        return self.terms[start:end].tolist()

    def telling_of(self, row: int) -> list[int]:
        """The terms that give a derived memory away."""
        return [int(term) for term in self.telling.get(self["seq"][row], "").split()]

    def cosines(self, query: embeddings.Vector | None) -> NDArray[np.floating]:
        if query is None or self._vectors.shape[1] != len(query) or not query.any():
            return np.zeros(len(self), np.float32)
        # Sums of small integers are exact, so no row's score depends on which rows are beside it.
        asked = query.astype(np.float32)
        return (self._vectors[: len(self)] @ asked) / (self._norms * np.linalg.norm(asked))

    def catch_up(self, member_id: int, revision: int) -> None:
        changed = rows.fetch(SELECT, [member_id, self.revision, self.fragments])
        if changed:
            if len(self):
                self._remove(np.isin(self["seq"], [row[0] for row in changed]))
            if surviving := [row for row in changed if row[TERMS] is not None]:
                self._append(surviving)
            self._order = None
        self.revision = revision

    def _remove(self, stale: Mask) -> None:
        if not stale.any():
            return
        keep = ~stale
        for seq in self["seq"][stale].tolist():
            self.links.pop(seq, None)
            self.telling.pop(seq, None)
        self._vectors, self._norms = self._vectors[: len(self)][keep], self._norms[keep]
        self.ids = [
            memory_id for memory_id, kept in zip(self.ids, keep.tolist(), strict=True) if kept
        ]
        self.columns = {name: column[keep] for name, column in self.columns.items()}
        self.terms = self.terms[keep[self.term_rows]]
        self.term_rows = np.repeat(np.arange(len(self), dtype=np.int32), self["length"])

    def _append(self, fresh: list[tuple[Any, ...]]) -> None:
        start = len(self)
        table = np.array([self._columns_of(row) for row in fresh], COLUMNS)
        self.columns = {
            name: np.concatenate([column, table[name]]) for name, column in self.columns.items()
        }
        terms = np.fromstring(
            " ".join(filter(None, (row[TERMS] for row in fresh))), np.uint32, sep=" "
        )
        self.terms = np.concatenate([self.terms, terms])
        new_rows = np.arange(start, start + len(fresh), dtype=np.int32)
        self.term_rows = np.concatenate([self.term_rows, np.repeat(new_rows, table["length"])])
        self.links |= {row[0]: [*map(int, row[LINKS].split())] for row in fresh if row[LINKS]}
        self.telling |= {row[0]: row[TELLING] for row in fresh if row[TELLING]}
        self._append_vectors(fresh)
        self.ids += [row[ID] for row in fresh]

    def _append_vectors(self, fresh: list[tuple[Any, ...]]) -> None:
        start, end = len(self), len(self) + len(fresh)
        usable = [row[VECTOR] if row[EMBEDDER] == self.embedder else b"" for row in fresh]
        width = 0 if self.fragments else self._vectors.shape[1] or max(map(len, usable))
        if end > len(self._vectors) or width != self._vectors.shape[1]:
            grown = np.zeros((end + end // 8 + 16, width), np.float32)
            grown[:start, : self._vectors.shape[1]] = self._vectors[:start]
            self._vectors = grown
        packed = b"".join(vector if len(vector) == width else bytes(width) for vector in usable)
        added = self._vectors[start:end]
        added[:] = np.frombuffer(packed, np.int8).reshape(len(fresh), width)
        norms = np.sqrt(np.einsum("ij,ij->i", added, added))
        self._norms = np.concatenate([self._norms, np.maximum(norms, 1)])

    def _columns_of(self, row: tuple[Any, ...]) -> tuple[Any, ...]:
        traits = Traits(*row[TRAITS:])
        return (
            row[0],
            *(rows.in_utc(moment).timestamp() if moment else np.inf for moment in row[1:5]),
            *row[5:9],
            row[9] == Role.USER,
            *row[10:13],
            KIND_CODE[traits.kind],
            traits.room_id or 0,
            self.trait_codes.setdefault(traits, len(self.trait_codes)),
            row[TERMS].count(" ") + 1 if row[TERMS] else 0,
            bool(row[LINKS]),
        )


_cache: TTLCache[tuple[int, bool], MemberIndex] = TTLCache(
    CACHE_BYTES, CACHE_SECONDS, getsizeof=lambda index: min(index.size, CACHE_BYTES // 2)
)
_cache_lock = threading.Lock()


@contextmanager
def index_of(member: Member, *, fragments: bool = False) -> Iterator[MemberIndex]:
    """At least as new as `member`. Never use it inside a transaction that may be rolled back."""
    key = (member.pk, fragments)
    revision = member.fragment_revision if fragments else member.revision
    with _cache_lock:
        index = _cache.get(key)
        if index is None or (index.epoch, index.embedder) != (
            member.epoch,
            embeddings.embedder_id(),
        ):
            index = _cache[key] = MemberIndex(member.epoch, fragments=fragments)
    with index.lock:
        if index.revision < revision:
            try:
                index.catch_up(member.pk, revision)
            except BaseException:
                index.epoch = -1  # half caught up: start afresh next time
                raise
            with _cache_lock:
                _cache[key] = index  # so that its new size counts
        yield index


def clear_cache() -> None:
    with _cache_lock:
        _cache.clear()
