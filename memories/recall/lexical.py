"""BM25 and graph activation, with every statistic taken from the exposed rows alone."""

from collections.abc import Mapping
from math import log

import numpy as np
from numpy.typing import NDArray

from memories.recall.view import View

K1, B = 1.2, 0.4
HOP_WEIGHTS = (0.7, 0.35)
SEEDS_PER_HOP = 3

Scores = NDArray[np.float64]


class Lexicon:
    def __init__(self, view: View) -> None:
        self.index, self.exposed = view.index, view.exposed
        self.count = int(np.count_nonzero(self.exposed))
        self.mean_length = max(1.0, self.index["length"][self.exposed].sum() / max(1, self.count))

    def match(self, term: int) -> tuple[NDArray[np.int32], Scores]:
        """The exposed rows that hold the term, and what it is worth to each."""
        occurrences = self.index.holding(term)
        rows, frequency = np.unique(occurrences[self.exposed[occurrences]], return_counts=True)
        rarity = log(1 + (self.count - len(rows) + 0.5) / (len(rows) + 0.5))
        norm = K1 * (1 - B + B * self.index["length"][rows] / self.mean_length)
        return rows, rarity * frequency * (K1 + 1) / (frequency + norm)

    def bm25(self, weights: Mapping[int, float]) -> Scores:
        scores = np.zeros(len(self.index))
        for term, weight in weights.items():
            rows, worth = self.match(term)
            scores[rows] += weight * worth
        return scores

    def activate(self, scores: Scores, asked: list[int]) -> Scores:
        """Follow the entities of the best facts: from "sister" to Ada, and from Ada to Leeds."""
        index, seen = self.index, set(asked)
        activation = np.zeros(len(index))
        if not index.links:
            return activation
        for weight in HOP_WEIGHTS:
            matched = np.flatnonzero(scores * index["linked"])
            best = matched[np.lexsort((index["seq"][matched], -scores[matched]))][:SEEDS_PER_HOP]
            reached: dict[int, float] = {}
            for row in best.tolist():
                for term in index.links[index["seq"][row]]:
                    if term not in seen:
                        reached.setdefault(term, weight * scores[row] / scores[best[0]])
            if not reached:
                break
            seen |= set(reached)
            scores = self.bm25(reached)
            scores[best] = 0  # a seed gains nothing from its own entities
            activation += scores
        return activation
