"""What a message asks for: its words and meaning, whom it is about, and when."""

import re
from dataclasses import dataclass
from datetime import datetime

from memories.backends import embedder
from memories.language.calendar_words import MONTHS
from memories.language.dates import periods_named
from memories.language.terms import STOPWORDS, stems, term_ids, words
from memories.privacy.fingerprints import distinctive
from memories.recall import synonyms
from memories.vocabulary import Role

MOST_WORDS = 32
MOST_PERIODS = 4
EVERYDAY_WEIGHT = 0.6
FIRST_PERSON = frozenset({"i", "my", "mine", "myself"})
SECOND_PERSON = frozenset({"you", "your", "yours", "yourself"})
ASKS_WHEN = re.compile(
    r"\A\W*when\b|\bwhen (?:did|was|is|will|do|does)\b|\bhow long\b"
    r"|\b(?:what|which) (?:day|date|week|month|year)\b",
    re.IGNORECASE,
)
ASKS_FOR_A_NAME = re.compile(
    r"\b(?:where|who|which|names?|named|called|cit(?:y|ies)|towns?|countr(?:y|ies)|places?)\b",
    re.IGNORECASE,
)
ASKS_FOR_EVERYTHING = re.compile(
    r"\b(?:know|remember|recall|tell me)\b.{0,20}\b(?:about (?:me|myself)|me)\W*\Z|\bwho am i\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Word:
    term: int
    is_rare: bool  # it seldom turns up by chance
    likeness: dict[int, float]  # its own term, and its synonyms'

    @property
    def weight(self) -> float:
        return 1.0 if self.is_rare else EVERYDAY_WEIGHT


@dataclass(frozen=True)
class Query:
    words: list[Word]
    vector: embedder.Vector | None
    about_user: float
    about_persona: float
    periods: list[tuple[int, int]]  # days, as ordinals
    asks_when: bool
    asks_for_a_name: bool
    asks_for_everything: bool

    @property
    def terms(self) -> list[int]:
        return [word.term for word in self.words]


def read(text: str, *, user_name: str, persona_name: str, now: datetime) -> Query:
    said = words(text)
    names = {word: Role.PERSONA for word in words(persona_name) if word not in STOPWORDS}
    names |= {word: Role.USER for word in words(user_name) if word not in STOPWORDS}
    periods = periods_named(text, now)[:MOST_PERIODS]
    # A speaker's name mostly turns up in the other's greetings, and a date in no message at all.
    aside = {w for w in said if w in names or (periods and (w in MONTHS or w.isdigit()))}
    content = [word for word in dict.fromkeys(said) if word not in STOPWORDS]
    if aside.issuperset(content):
        aside = set()
    about = _about(said, names)
    return Query(
        words=_weighed([word for word in content if word not in aside]),
        vector=embedder.embed_query(_without(text, aside)) if content else None,
        about_user=about.get(Role.USER, 0.0),
        about_persona=about.get(Role.PERSONA, 0.0),
        periods=[(first.toordinal(), last.toordinal()) for first, last in periods],
        asks_when=bool(ASKS_WHEN.search(text)),
        asks_for_a_name=bool(ASKS_FOR_A_NAME.search(text)),
        asks_for_everything=bool(ASKS_FOR_EVERYTHING.search(text)),
    )


def _weighed(content: list[str]) -> list[Word]:
    word_of = dict(zip(stems(content), content, strict=True))
    rare = distinctive(word_of)
    kept = sorted(word_of, key=lambda stem: stem not in rare)[:MOST_WORDS]
    related = synonyms.of([word_of[stem] for stem in kept])
    return [
        Word(term, stem in rare, alike | {term: 1.0})
        for stem, term, alike in zip(kept, term_ids(kept), related, strict=True)
    ]


def _about(said: list[str], names: dict[str, Role]) -> dict[Role, float]:
    if not FIRST_PERSON.isdisjoint(said):
        return {Role.USER: 1.0}
    named = list(dict.fromkeys(names[word] for word in said if word in names))
    if named and named != [Role.PERSONA]:
        return {named[0]: 1 / len(named)}  # of two, the first is more often the subject
    # "Do you remember the trip?" addresses the persona, and is about neither.
    is_reminder = not {"remember", "recall", "know"}.isdisjoint(said) and "your" not in said
    if named or not SECOND_PERSON.isdisjoint(said):
        return {} if is_reminder else {Role.PERSONA: 1.0}
    return {}


def _without(text: str, unwanted: set[str]) -> str:
    if not unwanted:
        return text
    return " ".join(piece for piece in text.split() if not unwanted.issuperset(words(piece) or "?"))
