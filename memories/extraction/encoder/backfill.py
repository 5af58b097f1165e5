"""Reading what is stored and not yet judged, or whose vector is missing or another embedder's."""

from collections import defaultdict

from django.db.models import Q, QuerySet

from memories import analysis
from memories.backends import embedder
from memories.extraction.encoder import judging
from memories.language.masking import MASK
from memories.ledger.writer import open_ledger
from memories.models import Member, Memory, Message, SearchEntry, SensitiveTopic
from memories.privacy import topics

BATCH = 24
COMPARED_AT_ONCE = 2000
# A stored vector is the mean of a message's sentences, one of which may be much nearer.
WORTH_REREADING = 0.25


def unread() -> list[QuerySet[SearchEntry]]:
    """What the encoder has to read, but for new messages, which are read with the rules.

    Each kind apart, since with an OR between them SQLite would read every entry.
    """
    if not analysis.has_encoder():
        return []
    waiting = Message.objects.filter(stage=Message.Stage.RULES)
    entries = SearchEntry.objects.exclude(memory__message__in=waiting)
    outdated = [entries.filter(_outdated(), judged=True)] if embedder.is_local() else []
    return [entries.filter(judged=False), *outdated]


def unembedded() -> QuerySet[SearchEntry]:
    """What `EMBEDDING_MODEL` has to embed."""
    entries = SearchEntry.objects.filter(_outdated())
    return entries.none() if embedder.is_local() else entries


def read_some(member: Member | None = None) -> bool:
    """One step. Returns whether there was anything to do."""
    batch = next(filter(None, (_next_batch(entries, member) for entries in unread())), {})
    for owner, memories in batch.items():
        judgements = judging.judge(analysis.analyse([one.body for one in memories]), owner.guild)
        with open_ledger(owner, "encoder") as ledger:
            judging.record(ledger, dict(zip(memories, judgements, strict=True)))
    return bool(batch) or (member is None and analysis.has_encoder() and _apply_a_new_topic())


def embed_some(member: Member | None = None) -> bool:
    """One step. Returns whether there was anything to do. Raises `ModelError`."""
    batch = _next_batch(unembedded(), member)
    texts = [one.body.replace(MASK, "") for memories in batch.values() for one in memories]
    vectors = iter(embedder.embed_remotely(texts) if texts else ())
    for owner, memories in batch.items():
        with open_ledger(owner, "embedder") as ledger:
            for memory, vector in zip(memories, vectors, strict=False):
                # An erasure during the call replaced the text, and its vector must not return.
                entry = SearchEntry.objects.filter(memory=memory, memory__text=memory.text_id)
                entry.update(vector=vector.tobytes(), embedder=embedder.embedder_id())
            ledger.touch([memory.pk for memory in memories])
    return bool(batch)


def _outdated() -> Q:
    # Two ranges use the index, where "not equal" would read every row.
    return Q(embedder__lt=embedder.embedder_id()) | Q(embedder__gt=embedder.embedder_id())


def _next_batch(
    entries: QuerySet[SearchEntry], member: Member | None
) -> dict[Member, list[Memory]]:
    if member and not entries.exists():  # which is quicker to ask than the member's alone
        return {}
    entries = entries.filter(memory__member=member) if member else entries
    by_member: dict[int, list[Memory]] = defaultdict(list)
    for entry in entries.select_related("memory__text")[:BATCH]:
        by_member[entry.memory.member_id].append(entry.memory)
    owners = Member.objects.filter(pk__in=by_member).select_related("guild")
    return {owner: by_member[owner.pk] for owner in owners}


def _apply_a_new_topic() -> bool:
    """Have some of the memories that lie near a guild's new topic read again."""
    new = SensitiveTopic.objects.surviving().filter(is_applied=False)
    topic = new.select_related("text").order_by("pk").first()
    if topic is None:
        return False
    entries = SearchEntry.objects.filter(memory__guild_id=topic.guild_id, judged=True)
    if topic.applied_through:
        entries = entries.filter(pk__gt=topic.applied_through)
    stored = list(entries.order_by("pk").values_list("pk", "embedder", "vector")[:COMPARED_AT_ONCE])
    ids, far = [pk for pk, _, _ in stored], set()
    # Only the encoder's own vectors can show that a memory is far from the topic.
    vectors = {pk: vector for pk, by, vector in stored if by == embedder.embedder_id()}
    if vectors and embedder.is_local():
        likeness = topics.likeness(embedder.unpack(list(vectors.values())), topic)
        far = {pk for pk, its in zip(vectors, likeness, strict=True) if its < WORTH_REREADING}
    SearchEntry.objects.filter(pk__in=set(ids) - far).update(judged=False)
    new.filter(pk=topic.pk, text=topic.text).update(
        applied_through=ids[-1] if ids else None, is_applied=not ids
    )
    return True
