"""What a message asks for: its terms and meaning, whom it is about, and when."""

import re
from dataclasses import dataclass
from datetime import datetime

from memories import embeddings
from memories.language.calendar_words import MONTHS
from memories.language.dates import periods_named
from memories.language.telling import distinctive
from memories.language.terms import STOPWORDS, stems, term_ids, terms, words
from memories.vocabulary import Role

MOST_TERMS = 48
FIRST_PERSON = frozenset({"i", "my", "mine", "myself"})
SECOND_PERSON = frozenset({"you", "your", "yours", "yourself"})
ASKS_WHEN = re.compile(
    r"\A\W*when\b|\bwhen (?:did|was|is|will|do|does)\b|\bhow long\b"
    r"|\b(?:what|which) (?:day|date|week|month|year)\b",
    re.IGNORECASE,
)
ASKS_FOR_EVERYTHING = re.compile(
    r"\b(?:know|remember|recall|tell me)\b.{0,20}\b(?:about (?:me|myself)|me)\W*\Z|\bwho am i\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Query:
    terms: list[int]
    rare: frozenset[int]  # those of its terms that seldom turn up by chance
    vector: embeddings.Vector | None
    about: Role | None
    periods: list[tuple[int, int]]  # days, as ordinals
    asks_when: bool
    asks_for_everything: bool


def read(text: str, *, user_name: str, persona_name: str, now: datetime) -> Query:
    said = words(text)
    names = {word: Role.PERSONA for word in words(persona_name) if word not in STOPWORDS}
    names |= {word: Role.USER for word in words(user_name) if word not in STOPWORDS}
    periods = periods_named(text, now)
    # A speaker's name mostly turns up in the other's greetings, and a date in no message at all.
    topic = [
        word
        for word in said
        if word not in names and not (periods and (word in MONTHS or word.isdigit()))
    ] or said
    content = list(dict.fromkeys(stems(word for word in topic if word not in STOPWORDS)))
    if len(content) > MOST_TERMS:
        telling = distinctive(content)
        content = sorted(content, key=lambda term: term not in telling)[:MOST_TERMS]
    meaning = _without(text, set(said) - set(topic))
    return Query(
        terms=term_ids(content),
        rare=frozenset(term_ids(distinctive(content))),
        vector=embeddings.embed_query(meaning) if terms(meaning) else None,
        about=_about(said, names),
        periods=[(first.toordinal(), last.toordinal()) for first, last in periods[:4]],
        asks_when=bool(ASKS_WHEN.search(text)),
        asks_for_everything=bool(ASKS_FOR_EVERYTHING.search(text)),
    )


def _about(said: list[str], names: dict[str, Role]) -> Role | None:
    if not FIRST_PERSON.isdisjoint(said):
        return Role.USER
    if not SECOND_PERSON.isdisjoint(said):
        return Role.PERSONA
    named = {names[word] for word in said if word in names}
    return named.pop() if len(named) == 1 else None


def _without(text: str, unwanted: set[str]) -> str:
    if not unwanted:
        return text
    return " ".join(piece for piece in text.split() if not unwanted.issuperset(words(piece) or "?"))
