"""Reading what is stored and not yet judged, or whose vector is missing or another embedder's."""

from collections import defaultdict
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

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
    waiting = Memory.objects.filter(pk=OuterRef("pk"), message__stage=Message.Stage.RULES)
    entries = SearchEntry.objects.filter(~Exists(waiting))
    outdated = _outdated(entries.filter(judged=True)) if embedder.is_local() else []
    return [entries.filter(judged=False), *outdated]


def unembedded() -> list[QuerySet[SearchEntry]]:
    """What `EMBEDDING_MODEL` has to embed."""
    return [] if embedder.is_local() else _outdated(SearchEntry.objects.all())


def count_waiting() -> int:
    kinds = (one.order_by().values("pk") for one in [*unread(), *unembedded()])
    return SearchEntry.objects.none().values("pk").union(*kinds).count()


def read_some(member: Member | None = None) -> bool:
    """One step. Returns whether there was anything to do."""
    batch = _next_batch(unread(), member)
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


def _outdated(entries: QuerySet[SearchEntry]) -> list[QuerySet[SearchEntry]]:
    """Two ranges, each in the order of its index. Asked otherwise, every entry would be read."""
    ordered, current = entries.order_by("embedder"), embedder.embedder_id()
    return [ordered.filter(embedder__lt=current), ordered.filter(embedder__gt=current)]


def _next_batch(
    kinds: list[QuerySet[SearchEntry]], member: Member | None
) -> dict[Member, list[Memory]]:
    ids: list[UUID] = []
    for entries in kinds:
        # The ids alone: joined to their memories, PostgreSQL would walk all of those.
        found = entries.values_list("pk", flat=True)
        if member:  # most often there is none at all, which is quicker to ask
            found = found.filter(memory__member=member) if found[:1] else found.none()
        ids += found[: BATCH - len(ids)]
    by_member: dict[int, list[Memory]] = defaultdict(list)
    for memory in Memory.objects.filter(pk__in=ids).with_text() if ids else ():
        by_member[memory.member_id].append(memory)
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
