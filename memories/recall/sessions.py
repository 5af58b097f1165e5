"""The exposed memories laid out as conversation. Ranking sees these rows and no others."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from memories.index import Mask, Rows
from memories.language.marks import Mark
from memories.privacy.exposed_index import ExposedIndex
from memories.vocabulary import SHARED_HISTORY, Kind

SITTING_GAP_SECONDS = 3600

Scores = NDArray[np.float64]


class Sessions:
    """Episodes in the order said, split into sittings; then each derived memory, as its own."""

    def __init__(self, view: ExposedIndex) -> None:
        index = self.index = view.index
        order = index.order[view.exposed[index.order]]
        episodes = order[index.of_kind(Kind.EPISODE)[order]]
        derived = order[index.of_kind(Kind.FACT, Kind.CONTEXT, *SHARED_HISTORY)[order]]
        self.rows: Rows = np.concatenate([episodes, derived])
        self.is_episode = np.arange(len(self.rows)) < len(episodes)
        self.place = np.full(len(index), -1, np.int32)  # of each index row in `rows`
        self.place[self.rows] = np.arange(len(self.rows))

        time, room = self["time"], self["room"]
        self.opens = ~self.is_episode
        self.opens[:1] = True
        self.opens[1:] |= (time[1:] - time[:-1] > SITTING_GAP_SECONDS) | (room[1:] != room[:-1])
        self._marks = self["marks"]
        self._starts = np.flatnonzero(self.opens)
        self._sitting = np.cumsum(self.opens) - 1
        self._together = {gap: self._sitting[gap:] == self._sitting[:-gap] for gap in (1, 2)}

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.index[column][self.rows]

    def marked(self, mark: Mark) -> Mask:
        return self._marks & mark.value > 0

    def earlier(self, values: NDArray[Any], gap: int = 1) -> NDArray[Any]:
        """For each turn, the value of the one `gap` turns before it in the same sitting."""
        shifted = np.zeros_like(values)
        np.multiply(values[..., :-gap], self._together[gap], out=shifted[..., gap:])
        return shifted

    def later(self, values: NDArray[Any], gap: int = 1) -> NDArray[Any]:
        shifted = np.zeros_like(values)
        np.multiply(values[..., gap:], self._together[gap], out=shifted[..., :-gap])
        return shifted

    def best_of_sitting(self, values: Scores) -> Scores:
        return np.maximum.reduceat(values, self._starts)[self._sitting]
