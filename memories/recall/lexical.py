"""BM25 and graph activation, with every statistic taken from the exposed rows alone."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from memories.recall.sessions import Scores, Sessions

K1, B = 1.2, 0.3
HOP_WEIGHTS = (1.0, 0.5)
SEEDS_PER_HOP = 3
SIEVE = 0xFFFF


class Postings:
    """Where some terms occur, found in one pass over the member's."""

    def __init__(self, sessions: Sessions, terms: Iterable[int]) -> None:
        index, self.size = sessions.index, len(sessions)
        wanted = np.array(sorted(set(terms)), np.uint32)
        sieve = np.zeros(SIEVE + 1, np.bool_)
        sieve[wanted & SIEVE] = True
        hits = np.flatnonzero(sieve.take(index.terms & SIEVE))
        found, places = index.terms[hits], sessions.place[index.term_rows[hits]]
        which = np.searchsorted(wanted, found)
        is_real = (wanted.take(which, mode="clip") == found) & (places >= 0)
        pairs, frequency = np.unique(
            which[is_real] * self.size + places[is_real], return_counts=True
        )
        which, self._places = np.divmod(pairs, self.size)

        length = sessions["length"]
        norm = K1 * (1 - B + B * length[self._places] / max(1.0, length.sum() / self.size))
        self._saturation = frequency * (K1 + 1) / (frequency + norm)
        bounds = np.searchsorted(which, np.arange(len(wanted) + 1))
        holders = np.diff(bounds)
        rarities = np.log(1 + (self.size - holders + 0.5) / (holders + 0.5)).tolist()
        self.rarity = dict(zip(wanted.tolist(), rarities, strict=True))
        spans = zip(wanted.tolist(), bounds[:-1].tolist(), bounds[1:].tolist(), strict=True)
        self._spans = {term: slice(start, end) for term, start, end in spans if end > start}

    def places(self, term: int) -> NDArray[np.intp]:
        return self._places[self._spans.get(term, slice(0))]

    def best(self, worth: Mapping[int, float]) -> Scores:
        """For each row, the most that any one of these terms is worth to it."""
        scores = np.zeros(self.size)
        for term, full_worth in worth.items():
            if span := self._spans.get(term):
                places = self._places[span]
                scores[places] = np.maximum(scores[places], full_worth * self._saturation[span])
        return scores


def activate(sessions: Sessions, scores: Scores, asked: Iterable[int]) -> Scores:
    """Follow the entities of the best facts: from "sister" to Ada, and from Ada to Leeds."""
    seen, activation = set(asked), np.zeros(len(sessions))
    linked = np.flatnonzero(sessions["linked"])
    seqs, strongest = sessions.index["seq"][sessions.rows[linked]], scores.max()
    for weight in HOP_WEIGHTS:
        best = np.lexsort((seqs, -scores[linked]))[:SEEDS_PER_HOP]
        reached: dict[int, float] = {}
        for seq, score in zip(seqs[best].tolist(), scores[linked[best]].tolist(), strict=True):
            for term in sessions.index.links_of(seq) if score else ():
                if term not in seen:
                    reached.setdefault(term, weight * score / strongest)
        if not reached:
            break
        seen |= set(reached)
        postings = Postings(sessions, reached)
        scores = postings.best(
            {term: share * postings.rarity[term] for term, share in reached.items()}
        )
        activation += scores
    return activation
