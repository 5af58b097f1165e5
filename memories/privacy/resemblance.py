"""Which of a member's memories mean much the same as some others. It reads stored vectors only."""

from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models import F, Q
from django.db.models.functions import Length

from memories.backends import encoder
from memories.batching import batched
from memories.models import Evidence, Member, Memory, SearchEntry
from memories.privacy.fingerprints import Fingerprint, stems_in
from memories.vocabulary import Role

LEAST_COSINE = 0.62
MOST_OFFERED, MOST_READ = 10, 40
MOST_VECTORS = 4  # for one memory
COMPARED_AT_ONCE = 2000
SHARE_QUOTED = 0.7  # of a message, for its vector to stand for the quote


def vectors_of(memories: Collection[Memory]) -> dict[UUID, encoder.Vectors]:
    """Each one's own, and those of the messages that say little else: a rule rewords a fact."""
    stored: dict[UUID, list[bytes]] = {}
    for ids in batched([memory.pk for memory in memories]):
        own = SearchEntry.objects.filter(memory__in=ids).values_list("memory", "meaning")
        least = SHARE_QUOTED * Length("message__text__body")
        quotes = Evidence.objects.filter(memory__in=ids, end__gte=F("start") + least)
        quotes = quotes.filter(message__role=F("memory__speaker"))
        said = quotes.order_by("pk").values_list("memory", "message__episode__search__meaning")
        for memory_id, vector in [*own, *said]:
            if vector:
                stored.setdefault(memory_id, []).append(bytes(vector))
    return {pk: encoder.unpack(some[:MOST_VECTORS]) for pk, some in stored.items()}


def others(
    member: Member, fingerprints: Mapping[Memory, Fingerprint], leaving_out: Collection[UUID]
) -> list[Memory]:
    """The nearest first."""
    by_memory = vectors_of(fingerprints)
    if not by_memory:
        return []
    owners = [one for one in fingerprints for _ in by_memory.get(one.pk, ())]
    wanted = np.vstack([by_memory[one.pk] for one in dict.fromkeys(owners)])
    entries = SearchEntry.objects.filter(memory__member=member, meaning__isnull=False)
    entries = entries.filter(Q(memory__speaker=Role.USER) | Q(memory__message=None))
    rows: Iterator[tuple[UUID, Any]] = entries.values_list("memory", "meaning").iterator()
    near = []
    while batch := dict(islice(rows, COMPARED_AT_ONCE)):
        cosines = encoder.unpack(list(batch.values())) @ wanted.T
        near += [
            (float(its.max()), pk, owners[its.argmax()])
            for pk, its in zip(batch, cosines, strict=True)
            if its.max() >= LEAST_COSINE and pk not in leaving_out
        ]
    nearest = {pk: to for _, pk, to in sorted(near, key=lambda one: one[:2])[::-1][:MOST_READ]}
    read = Memory.objects.surviving().select_related("text", "persona").in_bulk(nearest)
    # "Likes tea" lies near "Likes coffee" by the words around its value, and is another matter.
    return [
        read[pk]
        for pk, to in nearest.items()
        if pk in read and fingerprints[to].cues.isdisjoint(stems_in(read[pk].body))
    ][:MOST_OFFERED]
