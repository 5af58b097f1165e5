"""A caller's own metadata and tags. They are kept in `Text.details`, and so erased with the text.

A memory that has none of its own shows those of the message that it was learned from.
"""

import json
from collections.abc import Iterator
from typing import Any

from django.db.models import OuterRef, Q, QuerySet, Subquery

from memories.inputs import Annotations
from memories.language.terms import terms
from memories.models import Evidence, Memory, Text

KEY = "annotations"
Details = dict[str, Any]


def to_details(given: Annotations) -> Details:
    """To be merged into `Text.details`. Empty if there is nothing to keep."""
    is_empty = not (given.metadata or given.tags)
    return {} if is_empty else {KEY: {"metadata": given.metadata, "tags": given.tags}}


def in_details(details: Details) -> Annotations:
    kept = details.get(KEY, {})
    return Annotations.model_construct(metadata=kept.get("metadata", {}), tags=kept.get("tags", []))


def of(memory: Memory) -> Annotations:
    """Makes no query for a memory whose evidence is prefetched with its messages' text."""
    if KEY in memory.text.details or memory.message_id or memory.text.erased:
        return in_details(memory.text.details)
    own = [one for one in memory.evidence.all() if one.message.member_id == memory.member_id]
    return in_details(min(own, key=lambda one: one.pk).message.text.details if own else {})


def of_each(memories: QuerySet[Memory]) -> Iterator[tuple[Memory, Annotations]]:
    """As `of`, in one query however many they are."""
    cited = Evidence.objects.filter(memory=OuterRef("pk"), message__member=OuterRef("member"))
    source = Subquery(cited.order_by("pk").values("message__text__details")[:1])
    for memory in memories.select_related("text").annotate(source_details=source).iterator():
        is_own = KEY in memory.text.details or memory.text.erased
        yield memory, in_details(memory.text.details if is_own else memory.source_details or {})


def possibly_annotated(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    """Leaves out, in the database, the many messages that have none."""
    return memories.filter(Q(text__details__has_key=KEY) | Q(message=None))


def surviving(text: Text, new_body: str) -> Details:
    """What a message keeps when it is reworded: no entry that holds a word taken out of it."""
    if KEY not in text.details:
        return text.details
    removed = set(terms(text.body)) - set(terms(new_body))

    def is_kept(entry: object) -> bool:
        return removed.isdisjoint(terms(json.dumps(entry, ensure_ascii=False).replace("_", " ")))

    old = in_details(text.details)
    metadata = dict(filter(is_kept, old.metadata.items()))
    return text.details | {KEY: {"metadata": metadata, "tags": [*filter(is_kept, old.tags)]}}
