"""Which known facts a break-up, a death, a new job or giving something up brings to an end.

A fact ends only if the sentence names it and the encoder is sure. Otherwise it is put in doubt.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from memories.extraction.rules.lexicon import PARTNERS, RELATIONS, entries
from memories.extraction.updates.news import CERTAIN, ENDINGS, LIKELY, SOMEONE, SURE, Fact, Sentence
from memories.language.dates import DATE_WORDS
from memories.language.marks import PROPER_NAME
from memories.language.terms import stems, terms, words
from memories.privacy.fingerprints import distinctive
from memories.vocabulary import Kind
from memories.writeback.proposals import Proposal

WORK = ("user.employer", "user.job")
NOT_ENDED_BY_STOPPING = ("user.name", "user.origin", "user.dislikes", "user.plans", "user.age")
ALIKE = 0.55  # the cosine at which a fact in the member's own words is about the same thing
MOST_NAMES = 3
LONGEST_INTRODUCTION = 6  # words
ROLES = RELATIONS | entries("species")
WHEN = frozenset(stems([*DATE_WORDS, "last", "ago", "anymore", "longer", "finally"]))


def read(sentence: Sentence, known: Sequence[Fact]) -> Proposal | None:
    standing = [fact for fact in known if fact.news not in ENDINGS]
    return (
        _loss(sentence, [fact for fact in standing if _is_about_someone(fact)])
        or _reunion(sentence, [fact for fact in known if fact.news == "split"])
        or _stop(sentence, standing)
        or _change_of_job(sentence, standing)
    )


def names_among(known: Sequence[Fact]) -> set[str]:
    """The stems of the names of the member's people and pets."""
    named = [fact for fact in known if fact.entities or PROPER_NAME.search(fact.text)]
    names = [name for fact in filter(_is_about_someone, named) for name in _names_in(fact)]
    return set(stems(words(" ".join(names))))


def introduces_someone(sentence: Sentence) -> bool:
    """As "my cat is Miso" does: it has a role, and ends in a name."""
    *others, name = said = words(sentence.text)
    is_a_name = sentence.text.endswith(name.title()) or bool(distinctive(stems([name])))
    if len(said) > LONGEST_INTRODUCTION or ROLES.isdisjoint(others) or not is_a_name:
        return False
    odds = sentence.odds_with(name, SOMEONE)[0]
    return odds["partner"] + odds["companion"] >= CERTAIN


def _loss(sentence: Sentence, facts: list[Fact]) -> Proposal | None:
    """A break-up or a death. Whoever is named is meant; failing that, whoever has the role."""
    by_name: dict[str, list[Fact]] = {}
    for fact in facts:
        for name in _names_in(fact):
            if _is_subject(name, sentence):
                by_name.setdefault(name, []).append(fact)
    for name, theirs in list(by_name.items())[:MOST_NAMES]:
        readings = sentence.odds_with(name, SOMEONE)
        for kind in ("died", "split"):
            meant = [fact for fact in theirs if kind == "died" or _is_about_a_partner(fact)]
            if meant and (odds := max(one[kind] for one in readings)) >= LIKELY:
                meant += _by_role_alone(meant, facts)
                return _ending(sentence, meant, is_sure=odds >= SURE)
    kind = max(("died", "split"), key=sentence.odds.__getitem__)
    if by_name or sentence.odds[kind] < LIKELY or _names_a_stranger(sentence):
        return None
    facts = [fact for fact in facts if kind == "died" or _is_about_a_partner(fact)]
    in_role = [fact for fact in facts if any(_is_subject(one, sentence) for one in roles_in(fact))]
    if in_role:
        is_sure = _is_one(in_role) and sentence.odds[kind] >= SURE
        return _ending(sentence, in_role, is_sure=is_sure)
    alike = [fact for fact in facts if kind == "split" or fact.likeness(sentence.vector) >= ALIKE]
    is_sure = kind == "split" and _is_one(alike) and sentence.odds[kind] >= CERTAIN
    return _ending(sentence, alike, is_sure=is_sure) if sentence.odds[kind] >= SURE else None


def _by_role_alone(meant: list[Fact], facts: list[Fact]) -> list[Fact]:
    """What was said of "my cat", if the one that is meant is the only cat."""
    roles = {role for fact in meant for role in roles_in(fact)}
    in_role = [fact for fact in facts if roles.intersection(roles_in(fact))]
    return [fact for fact in in_role if fact not in meant] if _is_one(in_role) else []


def _is_one(facts: list[Fact]) -> bool:
    is_plural = any(role.endswith("s") for fact in facts for role in roles_in(fact))
    return not is_plural and len({name for fact in facts for name in _names_in(fact)}) <= 1


def _reunion(sentence: Sentence, splits: list[Fact]) -> Proposal | None:
    for split in splits[:MOST_NAMES]:
        for name in [one for one in _names_in(split) if _is_subject(one, sentence)][:1]:
            if (odds := sentence.odds_with(name, SOMEONE)[0]["partner"]) >= LIKELY:
                return _ending(sentence, [split], is_sure=odds >= SURE)
    return None


def _stop(sentence: Sentence, facts: list[Fact]) -> Proposal | None:
    odds = sentence.odds["stopped"] + sentence.odds["job"] / 2
    if odds < LIKELY or any(one.retracts for one in sentence.read):
        return None
    facts = [fact for fact in facts if fact.slot not in NOT_ENDED_BY_STOPPING]
    named = [fact for fact in facts if _is_named(fact, sentence)]
    if len(named) == 1 and odds >= SURE:
        # Beyond its verb: to quit the chess club is not to quit chess.
        rest = sentence.terms - named[0].stems - WHEN
        return _ending(sentence, named, is_sure=len(rest) <= 1)
    alike = [fact for fact in facts if fact.likeness(sentence.vector) >= ALIKE]
    nearest = sorted(alike, key=lambda fact: -fact.likeness(sentence.vector))[:1]
    return _ending(sentence, named[:MOST_NAMES] or nearest, is_sure=False)


def _change_of_job(sentence: Sentence, facts: list[Fact]) -> Proposal | None:
    if sentence.odds["job"] < SURE or any(one.slot in WORK for one in sentence.read):
        return None
    employer, job = ([fact for fact in facts if fact.slot == slot] for slot in WORK)
    unnamed = [fact for fact in employer or job if not _is_named(fact, sentence)]
    return _ending(sentence, unnamed, is_sure=False)


def _ending(sentence: Sentence, facts: list[Fact], *, is_sure: bool) -> Proposal | None:
    if not (keys := tuple(fact.key for fact in facts)):
        return None
    # Where a rule has put the news in words, those serve.
    stated = (one for one in sentence.read if one.kind == Kind.FACT and not one.inferred)
    news = next((one for one in stated if not one.retracts), None) or sentence.as_fact()
    return replace(news, ends=keys) if is_sure else replace(news, doubts=keys)


def _is_about_someone(fact: Fact) -> bool:
    has_someone = any(entity["type"] in ("person", "pet") for entity in fact.entities)
    return (
        has_someone or bool(roles_in(fact)) or _is_about_a_partner(fact) or fact.news == "companion"
    )


def _is_about_a_partner(fact: Fact) -> bool:
    is_partner = any(word in PARTNERS for role in roles_in(fact) for word in role.split())
    return is_partner or fact.slot == "user.partner" or fact.news == "partner"


def _names_in(fact: Fact) -> list[str]:
    if not fact.entities:
        rare = distinctive(fact.stems, fact.text) - set(stems(roles_in(fact)))
        named = PROPER_NAME.findall(fact.text)
        return [name.lower() for name in named] or [
            word for word in fact.words if rare.issuperset(stems([word]))
        ]
    return [
        entity["name"].lower()
        for entity in fact.entities
        if entity["type"] in ("person", "pet") and entity["relation"] not in (entity["name"], "pet")
    ]


def roles_in(fact: Fact) -> list[str]:
    """Such as "cat". An animal without a name has its kind for one."""
    if not fact.entities:
        return [word for word in fact.words if word in ROLES]
    theirs = [one for one in fact.entities if one["type"] in ("person", "pet") and not one["of"]]
    return [one["name" if one["relation"] == "pet" else "relation"].lower() for one in theirs]


def _is_subject(name: str, sentence: Sentence) -> bool:
    """Whether the sentence has the name, and not as in "Sarah's dog"."""
    wanted = words(name)
    if not wanted or not set(stems(wanted)) <= sentence.stems:
        return False
    first = re.escape(wanted[0])
    return not re.search(rf"\w['’]s {first}\b", sentence.text, re.IGNORECASE)


def _names_a_stranger(sentence: Sentence) -> bool:
    return bool(set(terms(" ".join(PROPER_NAME.findall(sentence.text)))) - WHEN)


def _is_named(fact: Fact, sentence: Sentence) -> bool:
    if value := set(terms(fact.value)):
        return value <= sentence.terms
    return bool(distinctive(fact.stems, fact.text) & sentence.terms - WHEN)
