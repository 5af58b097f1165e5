"""Looking up where a memory shows: its source messages, the persona's echoes, and shared words."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from uuid import UUID

from django.db.models import Q, QuerySet

from memories import links, sql
from memories.batching import batched
from memories.language import wording
from memories.language.terms import STOPWORDS, term_ids, unaccented
from memories.models import Answer, Echo, Evidence, Member, Memory, Message
from memories.models.memory import MemoryQuerySet
from memories.privacy.fingerprints import Fingerprint, stems_in
from memories.vocabulary import Kind, Privacy, Role, Status

TERMS_TO_SEARCH = 24  # with more, reading the whole index is quicker
LATEST = 200


def fingerprint_of(memory: Memory, member: Member) -> Fingerprint:
    names = [member.display_name, memory.persona.name if memory.persona else ""]
    return Fingerprint.of(memory.body, memory.value, ignoring=names)


def source_messages(memory: Memory) -> list[Message]:
    # Listed first: as a subquery beside an OR, they would have every message read.
    cited = [*filter(None, [memory.message_id]), *cited_by(memory.pk)]
    return _own_messages(memory.member_id, cited) if cited else []


@sql.compiled
def cited_by(memory_id: UUID) -> QuerySet[Evidence, int]:
    return Evidence.objects.filter(memory=memory_id).values_list("message_id", flat=True)


@sql.compiled
def _own_messages(member_id: int, ids: list[int]) -> QuerySet[Message]:
    # A lesson for everyone may cite a member's messages, and has no say over them.
    own = Message.objects.filter(pk__in=ids, member_id=member_id).exclude(text__salt="")
    return own.select_related("text", "episode__text").order_by("sent_at", "pk")


def successors(memories: Sequence[Memory]) -> set[UUID]:
    found: set[UUID] = set()
    frontier = {memory.superseded_by_id for memory in memories if memory.superseded_by_id}
    while frontier:
        found |= frontier
        later = Memory.objects.filter(pk__in=frontier, superseded_by__isnull=False)
        frontier = set(later.values_list("superseded_by", flat=True)) - found
    return found


def citations(member: Member, message_ids: Iterable[int]) -> list[Evidence]:
    quotes = Evidence.objects.filter(sql.unindexed("memory__member", member.pk))
    quotes = quotes.exclude(memory__text__salt="").order_by("pk")
    quotes = quotes.select_related("memory__text", "memory__persona", "message__episode")
    return [one for ids in batched(message_ids) for one in quotes.filter(message__in=ids)]


def first_cited(memory: Memory) -> set[int]:
    created = memory.events.get(seq=memory.first_seq)
    return {message_id for message_id, _, _ in created.data.get("cite", ())}


def echoes(messages: Sequence[Message], fingerprint: Fingerprint) -> list[Message]:
    """The persona's answers to these messages that pick up the telling words."""
    asked = [message.pk for message in messages if fingerprint.telling]
    return [
        reply
        for ids in batched(asked)
        for reply in links.replies_to(ids).select_related("text", "episode__text")
        if hasattr(reply, "episode") and fingerprint.is_echoed_in(stems_in(reply.text.body))
    ]


def around(member: Member, some: Collection[Memory]) -> MemoryQuerySet:
    """These, the member's latest memories, and their facts: what a search under a lock may read."""
    theirs = Memory.objects.filter(member=member)
    latest = theirs.order_by("-revision").values("pk")[:LATEST]
    facts = theirs.derived().filter(kind=Kind.FACT).values("pk")
    return Memory.objects.filter(
        Q(pk__in=[one.pk for one in some]) | Q(pk__in=latest) | Q(pk__in=facts)
    )


def worded_alike(memories: MemoryQuerySet, originals: Sequence[Memory]) -> Iterator[Memory]:
    """Those with the wording or the claim of any of the originals."""
    memories = memories.surviving().exclude(kind=Kind.SUMMARY).with_text().order_by("first_seq")
    for some in batched(originals):
        claims = [one.claim_key for one in some if one.claim_key]
        wordings = [wording.key_of(one.speaker, one.body) for one in some]
        yield from memories.filter(Q(search__wording__in=wordings) | Q(claim_key__in=claims))


def follow_something_withheld(memories: Sequence[Memory]) -> bool:
    """Whether any is a reply that answers or repeats what a person has ruled on."""
    replies = [one.message_id for one in memories if one.message_id and one.speaker != Role.USER]
    return any(_answering_the_withheld(ids) or _repeating(ids) for ids in batched(replies))


def _is_ruled_on(memory: str) -> Q:
    ruled_on = {"status": Status.HIDDEN, "restricted_by__isnull": False, "protected": True}
    ruled_on |= {"privacy": Privacy.SECRET}
    return Q(**{f"{memory}__{name}": value for name, value in ruled_on.items()}, _connector=Q.OR)


@sql.compiled
def _answering_the_withheld(reply_ids: list[int]) -> QuerySet[Answer, int]:
    withheld = _is_ruled_on("message__episode") | _is_ruled_on("message__citations__memory")
    # One that is out of recall already is not hidden with what it states.
    withheld |= Q(message__episode__status__in=[one for one in Status if one != Status.ACTIVE])
    answers = Answer.objects.filter(withheld, reply__in=reply_ids)
    return answers.values_list("pk", flat=True)[:1]


@sql.compiled
def _repeating(reply_ids: list[int]) -> QuerySet[Echo, int]:
    repeats = Echo.objects.filter(_is_ruled_on("source"), reply__in=reply_ids)
    return repeats.values_list("pk", flat=True)[:1]


def sharing(
    memories: MemoryQuerySet, fingerprints: Sequence[Fingerprint]
) -> Iterator[tuple[Memory, frozenset[str]]]:
    """Those that hold a telling word of any of these, each with all its stems.

    A message must hold enough of them to state it.
    """
    telling = frozenset().union(*(fingerprint.telling for fingerprint in fingerprints))
    memories = memories.surviving().with_text().order_by("first_seq")
    candidates = memories = memories.exclude(kind=Kind.SUMMARY)  # they go with their sources
    is_narrowed = len(telling) <= TERMS_TO_SEARCH and not telling & STOPWORDS
    if is_narrowed:
        candidates = memories.filter(search__terms__has_any=term_ids(telling))
    found: Iterable[Memory] = candidates
    if len(telling) > 1 or not is_narrowed:  # many candidates may state nothing
        near = batched(_near(candidates, fingerprints))
        found = (memory for ids in near for memory in memories.filter(pk__in=ids))
    for memory in found:
        heard = stems_in(" ".join([memory.body, *_named_in(memory)]))
        if telling & heard:
            yield memory, heard


def _near(memories: MemoryQuerySet, fingerprints: Sequence[Fingerprint]) -> list[UUID]:
    """All but the messages whose search terms show that they state none of these."""
    wanted = [
        # The index has no stopwords, so any message may hold those.
        (_in_any_spelling(one.telling), one.least_telling - len(one.telling & STOPWORDS))
        for one in fingerprints
        if one.telling
    ]
    near = []
    for pk, message_id, terms in memories.values_list("pk", "message_id", "search__terms"):
        held = set(terms.split()) if message_id and terms is not None else None
        if held is None or any(len(ids & held) >= least for ids, least in wanted):
            near.append(pk)
    return near


def _in_any_spelling(some_terms: frozenset[str]) -> set[str]:
    return set(map(str, term_ids({*some_terms, *map(unaccented, some_terms)})))


def one_quotes_another(memory: Memory, others: Sequence[Memory]) -> bool:
    """Whether the memory quotes any of the others, or any of them quotes it."""
    messages = [other.message_id for other in others if other.message_id]
    quoting = Q(memory=memory, message__in=messages)
    quoted = Q(memory__in=others, message=memory.message_id or 0)
    return Evidence.objects.filter(quoting | quoted).exists()


def _named_in(memory: Memory) -> list[str]:
    details = memory.text.details
    names = [entity[part] for entity in details.get("entities", ()) for part in ("name", "of")]
    return [*names, *details.get("keywords", ()), *details.get("secondary_keywords", ())]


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
