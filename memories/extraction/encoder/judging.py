"""What the encoder makes of a text, and writing that down. It can only tighten privacy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import or_
from uuid import UUID

from django.db.models import Q, QuerySet

from memories.backends import encoder, sentences
from memories.backends.sentences import Sentence
from memories.ledger.writer import LedgerWriter
from memories.models import Evidence, Guild, Member, Memory, Message, SearchEntry
from memories.privacy import topics
from memories.privacy.protection import Protection
from memories.privacy.sensitivity import sensitive_topic
from memories.vocabulary import EXTRACTED, GOVERNED, Action, Kind, Privacy, Role, Status
from memories.writeback import restriction

REASON = "Sensitive, by its meaning"


@dataclass(frozen=True)
class Judgement:
    sentences: list[Sentence]
    protections: list[Protection]  # one for each sentence

    @property
    def whole(self) -> Protection:
        return reduce(or_, self.protections, Protection())

    def between(self, start: int, end: int) -> Protection:
        paired = zip(self.sentences, self.protections, strict=True)
        quoted = [its for sentence, its in paired if sentence.start < end and start < sentence.end]
        return reduce(or_, quoted, Protection())


def judge(texts: Sequence[str], guild: Guild) -> list[Judgement]:
    """Slow, so call it outside locks."""
    read = sentences.read(texts)
    every = sentences.vectors_of([sentence for text in read for sentence in text])
    found = iter(topics.topics_of(every, guild))
    return [
        Judgement(text, [_protection(sentence, next(found), guild) for sentence in text])
        for text in read
    ]


def read_entry(text: str) -> list[Sentence]:
    """Words that a person enters, for `protection_of`. Slow, so call it outside locks."""
    try:
        return sentences.read([text])[0] if encoder.is_available() else []
    except encoder.EncoderError:
        return []


def protection_of(read: list[Sentence], guild: Guild) -> Protection:
    found = topics.topics_of(sentences.vectors_of(read), guild) if read else []
    return Judgement(read, list(map(partial(_protection, guild=guild), read, found))).whole


def is_personal(kind: str, member: Member) -> bool:
    """Lore is nobody's secret."""
    return kind not in {*GOVERNED, Kind.FRAGMENT} and not member.is_guild_owner


def record(ledger: LedgerWriter, judged: Mapping[Memory, Judgement]) -> None:
    """Store their vectors and guard the sensitive. Pass over any that has had new text since."""
    now = Memory.objects.surviving().with_text().in_bulk([memory.pk for memory in judged])
    entries = []
    for read, judgement in judged.items():
        if (memory := now.get(read.pk)) and memory.text_id == read.text_id:
            vector = encoder.pack(sentences.mean_of(judgement.sentences))
            entries.append(SearchEntry(memory_id=memory.pk, meaning=vector))
            if judgement.whole.sensitive and _is_judged_by_its_text(memory, ledger):
                _guard(ledger, memory, judgement)
    SearchEntry.objects.bulk_update(entries, ["meaning"])
    release(ledger, [entry.memory_id for entry in entries])


def release(ledger: LedgerWriter, memory_ids: Sequence[UUID]) -> None:
    """Let other rooms have them, and tell the indexes. This is no change of theirs, so no event."""
    if Memory.objects.filter(pk__in=memory_ids).update(unjudged=False, revision=ledger.revision):
        ledger.member.revision = ledger.revision
        ledger.member.save(update_fields=["revision"])


def guard_reply(ledger: LedgerWriter, reply: Memory, answered: Memory) -> None:
    """A reply to something sensitive speaks of it, in words of its own."""
    protection = replace(restriction.own_protection(answered), privacy=Privacy.PRIVATE)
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
    if memory.speaker == Role.USER:
        for reply in _replies_to(memory.message):
            guard_reply(ledger, reply, memory)


def _quotes_of(episode: Memory) -> QuerySet[Evidence]:
    quotes = Evidence.objects.filter(message=episode.message, memory__member=episode.member_id)
    return quotes.exclude(memory__kind__in=GOVERNED).select_related("memory")


def _replies_to(message: Message) -> list[Memory]:
    later = Q(sent_at__gt=message.sent_at) | Q(sent_at=message.sent_at, pk__gt=message.pk)
    talk = Message.objects.filter(later, member_id=message.member_id, room_id=message.room_id)
    following = talk.order_by("sent_at", "pk").values("pk")[:1]
    return list(Memory.objects.filter(message__in=following, speaker=Role.PERSONA))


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
