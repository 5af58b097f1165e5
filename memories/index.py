"""One member's memories as arrays, cached in this process and caught up from the database.

It holds digests of terms and vectors, never text, and only proposes: what is given to a bot is read
from the database and judged again, so a stale index cannot leak.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import compress
from typing import Any

import numpy as np
from cachetools import TTLCache
from numpy.typing import NDArray

from memories import sql
from memories.backends import embedder
from memories.models import Member
from memories.models.memory import Traits
from memories.vocabulary import Kind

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
TIMES = {"time": "stated_at", "due": "due_at", "closed": "closed_at", "expires": "expires_at"}
# The first columns are those above, in order.
SELECT = f"""
    SELECT m.first_seq, {", ".join(sql.in_seconds(f"m.{name}") for name in TIMES.values())},
           m.importance, m.confidence, m.usefulness, m.is_correction, m.speaker = 'user',
           s.marks, s.first_day, s.last_day,
           CAST(m.id AS text), s.terms, s.links, s.telling, s.vector, s.embedder,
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
        self.embedder = embedder.embedder_id()
        self.ids: list[str] = []  # as the database spells them
        self.columns = {name: np.empty(0, COLUMNS[name]) for name in COLUMNS.names or ()}
        self.trait_codes: dict[Traits, int] = {}
        self.terms = np.empty(0, np.uint32)  # of every row, end to end
        self.term_rows = np.empty(0, np.int32)
        self.links: dict[int, str] = {}  # by `seq`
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

    def links_of(self, seq: int) -> list[int]:
        """The terms of the entities that a memory names."""
        return [int(term) for term in self.links[seq].split()]

    def telling_of(self, row: int) -> list[int]:
        """The terms that give a derived memory away."""
        return [int(term) for term in self.telling.get(self["seq"][row], "").split()]

    def cosines(self, query: embedder.Vector | None) -> NDArray[np.floating]:
        if query is None or self._vectors.shape[1] != len(query) or not query.any():
            return np.zeros(len(self), np.float32)
        # Sums of small integers are exact, so no row's score depends on which rows are beside it.
        asked = query.astype(np.float32)
        return (self._vectors[: len(self)] @ asked) / (self._norms * np.linalg.norm(asked))

    def catch_up(self, member_id: int, revision: int) -> None:
        changed = sql.fetch(SELECT, [member_id, self.revision, self.fragments])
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
        """Column by column: most of a member's first recall is spent here."""
        start, given = len(self), list(zip(*fresh, strict=True))
        seqs, added = given[0], self._columns_of(fresh, given)
        self.columns = {
            name: np.concatenate([column, np.asarray(added[name], column.dtype)])
            for name, column in self.columns.items()
        }
        terms = np.fromstring(" ".join(filter(None, given[TERMS])), np.uint32, sep=" ")
        self.terms = np.concatenate([self.terms, terms])
        new_rows = np.arange(start, start + len(fresh), dtype=np.int32)
        self.term_rows = np.concatenate([self.term_rows, np.repeat(new_rows, added["length"])])
        for kept, column in ((self.links, given[LINKS]), (self.telling, given[TELLING])):
            kept.update(compress(zip(seqs, column, strict=True), column))
        self._append_vectors(given[VECTOR], given[EMBEDDER])
        self.ids += given[ID]

    def _append_vectors(self, vectors: Sequence[bytes], embedders: Sequence[int]) -> None:
        start, end = len(self), len(self) + len(vectors)
        usable = [
            v if by == self.embedder else b"" for v, by in zip(vectors, embedders, strict=True)
        ]
        width = 0 if self.fragments else self._vectors.shape[1] or max(map(len, usable))
        if end > len(self._vectors) or width != self._vectors.shape[1]:
            grown = np.zeros((end + end // 8 + 16, width), np.float32)
            grown[:start, : self._vectors.shape[1]] = self._vectors[:start]
            self._vectors = grown
        packed = b"".join([vector if len(vector) == width else bytes(width) for vector in usable])
        added = self._vectors[start:end]
        added[:] = np.frombuffer(packed, np.int8).reshape(len(vectors), width)
        norms = np.sqrt(np.einsum("ij,ij->i", added, added))
        self._norms = np.concatenate([self._norms, np.maximum(norms, 1)])

    def _columns_of(
        self, fresh: list[tuple[Any, ...]], given: list[tuple[Any, ...]]
    ) -> dict[str, Any]:
        added: dict[str, Any] = dict(zip(self.columns, given[:ID], strict=False))
        for name in TIMES:
            added[name] = [np.inf if seconds is None else seconds for seconds in added[name]]
        traits = [row[TRAITS:] for row in fresh]
        for distinct in dict.fromkeys(traits):
            self.trait_codes.setdefault(Traits(*distinct), len(self.trait_codes))
        codes = np.array(list(map(self.trait_codes.__getitem__, traits)))  # type: ignore[arg-type]
        return added | {
            "traits": codes,
            "kind": np.take([KIND_CODE[one.kind] for one in self.trait_codes], codes),
            "room": np.take([one.room_id or 0 for one in self.trait_codes], codes),
            "length": [terms.count(" ") + 1 if terms else 0 for terms in given[TERMS]],
            "linked": list(map(bool, given[LINKS])),
        }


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
            embedder.embedder_id(),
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
