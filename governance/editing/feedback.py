"""Whether a recall helped. It moves what was given up or down in later recalls."""

from collections.abc import Sequence
from uuid import UUID

from governance.access.actors import Actor, Permission
from memories.errors import ConflictError, NotFoundError
from memories.inputs import as_uuid
from memories.ledger.writer import open_ledger
from memories.models import Guild, RecallLog
from memories.recall import recall_log
from memories.vocabulary import Action

RATED = 5  # the best of a recall bear its praise or blame, unless the caller names others
MOST_VOTES = 100


def find_recall(actor: Actor, guild: Guild, recall_id: UUID | str) -> RecallLog:
    receipt = recall_log.find(as_uuid(recall_id))
    if receipt is None or receipt.guild_id != guild.pk:
        raise NotFoundError("recall_id: no such recall, or its receipt has expired")
    receipt.member.guild = guild
    actor.require(Permission.READ, receipt.member)
    return receipt


def rate(actor: Actor, receipt: RecallLog, *, helpful: bool, memory_ids: Sequence[str] = ()) -> int:
    """Returns how many memories it counted for."""
    actor.require(Permission.EDIT, receipt.member)
    given = [memory_id for memory_id, _ in receipt.given]
    rated = [one for one in given if one in memory_ids] if memory_ids else given[:RATED]
    with open_ledger(receipt.member, actor.id) as ledger:
        if not RecallLog.objects.filter(pk=receipt.pk, helpful=None).update(helpful=helpful):
            raise ConflictError("recall_id: this recall has already been rated")
        memories = list(ledger.member.memories.active().filter(pk__in=rated).order_by("first_seq"))
        for memory in memories:
            votes = max(-MOST_VOTES, min(MOST_VOTES, memory.usefulness + (1 if helpful else -1)))
            ledger.change(memory, Action.RATED, usefulness=votes)
    return len(memories)
