"""Which sentences of a reply speak of a memory or a message, and so share its fate."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models import QuerySet

from memories import sql
from memories.analysis import Analysis
from memories.backends import embedder
from memories.batching import batched
from memories.language import masking
from memories.language.marks import PROPER_NAME
from memories.language.masking import Span
from memories.language.terms import terms
from memories.links import Echoed
from memories.models import Answer, Echo, Memory, Message, RecallLog, SearchEntry
from memories.models.memory import Traits
from memories.policy import Policy
from memories.privacy.disclosures import disclosure_of
from memories.privacy.exposure import Withheld, kept_from_others
from memories.privacy.fingerprints import Fingerprint, distinctive, stems_in
from memories.sql import statements
from memories.vocabulary import NEVER_ECHOED

DISCLOSURE, TRAITS = 2, 6
WORDS_IN_COMMON = 2  # one is chance, unless it is a name or all that the memory has
SAME_MEANING = 0.5  # a cosine


def withheld(reply_ids: Sequence[int], policy: Policy) -> set[int]:
    """Those of the messages that repeat what another member now keeps from the others."""
    found = set()
    for some in batched(reply_ids if policy.community_memory != "off" else ()):
        for row in sql.fetch(statements.ECHOED.format(", ".join(["%s"] * len(some))), some):
            disclosure = disclosure_of(row[DISCLOSURE:TRAITS], shared=True)
            reason = kept_from_others(Traits(*row[TRAITS:]), disclosure)
            if row[1] or reason not in (None, Withheld.INSTRUCTION):
                found.add(row[0])
    return found


def by_words(reply: Analysis, given: Iterable[Memory], heard: str) -> Iterator[Echoed]:
    """Of the memories that a reply was given. It has the words in `heard` from elsewhere."""
    fresh = distinctive(reply.stems - stems_in(heard))
    names = frozenset(terms(" ".join(PROPER_NAME.findall(reply.text))))
    for memory in given:
        if fresh.isdisjoint(stems_in(f"{memory.body} {memory.value}")):
            continue  # as most are, and a fingerprint takes longer to make
        telling = Fingerprint.of(memory.body, memory.value).rare
        for sentence in reply.sentences if telling & fresh else ():
            shared = telling & fresh & sentence.stems
            if shared & names or len(shared) >= min(WORDS_IN_COMMON, len(telling)):
                yield Echoed(memory.pk, *sentence.span)


def by_meaning(read: Mapping[Message, Analysis]) -> dict[Message, list[Echoed]]:
    """For each sentence of a reply, the memory that it is nearest to of those that it was given,
    if it is near, and nearer than to what it answers. Call it outside locks."""
    found: dict[Message, list[Echoed]] = {}
    for reply, said in read.items():
        receipts = _given(reply.recall_id, reply.member.guild_id) if reply.recall_id else []
        ids = [UUID(pk) for given in receipts for pk, _ in given]
        stored = dict(_vectors(ids, embedder.embedder_id())) if ids and said.encoded else {}
        asked = [embedder.for_query(one.text, one.vector) for one in said.encoded] if stored else []
        if not asked or any(vector is None for vector in asked):
            continue
        cosines = np.array(asked) @ embedder.unpack(list(stored.values())).T
        least = np.maximum(SAME_MEANING, _nearness_to_answered(reply, said, read))
        found[reply] = [
            Echoed(list(stored)[its.argmax()], *sentence.span)
            for sentence, its, enough in zip(said.encoded, cosines, least, strict=True)
            if its.max() >= enough
        ]
    return found


def _nearness_to_answered(
    reply: Message, said: Analysis, read: Mapping[Message, Analysis]
) -> np.ndarray:
    answered = _answered_by(reply.pk)
    vectors = [one.vector for message, one in read.items() if message.pk in answered]
    if answered and embedder.is_local():
        stored = _vectors_of_messages(answered, embedder.embedder_id())
        vectors += [embedder.unpack([one])[0] for one in stored]
    nearness = [said.vectors @ vector for vector in vectors if vector is not None]
    return np.max([np.zeros(len(said.encoded)), *nearness], axis=0)


@sql.compiled
def _given(recall_id: UUID, guild_id: int) -> QuerySet[RecallLog, Any]:
    return RecallLog.objects.filter(pk=recall_id, guild=guild_id).values_list("given", flat=True)


@sql.compiled
def _vectors(memory_ids: list[UUID], embedder_id: int) -> QuerySet[SearchEntry, tuple[UUID, Any]]:
    entries = SearchEntry.objects.filter(memory__in=memory_ids, embedder=embedder_id)
    return entries.exclude(memory__kind__in=NEVER_ECHOED).values_list("pk", "vector")


@sql.compiled
def _answered_by(reply_id: int) -> QuerySet[Answer, int]:
    return Answer.objects.filter(reply=reply_id).values_list("message", flat=True)


@sql.compiled
def _vectors_of_messages(message_ids: list[int], embedder_id: int) -> QuerySet[SearchEntry, Any]:
    entries = SearchEntry.objects.filter(memory__message__in=message_ids, embedder=embedder_id)
    return entries.values_list("vector", flat=True)


def about_what_is_lost(reply: str, left: str, lost: str = "", *, names: str = "") -> list[Span]:
    """The sentences of a reply to take out when what it speaks of is left with only `left`.

    A reply can speak of a thing in any words. So a sentence stays only if it takes up a word that
    is left, and none that is lost. The `names` of the two speakers count for neither.
    """
    kept = distinctive(terms(left), left) - stems_in(names)
    gone = distinctive(terms(lost), lost) - stems_in(f"{left} {names}")
    return [
        span
        for span in masking.sentences(reply)
        if not kept & (heard := stems_in(reply[slice(*span)])) or gone & heard
    ]


def standing() -> QuerySet[Echo]:
    found = Echo.objects.filter(erasure=None).exclude(reply__text__salt="")
    return found.select_related("reply__text", "reply__episode", "reply__persona")


def of_lost_words(left: Mapping[Memory, str], among: QuerySet[Echo]) -> list[Echo]:
    """The echoes of what these memories lose, when each is left with only this text."""
    by_id = {memory.pk: memory for memory in left}
    found = []
    for ids in batched(list(by_id)):
        for echo in among.filter(source__in=ids).order_by("pk"):
            source, said = by_id[echo.source_id], echo.reply.text.body[echo.start : echo.end]
            echo.source = source
            if _loses_words(source.body, left[source]) and about_what_is_lost(
                said, left[source], source.body
            ):
                found.append(echo)
    return found


def in_others_turns(left: Mapping[Memory, str], member_id: int) -> list[Echo]:
    return of_lost_words(left, standing().exclude(reply__member=member_id))


def left_of_episodes(left: Mapping[Message, str]) -> dict[Memory, str]:
    return {one.episode: text for one, text in left.items() if hasattr(one, "episode")}


def _loses_words(text: str, left: str) -> bool:
    return not left or not set(terms(text)) <= set(terms(left))
