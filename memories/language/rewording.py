"""What an edit kept of a text."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

import regex

from memories.language.masking import MASK
from memories.language.terms import terms

PIECE = regex.compile(r"\w+|.", regex.DOTALL)
RESPELT_LIKENESS, MOST_RESPELT = 0.7, 20


def kept(former: str, text: str) -> list[list[int]]:
    """For each run of `text` that `former` also has: its start there, its start now, its length.

    These offsets hold no words, so the journal may keep them.
    """
    pieces = {found.start(): found[0] for found in PIECE.finditer(former)}
    starts = {piece: start for start, piece in reversed(pieces.items())}
    runs: list[list[int]] = []
    for found in PIECE.finditer(text):
        source, start, length = runs[-1] if runs else (-1, -1, 0)
        if start + length == found.start() and pieces.get(source + length) == found[0]:
            runs[-1][2] += len(found[0])
        elif found[0] in starts:
            runs.append([starts[found[0]], found.start(), len(found[0])])
    return runs


def rebuilt(former: str, runs: Iterable[Sequence[int]], length: int) -> str:
    """The edited text, with masks for what was new in it. Offsets into it still hold."""
    characters = [MASK] * length
    for source, start, size in runs:
        characters[start : start + size] = former[source : source + size]
    return "".join(characters)


def takes_back(former: str, text: str) -> bool:
    """Whether an edit leaves out most of what was said. A word that is only respelt stays."""
    said, now = set(terms(former)), set(terms(text))
    new = sorted(now - said)[:MOST_RESPELT]
    lost = [one for one in said - now if not get_close_matches(one, new, 1, RESPELT_LIKENESS)]
    return 2 * len(lost) > len(said)
