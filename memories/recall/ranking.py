"""How relevant each exposed memory is to a query."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from memories.language.marks import Mark
from memories.recall.index import Mask, Rows
from memories.recall.lexical import Lexicon, Scores
from memories.recall.query import Query
from memories.recall.view import View
from memories.vocabulary import SHARED_HISTORY, Kind, Role

RANKED = (Kind.EPISODE, Kind.FACT, Kind.CONTEXT, *SHARED_HISTORY)
SITTING_GAP_SECONDS = 3600
EPOCH_DAY = date(1970, 1, 1).toordinal()
DAYS_UNTIL_TOLD = 7  # people tell of a thing some days after it happened
RELATED_COSINE = 0.3

WEIGHTS = {
    "words": 1.0,
    "meaning": 0.6,
    "graph": 0.5,
    "question": 0.5,
    "previous": 0.15,
    "next": 0.2,
    "nearby": 0.15,
    "sitting": 0.4,
    "speaker": 0.3,
    "date": 0.7,
    "when": 0.2,
    "substance": 0.1,
    "distilled": 0.3,
}


@dataclass(frozen=True)
class Ranking:
    signals: dict[str, Scores]  # each already weighted
    relevance: Scores
    related: Mask  # has something to do with the query; the rest would be filler
    cosines: Scores


def rank(view: View, query: Query) -> Ranking:
    index = view.index
    ranked = view.exposed & index.of_kind(*RANKED)
    is_episode = index.of_kind(Kind.EPISODE)
    lexicon = Lexicon(view)
    words = lexicon.bm25(dict.fromkeys(query.terms, 1.0))
    graph = lexicon.activate(words, query.terms)
    cosines = index.cosines(query.vector).astype(np.float64)
    scale = words.max(initial=0) or 1.0

    signals = {
        "words": words / scale,
        "meaning": _above_the_rest(cosines, ranked),
        "graph": graph / scale,
    }
    own = WEIGHTS["words"] * signals["words"] + WEIGHTS["meaning"] * signals["meaning"]
    talk = Talk(view, ranked & is_episode)
    signals |= talk.signals(own)
    signals |= {
        "speaker": _by_subject(view, query),
        "date": _in_period(view, query),
        "when": ((index["marks"] & Mark.NAMES_A_TIME.value) > 0) * float(query.asks_when),
        "substance": np.log1p(np.minimum(index["length"], 40)) * is_episode,
        "distilled": own * ~is_episode,
    }
    signals = {name: WEIGHTS[name] * signal for name, signal in signals.items()}

    matched = ranked & ((words > 0) | (graph > 0) | (cosines >= RELATED_COSINE))
    related = ranked & (matched | talk.beside(matched) | (signals["date"] > 0))
    return Ranking(signals, sum(signals.values(), np.zeros(len(index))), related, cosines)


class Talk:
    """The exposed episodes in the order said, split into sittings."""

    def __init__(self, view: View, episodes: Mask) -> None:
        index = self.index = view.index
        self.rows: Rows = index.order[episodes[index.order]]
        pause = np.diff(index["time"][self.rows], prepend=-np.inf) > SITTING_GAP_SECONDS
        self.opens = pause | (np.diff(index["room"][self.rows], prepend=-1) != 0)
        self.sitting = np.cumsum(self.opens) - 1

    def signals(self, own: Scores) -> dict[str, Scores]:
        if not len(self.rows):
            return {}
        said = own[self.rows]
        asks = (self.index["marks"][self.rows] & Mark.ASKS.value) > 0
        best = np.maximum.reduceat(said, np.flatnonzero(self.opens))
        in_order = {
            "question": self._from(said * asks, -1),  # an answer follows its question
            "previous": self._from(said, -1),
            "next": self._from(said, 1),
            "nearby": self._from(said, -2) + self._from(said, 2),
            "sitting": best[self.sitting],
        }
        return {name: self._by_row(signal) for name, signal in in_order.items()}

    def beside(self, matched: Mask) -> Mask:
        said = matched[self.rows].astype(np.float64)
        near = sum((self._from(said, step) for step in (-2, -1, 1, 2)), np.zeros(len(said)))
        return self._by_row(near) > 0

    def _from(self, values: Scores, step: int) -> Scores:
        """For each turn, the value of the one `step` turns later in the same sitting."""
        here, there = (slice(None, -step), slice(step, None))
        if step < 0:
            here, there = (slice(-step, None), slice(None, step))
        shifted = np.zeros(len(values))
        shifted[here] = values[there] * (self.sitting[here] == self.sitting[there])
        return shifted

    def _by_row(self, values: Scores) -> Scores:
        spread = np.zeros(len(self.index))
        spread[self.rows] = values
        return spread


def _above_the_rest(cosines: Scores, among: Mask) -> Scores:
    """From 0 at the typical cosine to 1 at the best."""
    exposed = cosines[among]
    if not len(exposed):
        return np.zeros(len(cosines))
    # The median, unlike a sum, does not depend on the order of the rows.
    typical = float(np.median(exposed)) if len(exposed) > 4 else 0.0
    return np.maximum(cosines - typical, 0) / max(exposed.max() - typical, 0.1) * among


def _by_subject(view: View, query: Query) -> Scores:
    if query.about is None:
        return np.zeros(len(view.index))
    return (view.index["by_user"] == (query.about == Role.USER)).astype(np.float64)


def _in_period(view: View, query: Query) -> Scores:
    index = view.index
    scores = np.zeros(len(index))
    for first, last in query.periods:
        day = index["time"] // 86_400 + EPOCH_DAY
        speaks_of_it = (index["first_day"] <= last) & (index["last_day"] >= first)
        is_precise = index["last_day"] - index["first_day"] <= max(31, last - first)
        told_soon = (day > last) & (day <= last + DAYS_UNTIL_TOLD)
        then = ((day >= first) & (day <= last)) | (speaks_of_it & is_precise)
        scores = np.maximum(scores, np.maximum(then, 0.5 * told_soon))
    return scores
