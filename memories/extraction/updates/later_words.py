"""Linking what a member says to the earlier memories that it may change.

A link ends nothing. Recall gives the memory with these words after it, and its reader decides.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, cached_property

import regex
from django.db.models import Q, QuerySet

from memories import sql
from memories.extraction.rules.lexicon import PARTNERS, entries
from memories.extraction.updates.news import BRIEF, LIKELY, SURE, Sentence
from memories.extraction.updates.reader import ROLES
from memories.language import frequency, gazetteer, quoting, relations
from memories.language.dates import DATE_WORDS
from memories.language.terms import UNSPACED, stems, term_ids, terms, words
from memories.ledger.projections import slot_key
from memories.ledger.writer import LedgerWriter, Quote
from memories.models import Evidence, LaterWords, Member, Memory, Message
from memories.models.memory import MemoryQuerySet
from memories.privacy.fingerprints import distinctive
from memories.vocabulary import Kind, Origin, Role, Status
from memories.writeback import slots
from memories.writeback.proposals import Proposal

ENDING = regex.compile(
    rf"(?<![^\W{UNSPACED}])\L<phrases>(?![^\W{UNSPACED}])", phrases=entries("endings")
)
CONTRARY = regex.compile(
    r"\b(?:(?<!(?:right|just|years|months) )now|not|no|dont|cant|never|actually|again|instead)\b"
)
WORK, HOUSEHOLD = ("user.employer", "user.job"), ("user.partner", "user.people", "user.pets")
# The news that bears on a slot even where it has none of the fact's words.
SLOTS_OF_NEWS = {"moved": (slots.HOME,), "split": ("user.partner",), "job": WORK}
DIET, EATING = "user.diet", frozenset(terms("eat meat fish chicken vegan vegetarian"))
UNUSUAL = 0.9  # below these odds of being no news, a brief sentence that names someone is linked
LONGEST_SENTENCE = 25  # words; a longer one shares words with much that it does not change
BURST_GAP, MOST_IN_A_BURST = timedelta(minutes=10), 4
NO_KEY = -1  # of a term or a slot
MOST_CANDIDATES, MOST_LINKED, MESSAGES_LOOKED_BACK = 40, 6, 2000


@dataclass(frozen=True)
class Passage:
    """A sentence, with the brief lines and the question that lead up to it."""

    sentence: Sentence
    before: Sequence[Message]

    @cached_property
    def text(self) -> str:
        return "\n".join([*(quoting.own_words(one.text.body) for one in self.before), self.own])

    @property
    def own(self) -> str:
        return self.sentence.text

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text)) - _no_subject()

    @cached_property
    def own_terms(self) -> frozenset[str]:
        return frozenset(terms(self.own)) - _no_subject()

    @cached_property
    def says_it_ended(self) -> bool:
        is_news = max(map(self.sentence.chance, ("split", "died", "stopped", "job"))) >= LIKELY
        return (is_news and self.is_brief) or _has(ENDING, self.own)

    @cached_property
    def follows_an_ending(self) -> bool:
        return any(one.role == Role.USER and _has(ENDING, one.text.body) for one in self.before)

    @cached_property
    def is_brief(self) -> bool:
        return len(self.sentence.words) <= BRIEF

    @cached_property
    def is_contrary(self) -> bool:
        return self.is_brief and _has(CONTRARY, self.own)

    @cached_property
    def is_unusual(self) -> bool:
        return self.is_brief and self.sentence.odds.get("other", 1) < UNUSUAL

    @cached_property
    def is_of_others(self) -> bool:
        """Whether a rule has read it as being about someone else."""
        return any(one.third_party for one in self.sentence.read)

    @cached_property
    def slots(self) -> set[str]:
        """Those that it bears on by its kind, unless a rule has settled them."""
        likely = [kind for kind in SLOTS_OF_NEWS if self.sentence.chance(kind) >= LIKELY]
        found = {slot for kind in likely for slot in SLOTS_OF_NEWS[kind]}
        if self.own_terms & EATING and (self.is_contrary or self.says_it_ended):
            found.add(DIET)
        return found - {one.slot for one in self.sentence.read if not one.inferred}


def link(
    ledger: LedgerWriter, message: Message, earlier: Sequence[Message], said: Sequence[Sentence]
) -> None:
    """Call it once what the message itself gives has been admitted."""
    before = _burst_before(message, earlier)
    for sentence in said:
        passage = Passage(sentence, before if sentence is said[0] else [])
        is_news = passage.slots or passage.says_it_ended or passage.follows_an_ending
        may_be = is_news or passage.is_contrary or passage.is_unusual
        if not may_be or len(sentence.words) > LONGEST_SENTENCE:
            continue
        if not sentence.clauses and not (passage.before and before[-1].role == Role.PERSONA):
            continue  # a joke or a supposition; a bare "yeah" has no clause either
        news = next(iter(_drawn_from(message.pk, sentence.quote.start, sentence.quote.end)), None)
        wanted = passage.slots | ({slots.HOME} if news and news.slot == slots.HOME else set())
        found = _candidates(message, passage, wanted)
        for memory in [one for one in found if _is_changed(one, passage, wanted)][:MOST_LINKED]:
            _store(memory, passage)
            if news and _is_in_doubt(memory, news, passage):
                slots.doubt(ledger, memory, news)


def speaks_of_an_end(message: Message) -> bool:
    return _has(ENDING, message.text.body)


def is_outlived(member: Member, proposal: Proposal) -> bool:
    """Whether it infers a cat from "my cat", when the one that is known may have died."""
    if not (proposal.inferred and proposal.entities and proposal.slot in HOUSEHOLD):
        return False
    keys = [slot_key(member.pk, slot) for slot in HOUSEHOLD]
    over = Q(later_words__isnull=False) | Q(status=Status.SUPERSEDED, superseded_by=None)
    lost = member.memories.filter(over, slot_key__in=keys).with_text().distinct()
    return any(proposal.value in _roles(one) for one in lost[:MOST_CANDIDATES])


@sql.compiled
def _drawn_from(message_id: int, start: int, end: int) -> QuerySet[Memory]:
    quotes = Evidence.objects.filter(message=message_id, start__lt=end, end__gt=start)
    drawn = Memory.objects.filter(pk__in=quotes.values("memory"), origin=Origin.ENCODER)
    return drawn.active().filter(kind=Kind.FACT).with_text().order_by("pk")[:1]


def _candidates(message: Message, passage: Passage, wanted: set[str]) -> Iterator[Memory]:
    """The facts, promises and messages that share a word or a slot with it, latest first."""
    where = (message.member_id, message.pk, message.sent_at, term_ids(passage.terms) or [NO_KEY])
    yield from _derived(*where, [slot_key(message.member_id, one) for one in wanted] or [NO_KEY])
    if _has(ENDING, passage.own):
        burst = {one.pk for one in passage.before}
        yield from (one for one in _lines(*where) if one.message_id not in burst)


@sql.compiled
def _derived(
    member_id: int, message_id: int, at: datetime, term_keys: list[int], slot_keys: list[int]
) -> QuerySet[Memory]:
    theirs = _standing(at).filter(member=member_id, kind__in=(Kind.FACT, Kind.PROMISE))
    others = theirs.derived().filter(closed_at=None).exclude(evidence__message=message_id)
    near = Q(search__terms__has_any=term_keys) | Q(slot_key__in=slot_keys)
    return others.filter(near)[:MOST_CANDIDATES]


@sql.compiled
def _lines(member_id: int, message_id: int, at: datetime, term_keys: list[int]) -> QuerySet[Memory]:
    theirs = Memory.objects.filter(member=member_id).order_by("-revision")
    latest = _standing(at).filter(pk__in=theirs.values("pk")[:MESSAGES_LOOKED_BACK])
    lines = latest.filter(kind=Kind.EPISODE, speaker=Role.USER, search__terms__has_any=term_keys)
    return lines.filter(Q(stated_at__lt=at) | Q(message__lt=message_id))[:MOST_CANDIDATES]


def _standing(at: datetime) -> MemoryQuerySet:
    real = Memory.objects.active().filter(fiction=False, stated_at__lte=at)
    return real.with_text().order_by("-stated_at")


def _is_changed(memory: Memory, passage: Passage, wanted: set[str]) -> bool:
    held = set(terms(memory.body)) - _no_subject()
    shared = held & passage.own_terms
    if memory.slot == slots.BOUNDARIES or relations.differ(_roles(memory), _roles_in(passage.own)):
        return False
    if memory.message_id:
        is_named = any(map(frequency.is_unknown, _spelled(shared, passage.own)))
        is_restated = len(shared) > 1 and 2 * len(shared) > len(held)
        return len(words(memory.body)) <= LONGEST_SENTENCE and (is_named or is_restated)
    names = {term for name in _names(memory) for term in terms(name)}
    if names & passage.own_terms and (passage.says_it_ended or passage.is_unusual):
        return True
    if names & passage.terms and (passage.says_it_ended or passage.follows_an_ending):
        return True
    if memory.slot in wanted:
        return not _is_the_same_home(memory, passage) and not passage.is_of_others
    value = set(terms(memory.value))
    if value and value <= shared and memory.slot not in HOUSEHOLD and passage.is_contrary:
        return True
    is_in_role = not set(_roles(memory)).isdisjoint(_roles_in(passage.own)) and passage.is_brief
    is_meant = is_in_role or len(shared) > 1 or (value and value <= shared)
    return passage.says_it_ended and bool(is_meant or distinctive(shared, passage.own))


def _is_the_same_home(memory: Memory, passage: Passage) -> bool:
    """Whoever lives in Austin also lives in Texas."""
    places = gazetteer.named_in(passage.own) if memory.slot == slots.HOME else []
    return {gazetteer.relation(one, memory.value) for one in places} == {gazetteer.Relation.NESTED}


def _is_in_doubt(memory: Memory, news: Memory, passage: Passage) -> bool:
    """Whether a person should be asked to settle it."""
    if memory.kind != Kind.FACT or slots.last_said(memory) > news.stated_at:
        return False
    if memory.slot == news.slot == slots.HOME:
        return True
    kinds = {kind for kind in passage.sentence.odds if passage.sentence.chance(kind) >= SURE}
    is_a_pet = memory.slot == "user.pets" and "died" in kinds
    is_a_partner = "split" in kinds and not PARTNERS.isdisjoint(_roles(memory))
    in_slot = any(memory.slot in SLOTS_OF_NEWS.get(kind, ()) for kind in kinds)
    return is_a_pet or is_a_partner or in_slot


def _store(memory: Memory, passage: Passage) -> None:
    """The messages that stated the memory get the link too, so that neither is given alone."""
    sources = Memory.objects.filter(
        message__citations__memory=memory, speaker=Role.USER, status=Status.ACTIVE
    )
    held = set(terms(memory.body))
    led_up = [
        Quote(one.pk, 0, len(one.text.body))
        for one in passage.before
        if one.sent_at >= memory.stated_at and quoting.own_words(one.text.body) == one.text.body
        if _has(ENDING, one.text.body) or held.intersection(terms(one.text.body))
    ]
    cited = {memory.message_id, *memory.evidence.values_list("message", flat=True)}
    LaterWords.objects.bulk_create(
        (
            LaterWords(memory=one, message_id=quote.turn_id, start=quote.start, end=quote.end)
            for one in [memory, *sources]
            for quote in [*led_up, passage.sentence.quote]
            if quote.turn_id not in cited
        ),
        ignore_conflicts=True,
    )


def _burst_before(message: Message, earlier: Sequence[Message]) -> list[Message]:
    """The member's brief lines before a brief one, with a question that it answers."""
    burst = [message]
    for one in reversed(earlier):
        is_its_question = burst == [message] and "?" in one.text.body
        is_near = burst[0].sent_at - one.sent_at <= BURST_GAP and len(burst) < MOST_IN_A_BURST
        is_brief = max(len(words(line.text.body)) for line in (one, message)) <= BRIEF
        if not (is_near and is_brief and (one.role == Role.USER or is_its_question)):
            break
        burst.insert(0, one)
    return burst[:-1]


@cache
def _no_subject() -> frozenset[str]:
    """Not on import: reading words with accents takes the word lists, which are slow to load."""
    return frozenset(terms(" ".join(entries("endings")))) | frozenset(stems(DATE_WORDS))


def _names(memory: Memory) -> list[str]:
    """Of the people and pets that it is about."""
    if named := memory.text.details.get("entities"):
        theirs = [one for one in named if one["type"] in ("person", "pet")]
        return [one["name"] for one in theirs if one["name"].lower() not in ROLES]
    return [word for word in memory.body.split()[1:] if word.istitle() and _is_rare(word.lower())]


def _roles(memory: Memory) -> list[str]:
    return _roles_in(memory.body)


def _roles_in(text: str) -> list[str]:
    return [word for word in words(text) if word in ROLES]


def _spelled(some_terms: set[str], text: str) -> list[str]:
    return [word for word in words(text) if word.isalpha() and some_terms.issuperset(stems([word]))]


def _is_rare(word: str) -> bool:
    return len(word) > 3 and word.isalpha() and not frequency.is_familiar(word)


def _has(pattern: regex.Pattern[str], text: str) -> bool:
    return bool(pattern.search(text.lower().replace("'", "").replace("’", "")))
