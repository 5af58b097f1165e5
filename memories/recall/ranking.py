"""How relevant each exposed memory is to a query: a weighted sum of a few signals."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memories.index import Mask
from memories.language.marks import Mark
from memories.privacy.exposed_index import ExposedIndex
from memories.recall import circumstances
from memories.recall.lexical import Postings, activate
from memories.recall.query import Query
from memories.recall.sessions import Scores, Sessions

Signals = dict[str, NDArray[Any]]

# The cosines at which a memory has something to do with the query.
RELATED_BY_EMBEDDER, RELATED_BY_ENCODER = 0.27, 0.42
ENCODER_SHARE = 0.75
# The distances at which a word is worth half as much to a later turn, and to an earlier one.
CARRIES_FORWARD, CARRIES_BACK = 24, -11
# The best must lead the tenth by this much, or the encoder is asked as well.
CLEAR_LEAD, RUNNERS_UP = 0.4, 10
LINKED_SHARE = 0.95  # of a fact's score, for its evidence; and the other way round

# docs/benchmarks.md says how they were chosen.
WEIGHTS = {
    "words": 0.08,  # BM25 with synonyms, less for words that were just said
    "passage": 0.3,  # the same, over the turn and those around it
    "meaning": 0.26,  # the cosine of the vectors
    "topic": 0.16,  # the same, over the turns around it
    "graph": 0.2,
    "question": 0.13,  # it answers a question that matches
    "sitting": 0.4,  # the best match of the same sitting
    "distilled": 0.0,  # a memory says in a line what its message says in passing
    "speaker": 0.18,  # said by whom the query is about
    "themselves": 0.09,  # and about themselves
    "present": 0.2,  # those whom the query names were there, or spoken of
    "date": 0.43,
    "when": 0.16,  # it names a time, and the query asks for one
    "names": 0.1,  # it names something, and the query asks for a name
    "substance": 0.08,  # a statement of some length
    "opening": 0.05,  # news comes first in a sitting
    "brief": 0.17,  # of a long sitting, any one turn is less likely to be the one
}


@dataclass(frozen=True)
class Ranking:
    """By row of the index."""

    relevance: Scores
    related: Mask  # has something to do with the query; the rest would be filler
    cosines: Scores
    sessions: Sessions
    signals: Signals  # by row of `sessions`
    faintly_alike: NDArray[np.intp]  # the rows that are somewhat near in meaning

    def parts(self, row: int) -> dict[str, float]:
        """What its relevance is made of, largest first."""
        at = self.sessions.place[row]
        parts = {name: WEIGHTS[name] * float(signal[at]) for name, signal in self.signals.items()}
        parts["evidence"] = float(self.relevance[row]) - sum(parts.values())
        largest_first = sorted(parts.items(), key=lambda part: -part[1])
        return {name: round(part, 4) for name, part in largest_first if round(part, 4)}


def rank(view: ExposedIndex, query: Query) -> Ranking:
    sessions, cosines = Sessions(view), view.index.cosines(query.vector)
    relevance, related = np.zeros(len(cosines), np.float32), np.zeros(len(cosines), np.bool_)
    if not len(sessions):
        return Ranking(relevance, related, cosines, sessions, {}, sessions.rows)
    signals, words, matched = _by_words(sessions, query)
    signals |= circumstances.signals(sessions, query)
    without_meaning = _total(signals)

    likeness = cosines[sessions.rows]
    meaning, closeness = _above_the_rest(likeness), likeness / RELATED_BY_EMBEDDER
    by_meaning = _by_meaning(sessions, query, words, meaning)
    scores = without_meaning + _total(by_meaning)
    if not _has_a_clear_lead(scores, matched) and (encoded := _encoded(sessions, query)):
        is_read, likeness = encoded
        meaning = meaning + is_read * ENCODER_SHARE * (_above_the_rest(likeness) - meaning)
        closeness = np.maximum(closeness, likeness / RELATED_BY_ENCODER)
        by_meaning = _by_meaning(sessions, query, words, meaning)
        scores = without_meaning + _total(by_meaning)

    signals |= by_meaning
    wanted = _related(sessions, query, signals, scores, matched | (closeness >= 1), closeness)
    _join_facts_and_evidence(sessions, scores, wanted)
    relevance[sessions.rows], related[sessions.rows] = scores, wanted
    return Ranking(relevance, related, cosines, sessions, signals, sessions.rows[closeness >= 0.5])


def _by_words(sessions: Sessions, query: Query) -> tuple[Signals, Scores, Mask]:
    """The signals, each row's own score, and the rows that match by more than chance."""
    if not query.words:
        nothing = np.zeros(len(sessions), np.float32)
        return {"passage": nothing}, nothing, nothing > 0
    postings = Postings(sessions, query.words)
    here, matched = postings.scores(), postings.beyond_chance()
    so_far = sessions.carried(here, CARRIES_FORWARD)
    around = np.maximum(so_far, sessions.carried(here, CARRIES_BACK))
    replies, answered = sessions.replies
    if len(replies):
        around[:, replies] = np.maximum(around[:, replies], 0.8 * here[:, answered])
    words, passage = here.sum(axis=0), around.sum(axis=0)
    best = words.max() or np.float32(1)
    signals = {
        "words": np.maximum(here - sessions.earlier(so_far), 0).sum(axis=0) / best,
        "passage": passage / max(passage.max(), best),
    }
    if (activation := activate(sessions, words * matched, query.terms)) is not None:
        signals["graph"] = activation / best
    return signals, words / best, matched


def _by_meaning(sessions: Sessions, query: Query, words: Scores, meaning: Scores) -> Signals:
    own = (words + meaning) / 2
    question = sessions.earlier(own * sessions.marked(Mark.ASKS))
    replies, answered = sessions.replies
    question[replies] = own[answered]
    # A broad question has its answers in many sittings, so the best one must not fill the list.
    focus = 1 - 0.45 / max(1, len(query.words)) - 0.3 * query.asks_for_several
    return {
        "meaning": meaning,
        "topic": sessions.mean_nearby(meaning),
        "question": question,
        "sitting": focus * sessions.best_of_sitting(own),
        "distilled": own * ~sessions.is_episode,
    }


def _total(signals: Signals) -> Scores:
    weights = np.array([[WEIGHTS[name]] for name in signals], np.float32)
    return (weights * np.array(list(signals.values()), np.float32)).sum(axis=0)


def _above_the_rest(cosines: Scores) -> Scores:
    """From 0 at the typical cosine to 1 at the best."""
    typical = float(cosines.sum()) / len(cosines) if len(cosines) > 4 else 0.0
    return np.maximum(cosines - typical, 0) / max(float(cosines.max()) - typical, 0.27)


def _has_a_clear_lead(scores: Scores, matched: Mask) -> bool:
    if len(scores) <= RUNNERS_UP or not matched[best := scores.argmax()]:
        return False
    return bool(scores[best] - np.partition(scores, -RUNNERS_UP)[-RUNNERS_UP] >= CLEAR_LEAD)


def _encoded(sessions: Sessions, query: Query) -> tuple[Mask, Scores] | None:
    """Which rows the encoder has read, and their cosines."""
    is_read = sessions["encoded"]
    if not is_read.any() or query.meaning is None:
        return None
    return is_read, sessions.index.meanings(query.meaning)[sessions.rows]


def _related(
    sessions: Sessions,
    query: Query,
    signals: Signals,
    scores: Scores,
    matched: Mask,
    closeness: Scores,
) -> Mask:
    after = sessions.earlier(matched)
    wanted = matched | after | sessions.earlier(after) | sessions.later(matched)
    replies, answered = sessions.replies
    wanted[replies] |= matched[answered]
    for name in signals.keys() & {"graph", "date"}:
        wanted |= signals[name] > 0
    if query.named and not any(word.is_rare and word.weight == 1 for word in query.words):
        wanted |= np.isin(sessions["member"], list(query.named))  # "what did Ann say?"
    if wanted.any():
        # Once the query is known to be about something remembered, a fainter likeness will do.
        faint = (signals["passage"] >= 0.25) | (closeness >= 0.5)
        wanted |= faint & (scores >= scores[wanted].max() / 2)
    return wanted


def _join_facts_and_evidence(sessions: Sessions, scores: Scores, related: Mask) -> None:
    """A fact that matches brings its message, and a message that matches its facts."""
    facts, messages = sessions.evidence
    if len(facts):
        giving, taking = np.concatenate([facts, messages]), np.concatenate([messages, facts])
        giving, taking = giving[related[giving]], taking[related[giving]]
        np.maximum.at(scores, taking, LINKED_SHARE * scores[giving])
        related[taking] = True
