"""Reading what is stored and has no vector: entries, new facts, and all from before the encoder."""

from collections import defaultdict
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models import QuerySet

from memories.backends import encoder
from memories.extraction.encoder import judging
from memories.ledger.writer import open_ledger
from memories.models import Member, Memory, Message, SearchEntry, SensitiveTopic
from memories.privacy import topics

BATCH = 24
COMPARED_AT_ONCE = 2000
# A stored vector is the mean of a message's sentences, one of which may be much nearer.
WORTH_REREADING = 0.25


def unread() -> QuerySet[SearchEntry]:
    """But for new messages, which are read with the rules."""
    waiting = Message.objects.filter(stage=Message.Stage.RULES)
    return SearchEntry.objects.filter(meaning__isnull=True).exclude(memory__message__in=waiting)


def read_some(member: Member | None = None) -> bool:
    """One step, newest first. Returns whether there was anything to do."""
    if not encoder.is_available():
        return False
    entries = unread().filter(memory__member=member) if member else unread()
    by_member: dict[int, list[Memory]] = defaultdict(list)
    for entry in entries.select_related("memory__text").order_by("-pk")[:BATCH]:
        by_member[entry.memory.member_id].append(entry.memory)
    for owner in Member.objects.filter(pk__in=by_member).select_related("guild"):
        memories = by_member[owner.pk]
        try:
            judgements = judging.judge([memory.body for memory in memories], owner.guild)
        except encoder.EncoderError:
            return False
        with open_ledger(owner, "encoder") as ledger:
            judging.record(ledger, dict(zip(memories, judgements, strict=True)))
    return bool(by_member) or (member is None and _apply_a_new_topic())


def _apply_a_new_topic() -> bool:
    """Have some of the memories that lie near a guild's new topic read again."""
    new = SensitiveTopic.objects.surviving().filter(is_applied=False)
    topic = new.select_related("text").order_by("pk").first()
    if topic is None:
        return False
    entries = SearchEntry.objects.filter(memory__guild_id=topic.guild_id, meaning__isnull=False)
    if topic.applied_through:
        entries = entries.filter(pk__gt=topic.applied_through)
    stored: dict[UUID, Any] = dict(
        entries.order_by("pk").values_list("pk", "meaning")[:COMPARED_AT_ONCE]
    )
    ids, likeness = list(stored), topics.likeness(encoder.unpack(list(stored.values())), topic)
    near = [ids[row] for row in np.flatnonzero(likeness >= WORTH_REREADING)]
    SearchEntry.objects.filter(pk__in=near).update(meaning=None)
    new.filter(pk=topic.pk, text=topic.text).update(
        applied_through=ids[-1] if ids else None, is_applied=not ids
    )
    return True
