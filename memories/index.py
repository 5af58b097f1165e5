"""Memories as arrays. One member's are cached in this process, and caught up from the database.

An index holds digests of terms and vectors, never text, and only proposes: what is given to a bot
is read from the database and judged again, so a stale index cannot leak.
"""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from cachetools import TTLCache
from numpy.typing import ArrayLike, NDArray

from memories import sql
from memories.backends import embedder
from memories.models import Member
from memories.models.memory import Traits
from memories.sql import statements
from memories.vocabulary import Kind

CACHE_BYTES = 96 * 1024 * 1024
CACHE_SECONDS = 600
BYTES_OF_AN_ID = 90
KIND_CODE = {kind: code for code, kind in enumerate(Kind.values)}

COLUMNS = {
    "seq": np.int64,  # unique among all members, and rising within one
    "member": np.int64,
    "reply_to": np.int64,  # the `seq` of the message that it answers or first quotes, or -1
    "time": np.float64,
    "due": np.float64,  # infinite where there is no such time
    "closed": np.float64,
    "expires": np.float64,
    "importance": np.float64,
    "confidence": np.float64,
    "usefulness": np.int16,
    "is_correction": np.bool_,
    "by_user": np.bool_,
    "marks": np.int16,
    "first_day": np.int32,
    "last_day": np.int32,
    "id": object,  # as the database spells it
    "links": object,
    "telling": object,
    "kind": np.int8,
    "room": np.int64,
    "traits": np.intp,
    "length": np.int32,
    "start": np.intp,  # of its terms
    "linked": np.bool_,
    "norm": np.float32,
    "encoded": np.bool_,  # the encoder has read it
    "shared": np.bool_,  # it is another member's
    "gap": np.bool_,  # the messages just before it were left out of this index
}
TIMES = ("time", "due", "closed", "expires")
TERMS, VECTOR, EMBEDDER, MEANING, SAID, SENSITIVE, TRAITS = range(18, 25)

Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]


class Disclosure(NamedTuple):
    """What exposure depends on besides a memory's own traits."""

    room_kind: str = ""  # of the room when it was said there
    sensitive: bool = False
    shared: bool = False  # it is not the asker's own
    withdrawn: bool = False  # its owner has paused, or withdrawn their words
    instructs: bool = False  # it asks the persona to behave in some way


class GrowingArray:
    """An array that is extended without copying what it holds, as a list is."""

    def __init__(self, values: NDArray[Any]) -> None:
        self.values = self.buffer = values

    def extend(self, added: ArrayLike) -> None:
        start = len(self.values)
        end = start + len(added)  # type: ignore[arg-type]
        if end > len(self.buffer):
            self.buffer = np.empty((end + end // 8 + 16, *self.buffer.shape[1:]), self.buffer.dtype)
            self.buffer[:start] = self.values
        self.buffer[start:end] = added
        self.values = self.buffer[:end]


class Index:
    VECTOR_TYPE: type = np.float32
    SHARED = False
    _order: Rows | None

    def __init__(self) -> None:
        self.embedder = embedder.embedder_id()
        empty: dict[str, NDArray[Any]] = {
            name: np.empty(0, dtype) for name, dtype in COLUMNS.items()
        }
        empty["vector"] = np.empty((0, 0), self.VECTOR_TYPE)
        empty["meaning"] = np.empty((0, 0), np.int8)
        self._fill(empty, np.empty(0, np.uint32))
        # Both by the code in the column "traits".
        self.trait_codes: list[Traits] = []
        self.disclosures: list[Disclosure] = []
        self._codes: dict[tuple[Traits, Disclosure], int] = {}
        # Of the rows that the asker may hear, those that a shortlist left out.
        self.unlisted = 0
        self.unlisted_holders: Counter[int] = Counter()  # by term

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._columns[column].values

    @property
    def ids(self) -> NDArray[Any]:
        return self["id"]

    @property
    def terms(self) -> NDArray[np.uint32]:
        """Of every row, end to end."""
        return self._terms.values

    @property
    def term_rows(self) -> NDArray[np.int32]:
        return self._term_rows.values

    @property
    def size(self) -> int:
        arrays = [*self._columns.values(), self._terms, self._term_rows]
        return 8192 + sum(array.buffer.nbytes for array in arrays) + BYTES_OF_AN_ID * len(self)

    @property
    def order(self) -> Rows:
        """Rows as conversations: room by room, in the order said."""
        if self._order is None:
            self._order = np.lexsort((self["seq"], self["time"], self["room"]))
        return self._order

    def of_kind(self, *kinds: str) -> Mask:
        return _by_kind_code(kinds).take(self["kind"])

    def holding(self, term: int) -> NDArray[np.int32]:
        """The row of each occurrence of the term, in order."""
        return self.term_rows[np.flatnonzero(self.terms == term)]

    def terms_of(self, row: int) -> list[int]:
        start = self["start"][row]
        return self.terms[start : start + self["length"][row]].tolist()

    def links_of(self, row: int) -> list[int]:
        """The terms of the entities that a memory names."""
        return [int(term) for term in self["links"][row].split()]

    def telling_of(self, row: int) -> list[int]:
        """The terms that give a derived memory away."""
        return [int(term) for term in self["telling"][row].split()]

    def cosines(self, query: embedder.Vector | None) -> NDArray[np.floating]:
        if query is None or self["vector"].shape[1] != len(query) or not query.any():
            return np.zeros(len(self), np.float32)
        # Sums of small integers are exact, so no row's score depends on which rows are beside it.
        asked = query.astype(np.float32)
        return (self["vector"] @ asked) / (self["norm"] * np.linalg.norm(asked))

    def meanings(self, query: NDArray[np.float32], rows: Rows | None = None) -> NDArray[np.float32]:
        """Cosines with one of the encoder's unit vectors; 0 for a row that it has not read."""
        vectors = (self["meaning"] if rows is None else self["meaning"][rows]).astype(np.float32)
        if vectors.shape[1] != len(query):
            return np.zeros(len(vectors), np.float32)
        return np.einsum("ij,j->i", vectors, query) / _norms(vectors)

    def code_of(self, traits: Traits, disclosure: Disclosure) -> int:
        code = self._codes.setdefault((traits, disclosure), len(self._codes))
        if code == len(self.trait_codes):
            self.trait_codes.append(traits)
            self.disclosures.append(disclosure)
        return code

    def append(self, fresh: Sequence[tuple[Any, ...]]) -> None:
        """Rows of `INDEX_COLUMNS`, column by column: most of a first recall is spent here."""
        start, given = len(self), list(zip(*fresh, strict=True))
        added: dict[str, Any] = dict(zip(COLUMNS, given[:TERMS], strict=False))
        for name in TIMES:
            added[name] = [np.inf if seconds is None else seconds for seconds in added[name]]
        lengths = np.array([terms.count(" ") + 1 if terms else 0 for terms in given[TERMS]])
        by_embedder = zip(given[VECTOR], given[EMBEDDER], strict=True)
        vectors = self._stack(
            "vector", [v if by == self.embedder else b"" for v, by in by_embedder]
        )
        added |= self._trait_columns([row[SAID:] for row in fresh]) | {
            "length": lengths,
            "start": len(self.terms) + np.cumsum(lengths) - lengths,
            "linked": list(map(bool, added["links"])),
            "vector": vectors,
            "norm": _norms(vectors.astype(np.float32)),
            "meaning": self._stack("meaning", [vector or b"" for vector in given[MEANING]]),
            "encoded": list(map(bool, given[MEANING])),
            "shared": np.full(len(fresh), self.SHARED),
            "gap": np.zeros(len(fresh), np.bool_),
        }
        for name, column in self._columns.items():
            column.extend(added[name])
        self._terms.extend(np.fromstring(" ".join(filter(None, given[TERMS])), np.uint32, sep=" "))
        self._term_rows.extend(np.repeat(np.arange(start, len(self)), lengths))
        self._order = None

    def keep(self, rows: Rows) -> None:
        """Drop all the others."""
        self._fill(*self.copy_of(rows))

    def copy_of(self, rows: Rows) -> tuple[dict[str, NDArray[Any]], NDArray[np.uint32]]:
        """The rows' columns, and their terms."""
        columns = {name: column.values.take(rows, axis=0) for name, column in self._columns.items()}
        return columns, self.terms[ranges(columns["start"], columns["length"])]

    def _fill(self, columns: dict[str, NDArray[Any]], terms: NDArray[np.uint32]) -> None:
        lengths = columns["length"]
        columns["start"] = np.cumsum(lengths, dtype=np.intp) - lengths
        self._columns = {name: GrowingArray(values) for name, values in columns.items()}
        self._terms = GrowingArray(terms)
        self._term_rows = GrowingArray(np.repeat(np.arange(len(lengths), dtype=np.int32), lengths))
        self._order = None

    def _stack(self, column: str, vectors: list[bytes]) -> NDArray[np.int8]:
        """A column of vectors takes its width from the first that it is given."""
        held = self[column]
        width = held.shape[1] or max(map(len, vectors))
        if width != held.shape[1]:
            self._columns[column] = GrowingArray(np.zeros((len(held), width), held.dtype))
        packed = b"".join([vector if len(vector) == width else bytes(width) for vector in vectors])
        return np.frombuffer(packed, np.int8).reshape(len(vectors), width)

    def _trait_columns(self, described: list[tuple[Any, ...]]) -> dict[str, NDArray[Any]]:
        codes = {
            one: self.code_of(Traits(*one[2:]), Disclosure(one[0], bool(one[1]), self.SHARED))
            for one in dict.fromkeys(described)
        }
        by_row = np.array(list(map(codes.__getitem__, described)))
        return {
            "traits": by_row,
            "kind": np.take([KIND_CODE[one.kind] for one in self.trait_codes], by_row),
            "room": np.take([one.room_id or 0 for one in self.trait_codes], by_row),
        }


class Excerpt:
    """Some rows of an index, copied so that its lock can be released."""

    def __init__(self, index: Index, rows: Rows) -> None:
        self.columns, self.terms = index.copy_of(rows)
        codes, self.columns["traits"] = np.unique(self.columns["traits"], return_inverse=True)
        self.described = [(index.trait_codes[c], index.disclosures[c]) for c in codes.tolist()]

    def __len__(self) -> int:
        return len(self.columns["id"])


class JoinedIndex(Index):
    """Rows of several indexes, for one recall to rank together."""

    def __init__(self, parts: Sequence[Excerpt]) -> None:
        super().__init__()
        joined = {name: [part.columns[name] for part in parts] for name in self._columns}
        joined["traits"] = [
            np.array([self.code_of(*one) for one in part.described], np.intp)[codes]
            for part, codes in zip(parts, joined["traits"], strict=True)
        ]
        for name in ("vector", "meaning"):
            width = max(one.shape[1] for one in joined[name])
            joined[name] = [
                one if one.shape[1] == width else np.zeros((len(one), width), np.int8)
                for one in joined[name]
            ]
        self._fill(
            {name: np.concatenate(some, dtype=self[name].dtype) for name, some in joined.items()},
            np.concatenate([part.terms for part in parts]),
        )


class MemberIndex(Index):
    def __init__(self, epoch: int, *, fragments: bool) -> None:
        super().__init__()
        self.lock = threading.Lock()
        self.epoch, self.revision, self.fragments = epoch, -1, fragments

    def catch_up(self, member_id: int, revision: int) -> None:
        if changed := sql.fetch(
            statements.MEMBERS_CHANGES, [member_id, self.revision, self.fragments]
        ):
            stale = np.isin(self["seq"], [row[0] for row in changed])
            if stale.any():
                self.keep(np.flatnonzero(~stale))
            if surviving := [row for row in changed if row[TERMS] is not None]:
                self.append(surviving)
        self.revision = revision

    def _stack(self, column: str, vectors: list[bytes]) -> NDArray[np.int8]:
        # Fragments are found by their keywords, and only the pre-send check reads this index.
        unused = self.fragments and column == "vector"
        return super()._stack(column, [b""] * len(vectors) if unused else vectors)


def ranges(starts: NDArray[Any], lengths: NDArray[Any]) -> Rows:
    """The numbers of several ranges, end to end."""
    before = np.cumsum(lengths, dtype=np.intp) - lengths
    return np.repeat(starts - before, lengths) + np.arange(lengths.sum())


@cache
def _by_kind_code(kinds: tuple[str, ...]) -> Mask:
    return np.array([kind in kinds for kind in KIND_CODE])


def _norms(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1)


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
