"""What the encoder makes of a text, and writing that down. It can only tighten privacy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from uuid import UUID

from django.db.models import QuerySet

from memories import links, sql
from memories.analysis import Analysis, Sentence
from memories.language.sensitivity import sensitive_topic
from memories.ledger import projections
from memories.ledger.writer import LedgerWriter
from memories.models import Evidence, Guild, Member, Memory, SearchEntry
from memories.privacy import topics
from memories.privacy.protection import Protection
from memories.vocabulary import EXTRACTED, GOVERNED, Action, Kind, Privacy, Role, Status
from memories.writeback import restriction

REASON = "Sensitive, by its meaning"


@dataclass(frozen=True)
class Judgement:
    analysis: Analysis
    protections: list[Protection]  # one for each encoded sentence

    @property
    def whole(self) -> Protection:
        return reduce(or_, self.protections, Protection())

    def between(self, start: int, end: int) -> Protection:
        paired = zip(self.analysis.encoded, self.protections, strict=True)
        quoted = [its for sentence, its in paired if sentence.start < end and start < sentence.end]
        return reduce(or_, quoted, Protection())


def judge(analyses: Sequence[Analysis], guild: Guild) -> list[Judgement]:
    own = topics.own_topics(guild) if any(one.encoded for one in analyses) else []
    return [
        Judgement(
            one,
            [
                _protection(sentence, topic, guild)
                for sentence, topic in zip(one.encoded, topics.topics_of(one, own), strict=True)
            ],
        )
        for one in analyses
    ]


def protection_of(said: Analysis, kind: str, member: Member) -> Protection:
    """For words that a person enters."""
    return judge([said], member.guild)[0].whole if is_personal(kind, member) else Protection()


def is_personal(kind: str, member: Member) -> bool:
    """Whether this is about a person. A guild's own fragments are not, so they stay public."""
    return kind not in {*GOVERNED, Kind.FRAGMENT} and not member.is_guild_owner


def record(ledger: LedgerWriter, judged: Mapping[Memory, Judgement]) -> None:
    """Store their vectors and guard the sensitive. Pass over any that has had new text since."""
    now = {memory.pk: memory for memory in _surviving([memory.pk for memory in judged])}
    current = [
        (memory, judgement)
        for read, judgement in judged.items()
        if (memory := now.get(read.pk)) and memory.text_id == read.text_id
    ]
    for memory, judgement in current:
        if judgement.whole.sensitive and _is_judged_by_its_text(memory, ledger):
            _guard(ledger, memory, judgement)
    answered = [one for one, _ in current if one.sensitive and one.speaker == Role.USER]
    _guard_replies(ledger, [one for one in answered if one.message_id])
    for memory, judgement in current:
        if fields := projections.vector_fields(judgement.analysis):
            sql.update(SearchEntry, [memory.pk], **fields)
    ledger.touch([memory.pk for memory, _ in current], unjudged=False, may_be_blocked=False)


@sql.compiled
def _surviving(ids: list[UUID]) -> QuerySet[Memory]:
    return Memory.objects.filter(pk__in=ids).surviving().with_text()


def _guard_replies(ledger: LedgerWriter, episodes: Sequence[Memory]) -> None:
    """A reply speaks of what it answers, in words of its own."""
    for episode in episodes:
        protection = restriction.own_protection(episode)
        replies = Memory.objects.filter(message__in=links.replies_to([episode.message_id or 0]))
        for reply in replies.filter(member=ledger.member):
            for memory in [reply, *(quote.memory for quote in _quotes_of(reply))]:
                _tighten(ledger, memory, protection)


def _protection(sentence: Sentence, topic: str, guild: Guild) -> Protection:
    # Words that name the topic have guarded it already, and can tell which clause it is in.
    is_guarded = topic not in ("", topics.GUILDS_OWN) and sensitive_topic(sentence.text)
    return Protection.of_topic("" if is_guarded else topic, guild.policy)


def _is_judged_by_its_text(memory: Memory, ledger: LedgerWriter) -> bool:
    """What was extracted from an ordinary message is ordinary."""
    if not is_personal(memory.kind, ledger.member):
        return False
    if memory.origin in EXTRACTED:
        sources = memory.evidence.filter(message__episode__sensitive=True)
        return not memory.sensitive and sources.exists()
    return not _was_set_by_hand(memory)


def _guard(ledger: LedgerWriter, memory: Memory, judgement: Judgement) -> None:
    _tighten(ledger, memory, judgement.whole)
    if memory.message is None:
        return
    for quote in _quotes_of(memory):
        _tighten(ledger, quote.memory, judgement.between(quote.start, quote.end))


def _quotes_of(episode: Memory) -> QuerySet[Evidence]:
    quotes = Evidence.objects.filter(message=episode.message, memory__member=episode.member_id)
    return quotes.exclude(memory__kind__in=GOVERNED).select_related("memory")


def _tighten(ledger: LedgerWriter, memory: Memory, protection: Protection) -> None:
    if memory.status != Status.ERASED and protection.sensitive and not _was_set_by_hand(memory):
        restriction.tighten(ledger, memory, protection, reason=REASON)


def _was_set_by_hand(memory: Memory) -> bool:
    """Whether a person has made it public, since its words last changed."""
    if memory.seq == memory.first_seq:
        return False
    for event in memory.events.order_by("-seq"):
        if event.action == Action.EDITED:
            return False
        if event.action == Action.ADJUSTED and event.data["set"].get("privacy") == Privacy.PUBLIC:
            return True
    return False
