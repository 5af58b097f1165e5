"""How relevant each exposed memory is to a query."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memories.index import Mask
from memories.language.marks import Mark
from memories.privacy.exposed_index import ExposedIndex
from memories.recall.lexical import Postings, activate
from memories.recall.query import Query
from memories.recall.sessions import Scores, Sessions

EPOCH_DAY = date(1970, 1, 1).toordinal()
DAYS_UNTIL_TOLD = 7  # people tell of a thing some days after it happened
RELATED_COSINE = 0.27
NEARLY_THE_SAME = 0.55  # the likeness at which a synonym is as good as the word
BORROWED = 0.8  # of a word that only a neighbouring turn holds

# docs/benchmarks.md says how they were chosen.
WEIGHTS = {
    "words": 0.1,  # BM25, with synonyms
    "passage": 0.3,  # the same, over the turn and its neighbours
    "meaning": 0.15,  # the cosine of the vectors
    "graph": 0.2,
    "question": 0.15,  # it answers a question that matches
    "follows": 0.07,  # the same speaker's last turn matches
    "sitting": 0.28,  # the best match of the same sitting
    "speaker": 0.22,  # said by whom the query is about
    "date": 0.35,
    "when": 0.18,  # it names a time, and the query asks for one
    "names": 0.13,  # it names something, and the query asks for a name
    "substance": 0.2,  # a statement of some length, about the speaker
    "opening": 0.06,  # news comes first in a sitting
    "distilled": 0.1,  # a memory says in a line what its message says in passing
}


@dataclass(frozen=True)
class Ranking:
    """By row of the index."""

    relevance: Scores
    related: Mask  # has something to do with the query; the rest would be filler
    cosines: Scores
    sessions: Sessions
    signals: dict[str, NDArray[Any]]  # by row of `talk`

    def parts(self, row: int) -> dict[str, float]:
        """What its relevance is made of, largest first."""
        at = self.sessions.place[row]
        parts = {name: WEIGHTS[name] * float(signal[at]) for name, signal in self.signals.items()}
        largest_first = sorted(parts.items(), key=lambda part: -part[1])
        return {name: round(part, 4) for name, part in largest_first if part}


def rank(view: ExposedIndex, query: Query) -> Ranking:
    sessions, cosines = Sessions(view), view.index.cosines(query.vector).astype(np.float64)
    relevance, related = np.zeros(len(view.index)), np.zeros(len(view.index), np.bool_)
    if not len(sessions):
        return Ranking(relevance, related, cosines, sessions, {})
    similar = cosines[sessions.rows]
    signals, matched = _matches(sessions, query)
    signals["meaning"] = _above_the_rest(similar)
    own = 0.6 * signals["words"] + 0.4 * signals["meaning"]
    signals |= _neighbours(sessions, own) | _circumstances(sessions, query)
    scores = np.zeros(len(sessions))
    for name, signal in signals.items():
        scores += WEIGHTS[name] * signal

    matched |= similar >= RELATED_COSINE
    beside = sessions.earlier(matched) | sessions.earlier(matched, 2) | sessions.later(matched)
    wanted = matched | beside | (signals["graph"] > 0) | (signals["date"] > 0)
    if wanted.any():
        # Once the query is known to be about something remembered, a fainter likeness will do.
        faint = (signals["passage"] > 0) | (similar >= RELATED_COSINE / 2)
        wanted |= faint & (scores >= scores[wanted].max() / 2)
    relevance[sessions.rows], related[sessions.rows] = scores, wanted
    return Ranking(relevance, related, cosines, sessions, signals)


def _matches(sessions: Sessions, query: Query) -> tuple[dict[str, NDArray[Any]], Mask]:
    postings = Postings(sessions, (term for word in query.words for term in word.likeness))
    words, passage = np.zeros(len(sessions)), np.zeros(len(sessions))
    common_hits, matched = np.zeros(len(sessions), np.int16), np.zeros(len(sessions), np.bool_)
    for word in query.words:
        # A synonym is worth no more than the word that it stands for.
        rarity = postings.rarity
        worth = {
            term: word.weight * likeness * min(rarity[term], rarity[word.term])
            for term, likeness in word.likeness.items()
        }
        here = postings.best(worth)
        around = np.maximum(
            np.maximum(sessions.earlier(here), sessions.later(here)), sessions.earlier(here, 2)
        )
        words += here
        passage += np.maximum(here, BORROWED * around)
        if word.is_rare:
            for term, likeness in word.likeness.items():
                matched[postings.places(term)] |= likeness >= NEARLY_THE_SAME
        else:
            common_hits[postings.places(word.term)] += 1
    # One everyday word in common with a longer message is chance.
    matched |= common_hits >= max(1, min(2, len(query.words) / 2))
    best = words.max() or 1.0
    return {
        "words": words / best,
        "passage": passage / (passage.max() or 1.0),
        "graph": activate(sessions, words * matched, (word.term for word in query.words)) / best,
    }, matched


def _neighbours(sessions: Sessions, own: Scores) -> dict[str, NDArray[Any]]:
    return {
        "question": sessions.earlier(own * sessions.marked(Mark.ASKS)),
        "follows": sessions.earlier(own, 2),
        "sitting": sessions.best_of_sitting(own),
        "distilled": own * ~sessions.is_episode,
    }


def _circumstances(sessions: Sessions, query: Query) -> dict[str, NDArray[Any]]:
    tells = sessions.marked(Mark.FIRST_PERSON) * 1.0 + ~sessions.marked(Mark.ASKS)
    substance = (tells + np.sqrt(np.minimum(sessions["length"], 36)) / 2) / 5
    return {
        "speaker": np.where(sessions["by_user"], query.about_user, query.about_persona),
        "date": _in_period(sessions, query),
        "when": sessions.marked(Mark.NAMES_A_TIME) & query.asks_when,
        "names": sessions.marked(Mark.NAMES_SOMETHING) & query.asks_for_a_name,
        "substance": np.where(sessions.is_episode, substance, 1.0),
        "opening": sessions.opens | sessions.earlier(sessions.opens),
    }


def _above_the_rest(cosines: Scores) -> Scores:
    """From 0 at the typical cosine to 1 at the best."""
    typical = cosines.mean() if len(cosines) > 4 else 0.0
    return np.maximum(cosines - typical, 0) / max(cosines.max() - typical, RELATED_COSINE)


def _in_period(sessions: Sessions, query: Query) -> Scores:
    scores = np.zeros(len(sessions))
    for first, last in query.periods:
        day = sessions["time"] // 86_400 + EPOCH_DAY
        from_day, to_day = sessions["first_day"], sessions["last_day"]
        is_precise = to_day - from_day <= max(31, last - first)
        speaks_of_it = (from_day <= last) & (to_day >= first) & is_precise
        told_soon = (day > last) & (day <= last + DAYS_UNTIL_TOLD)
        then = ((day >= first) & (day <= last)) | speaks_of_it
        scores = np.maximum(scores, np.maximum(then, 0.5 * told_soon))
    return scores
