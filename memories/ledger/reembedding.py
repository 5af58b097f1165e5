"""Making the vectors that are missing, or that another embedder made."""

from collections import defaultdict

from django.db.models import Q, QuerySet

from memories.backends import embedder
from memories.ledger import projections
from memories.ledger.writer import locked
from memories.models import Member, Memory, SearchEntry

BATCH = 64


def outdated() -> QuerySet[SearchEntry]:
    current = embedder.embedder_id()
    # Two ranges use the index, where "not equal" would read every row.
    return SearchEntry.objects.filter(Q(embedder__lt=current) | Q(embedder__gt=current))


def embed_some(member: Member | None = None) -> int:
    """Return how many were made; 0 when none is left. Raises `ModelError`."""
    entries = outdated().filter(memory__member=member) if member else outdated()
    memories = [entry.memory for entry in entries.select_related("memory__text")[:BATCH]]
    if not memories:
        return 0
    vectors = embedder.embed([projections.text_to_embed(memory) for memory in memories])
    by_member = defaultdict(list)
    for memory, vector in zip(memories, vectors, strict=True):
        by_member[memory.member_id].append((memory, vector))
    for owner in Member.objects.filter(pk__in=by_member):
        with locked(owner):
            owner.revision += 1
            owner.save(update_fields=["revision"])
            for memory, vector in by_member[owner.pk]:
                # An erasure during the call replaced the text, and its vector must not return.
                unchanged = Memory.objects.filter(pk=memory.pk, text_id=memory.text_id)
                if unchanged.update(revision=owner.revision):
                    SearchEntry.objects.filter(memory=memory).update(
                        vector=vector.tobytes(), embedder=embedder.embedder_id()
                    )
    return len(memories)
