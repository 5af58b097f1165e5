"""Which places a text names, and which of two places lies within the other.

`places.tsv.gz` is drawn from GeoNames (CC BY 4.0), ISO 3166-2 and Unicode's CLDR by
`tools/build_gazetteer.py`.
"""

import gzip
import io
import zlib
from array import array
from enum import Enum, auto
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from memories.language.gazetteer.spelling import ALSO_A_WORD, key_of
from memories.language.terms import UNSPACED

PLACES = Path(__file__).with_name("places.tsv.gz")
# A word, or one character of a script whose words are not set apart.
PIECE = regex.compile(rf"[{UNSPACED}]|[[\p{{L}}\p{{M}}]--[{UNSPACED}]]+", regex.V1)
DECLINED = regex.compile(r"\p{Cyrillic}{5,}[еуи]")  # as a town is after "in" or "to"
FEMININE = "\N{CYRILLIC SMALL LETTER A}"
MOST_PIECES = 6
LESSER_NAMESAKE = 0.1  # nobody who says "Paris" means the one in Texas


class Place(NamedTuple):
    path: str  # continent/country/state/county/town/, as far as it goes
    population: int
    level: str  # "town", "region", or "informal" for one whose extent is not on record


class Relation(Enum):
    NESTED = auto()  # one is, or lies within, the other
    APART = auto()
    UNSURE = auto()


def relation(one: str, other: str) -> Relation:
    ones, others = _called(one), _called(other)
    if not (ones and others):
        # A village that is not listed may lie in any region.
        levels = {place.level for place in ones + others}
        return Relation.UNSURE if levels and "town" not in levels else Relation.APART
    around = {
        outer.level
        for first in ones
        for second in others
        for inner, outer in [(first, second), (second, first)]
        if inner.path.startswith(outer.path)
    }
    if around - {"informal"} or key_of(one) == key_of(other):
        return Relation.NESTED
    return Relation.UNSURE if around else Relation.APART


def narrowest(names: list[str]) -> list[str]:
    """Of "Austin, Texas", Austin."""
    kept: list[str] = []
    for name in sorted(names, key=lambda one: max(place.population for place in _called(one))):
        if all(relation(name, other) == Relation.APART for other in kept):
            kept.append(name)
    return kept


def named_in(text: str) -> list[str]:
    """Place names as typed. One that is also a word, such as Nice, needs a capital and no rival."""
    pieces, at = list(PIECE.finditer(text)), 0
    plain, doubtful = list[str](), list[str]()
    while at < len(pieces):
        for last in reversed(range(at, min(at + MOST_PIECES, len(pieces)))):
            typed = text[pieces[at].start() : pieces[last].end()]
            if key := _listed(typed):
                (doubtful if key.startswith(ALSO_A_WORD) else plain).append(typed)
                at = last
                break
        at += 1
    return plain or doubtful


def _listed(typed: str) -> str:
    key = key_of(typed)
    keys = [key, ALSO_A_WORD + key] if typed[0].isupper() else [key]
    return next((one for one in [*keys, *_undeclined(key)] if _places(one)), "")


def _undeclined(key: str) -> list[str]:
    return [key[:-1], key[:-1] + FEMININE] if DECLINED.fullmatch(key) else []


def _called(name: str) -> list[Place]:
    """Largest first."""
    key = key_of(name.partition(",")[0]).removeprefix("the ")
    spellings = [key, ALSO_A_WORD + key, *_undeclined(key)]
    places = [place for spelling in spellings for place in _places(spelling)]
    places.sort(key=lambda place: -place.population)
    return [one for one in places if one.population >= LESSER_NAMESAKE * places[0].population]


def _places(name: str) -> list[Place]:
    table, checksums, starts = _index()
    checksum = np.uint32(zlib.crc32(name.encode(errors="replace")))
    first, last = checksums.searchsorted(checksum), checksums.searchsorted(checksum, "right")
    lines = (table[start : table.index(b"\n", start)] for start in starts[first:last].tolist())
    rows = (line.decode().split("\t") for line in lines)
    return [Place(path, int(size), level) for path, size, level, *names in rows if name in names]


@cache
def _index() -> tuple[bytes, NDArray[np.uint32], NDArray[np.uint32]]:
    """The file, its names' checksums in order, and where the line of each starts.

    A dictionary would take five times the memory, in every process.
    """
    table, checksums, starts, at = gzip.decompress(PLACES.read_bytes()), array("I"), array("I"), 0
    for line in io.BytesIO(table):
        for name in line.rstrip(b"\n").split(b"\t")[3:]:
            checksums.append(zlib.crc32(name))
            starts.append(at)
        at += len(line)
    order = np.argsort(checksums, kind="stable")
    return table, np.asarray(checksums)[order], np.asarray(starts)[order]
