"""Where else a memory shows: its source messages, the persona's echoes, and other mentions."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import takewhile

from django.db.models import Q

from memories.language.terms import STOPWORDS, term_ids
from memories.models import Evidence, Member, Memory, Message
from memories.privacy.fingerprints import Fingerprint, stems_in
from memories.vocabulary import SHARED_HISTORY, Kind, Role

REPLIES_THAT_ECHO = 4
REPLY_WITHIN = timedelta(hours=6)
TERMS_TO_SEARCH = 12


@dataclass(frozen=True)
class Traces:
    sources: list[Memory]
    replies: list[Memory]  # answers to a source that pick up its words
    mentions: list[Memory]  # any other message that tells it
    learned: list[Memory]  # not messages: context and history that tell it, and facts about it

    def messages(self) -> list[Memory]:
        return self.sources + self.replies + self.mentions

    def all(self) -> list[Memory]:
        return self.messages() + self.learned


def fingerprint_of(memory: Memory, member: Member) -> Fingerprint:
    names = [member.display_name, memory.persona.name if memory.persona else ""]
    return Fingerprint.of(memory.body, memory.value, ignoring=names)


def source_messages(memory: Memory) -> list[Message]:
    # Listed first: as a subquery beside an OR, they would have every message read.
    cited = Q(pk__in=[memory.message_id, *memory.evidence.values_list("message_id", flat=True)])
    return list(Message.objects.filter(cited).select_related("text").order_by("sent_at", "pk"))


def trace(memory: Memory, fingerprint: Fingerprint) -> Traces:
    episodes = Memory.objects.surviving().with_text().exclude(pk=memory.pk)
    # A lesson for everyone may cite a member's messages, and has no say over them.
    messages = [one for one in source_messages(memory) if one.member_id == memory.member_id]
    sources = list(episodes.filter(message__in=messages))
    seen = {memory.pk, *(episode.pk for episode in sources)}
    replies = [episode for episode in echoes(messages, fingerprint) if episode.pk not in seen]
    seen |= {episode.pk for episode in replies}
    others = [other for other in telling(memory.member_id, fingerprint) if other.pk not in seen]
    mentions = [other for other in others if other.kind == Kind.EPISODE]
    return Traces(
        sources, replies, mentions, [one for one in others if _is_about(one, fingerprint)]
    )


def echoes(messages: list[Message], fingerprint: Fingerprint) -> list[Memory]:
    """The persona's answers to these messages that pick up the telling words."""
    answers = [reply.pk for message in messages for reply in _replies_to(message)]
    episodes = Memory.objects.surviving().with_text().filter(message__in=answers)
    return [episode for episode in episodes if fingerprint.is_echoed_in(stems_in(episode.body))]


def drawn_from(episodes: list[Memory], among: list[Memory]) -> list[Memory]:
    """Those that quote one of the episodes."""
    quoting = Evidence.objects.filter(memory__in=among).values_list("memory_id", "message_id")
    messages = {episode.message_id for episode in episodes}
    found = {memory_id for memory_id, message_id in quoting if message_id in messages}
    return [memory for memory in among if memory.pk in found]


def telling(member_id: int, fingerprint: Fingerprint) -> Iterator[Memory]:
    """Every surviving memory of the member whose text tells it."""
    candidates = Memory.objects.filter(member_id=member_id).surviving().with_text()
    if len(fingerprint.telling) <= TERMS_TO_SEARCH and not fingerprint.telling & STOPWORDS:
        shares_a_term = Q(pk=None)
        for term_id in term_ids(fingerprint.telling):
            shares_a_term |= Q(search__terms__has_all=[term_id])
        candidates = candidates.filter(shares_a_term)
    for candidate in candidates.order_by("first_seq").iterator():
        if fingerprint.is_stated_in(stems_in(candidate.body)):
            yield candidate


def _is_about(other: Memory, fingerprint: Fingerprint) -> bool:
    """Fleur's age is about Fleur, but an allergy to cats is not about liking them."""
    if other.kind == Kind.FACT:
        subject = other.slot.partition(":")[2].partition(".")[0]
        return fingerprint.is_stated_in(stems_in(subject))
    return other.kind == Kind.CONTEXT or other.kind in SHARED_HISTORY


def _replies_to(message: Message) -> Iterator[Message]:
    following = Message.objects.filter(
        Q(sent_at__gt=message.sent_at) | Q(sent_at=message.sent_at, pk__gt=message.pk),
        member_id=message.member_id,
        room_id=message.room_id,
        sent_at__range=(message.sent_at, message.sent_at + REPLY_WITHIN),
    ).order_by("sent_at", "pk")[: 2 * REPLIES_THAT_ECHO]
    # People send several lines before the persona answers them all.
    from_first_answer = list(following)
    while from_first_answer and from_first_answer[0].role == Role.USER:
        del from_first_answer[0]
    return takewhile(lambda one: one.role == Role.PERSONA, from_first_answer[:REPLIES_THAT_ECHO])


def outdated_fingerprint(memory: Memory, successor: Memory | None, names: list[str]) -> Fingerprint:
    """What the memory said that its successor does not."""
    if successor is None:
        return Fingerprint.of(memory.body, memory.value, ignoring=names)
    if successor.value and successor.value == memory.value:  # Fleur is a cat, not a dog
        return Fingerprint.of(memory.body, ignoring=[*names, successor.body])
    # "Leeds, not York" still names York, so a successor's value counts before its text.
    return Fingerprint.of(
        memory.body, memory.value, ignoring=[*names, successor.value or successor.body]
    )
