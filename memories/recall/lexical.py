"""BM25 and graph activation, with every statistic taken from the exposed rows alone."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from memories.index import Mask, Rows, ranges
from memories.recall.query import Word
from memories.recall.sessions import Scores, Sessions

K1, B = 1.2, 0.2
EVERYDAY = 0.8  # in a short history even "happened" is rare, and it still says little
NEARLY_THE_SAME = 0.55  # the likeness at which a synonym is as good as the word
HOP_WEIGHTS = (1.0, 0.5)
SEEDS_PER_HOP = 3
LEAST_SEED = 0.6  # of the best fact's score: "Bo lives in York" says little of a sister
SIEVE = 0xFFFF


class Postings:
    """Where some words or their synonyms occur, found in one pass over the index's terms."""

    def __init__(self, sessions: Sessions, words: Sequence[Word]) -> None:
        index, self._size, self._words = sessions.index, len(sessions), words
        # An entry for each term that stands for each word.
        terms = np.fromiter(chain.from_iterable(word.likeness for word in words), np.uint32)
        likeness = np.fromiter(chain.from_iterable(w.likeness.values() for w in words), np.float32)
        owners = np.arange(len(words)).repeat([len(word.likeness) for word in words])

        found = _occurrences(sessions, terms)
        first_of_its_kind = np.flatnonzero(np.diff(found, prepend=-1, append=-1))
        frequency, found = np.diff(first_of_its_kind), found[first_of_its_kind[:-1]]
        keys = terms.astype(np.int64) << 31
        starts = found.searchsorted(keys)
        counts = found.searchsorted(keys + self._size) - starts
        holders = counts
        if index.unlisted:
            holders = counts + [index.unlisted_holders[term] for term in terms.tolist()]
        rarity = np.log((self._size + index.unlisted + 1) / (holders + 0.5))
        # A synonym is worth no more than the word that it stands for.
        most = rarity[likeness == 1] * [w.weight * (1 if w.is_rare else EVERYDAY) for w in words]
        worth = likeness * np.minimum(rarity, most[owners])

        hits, entries = ranges(starts, counts), np.arange(len(terms)).repeat(counts)
        self._places: Rows = found[hits] & 0x7FFF_FFFF
        self._owners, self._likeness = owners[entries], likeness[entries]
        length = sessions["length"]
        norm = K1 * (1 - B) + K1 * B * self._size / max(1, length.sum()) * length[self._places]
        self._worth = worth[entries] * (K1 + 1) / (1 + norm / frequency[hits])

    def scores(self) -> Scores:
        """What each word is worth to each row, as a row for each word."""
        scores = np.zeros(len(self._words) * self._size, np.float32)
        cells = self._owners * self._size + self._places
        np.maximum.at(scores, cells, self._worth.astype(np.float32))
        return scores.reshape(len(self._words), self._size)

    def beyond_chance(self) -> Mask:
        """The rows with a rare word, or with enough of the everyday ones."""
        is_rare = np.array([word.is_rare for word in self._words], np.bool_)[self._owners]
        everyday = self._places[~is_rare & (self._likeness == 1)]
        needed = max(1, min(2, sum(word.weight == 1 for word in self._words) / 2))
        matched = np.bincount(everyday, minlength=self._size) >= needed
        matched[self._places[is_rare & (self._likeness >= NEARLY_THE_SAME)]] = True
        return matched


def _occurrences(sessions: Sessions, terms: np.ndarray) -> np.ndarray:
    """Each as its term and its place in one number, sorted. A few are of other terms."""
    index = sessions.index
    sieve = np.zeros(SIEVE + 1, np.bool_)
    sieve[terms & SIEVE] = True
    hits = sieve.take(index.terms & SIEVE).nonzero()[0]
    places = sessions.place[index.term_rows[hits]]
    found = (index.terms[hits].astype(np.int64) << 31 | places)[places >= 0]
    found.sort()
    return found


def activate(sessions: Sessions, scores: Scores, asked: Iterable[int]) -> Scores | None:
    """Follow the entities of the best facts: from "sister" to Ada, and from Ada to Leeds."""
    seen, activation = set(asked), None
    linked, strongest = sessions["linked"].nonzero()[0], scores.max()
    for weight in HOP_WEIGHTS:
        seeds = linked[scores[linked] > LEAST_SEED * scores[linked].max(initial=0)]
        seeds = seeds[np.lexsort((sessions["seq"][seeds], -scores[seeds]))[:SEEDS_PER_HOP]]
        reached: dict[int, float] = {}
        for row, score in zip(sessions.rows[seeds].tolist(), scores[seeds].tolist(), strict=True):
            for term in sessions.index.links_of(row):
                if term not in seen:
                    reached.setdefault(term, weight * score / strongest)
        if not reached:
            break
        seen.update(reached)
        words = [Word(term, True, {term: 1.0}, share) for term, share in reached.items()]
        scores = Postings(sessions, words).scores().max(axis=0)
        activation = scores if activation is None else activation + scores
    return activation
