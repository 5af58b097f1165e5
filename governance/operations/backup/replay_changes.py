"""Replaying what was hidden, restricted, corrected or edited, as `journal.changes` noted it."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Q

from governance import audit
from governance.access.actors import Actor
from governance.erasure.removal import Removal
from governance.journal import Entry
from memories.batching import batched
from memories.ingest import rewriting
from memories.language import masking, rewording
from memories.ledger.replay import LOGGED
from memories.ledger.writer import LedgerWriter, open_ledger
from memories.models import Event, Member, Memory, Message
from memories.privacy import echoes
from memories.vocabulary import Action, Status
from memories.writeback import suppression
from memories.writeback.admission import take_effect

DECISIONS = [
    *(Action.HIDDEN, Action.REJECTED, Action.REVOKED, Action.SUPERSEDED),
    *(Action.RESTORED, Action.ADJUSTED, Action.EDITED, Action.REDACTED, Action.ERASED),
]


def is_missing(entry: Entry) -> bool:
    """A ledger's changes commit together, so the record of one stands for all."""
    ids = [change["memory"] for change in entry["changes"]]
    since = Event.objects.filter(action__in=DECISIONS, at__gte=datetime.fromisoformat(entry["at"]))
    if any(since.filter(memory__in=some).exists() for some in batched(ids)):
        return False
    return any(Memory.objects.filter(pk__in=some).exists() for some in batched(ids))


def apply(actor: Actor, entry: Entry) -> None:
    member = Member.objects.get(guild__key=entry["guild"], key=entry["user"])
    author = actor.id + (audit.STAFF if entry["by_staff"] else "")
    with open_ledger(member, author) as ledger:
        unhidden, orphans = [], []
        for change in entry["changes"]:
            if (memory := _surviving(ledger, change["memory"])) is None:
                continue
            if "edit" in change and memory.message:
                _edit(ledger, memory.message, **change["edit"])
                continue
            if "masks" in change and memory.message:
                removal = Removal(member)
                removal.mask(memory.message, masking.mask(memory.body, change["masks"]))
                removal.settle().carry_out(ledger)
            if "limits" in change and _limit(ledger, memory, change["limits"]):
                orphans.append(memory.pk)
            if change.get("status") and _withhold(ledger, memory, change):
                orphans.append(memory.pk)
            if change.get("status", "") is None and memory.status == Status.HIDDEN:
                status = suppression.status_before(memory)
                ledger.change(memory, Action.RESTORED, status=status, veiled_by_id=None)
                unhidden.append(memory.pk)
        # The backup lacks the memory that these followed, but may hold it under another id.
        for memory in filter(None, (_surviving(ledger, one) for one in orphans)):
            suppression.cover_traces(ledger, memory)
        for memory in filter(None, (_surviving(ledger, one) for one in unhidden)):
            if memory.status == Status.ACTIVE and not memory.message_id:
                take_effect(ledger, memory)


def _surviving(ledger: LedgerWriter, memory_id: UUID | str | None) -> Memory | None:
    return ledger.member.memories.surviving().with_text().filter(Q(pk=memory_id)).first()


def _withhold(ledger: LedgerWriter, memory: Memory, change: dict[str, Any]) -> bool:
    """Returns whether its cause is not in the backup, so that it is withheld in its own right."""
    cause, status = _surviving(ledger, change["hidden_with"]), change["status"]
    ledger.change(memory, Action(status), status=status, veiled_by_id=cause and cause.pk)
    return bool(change["hidden_with"]) and cause is None


def _limit(ledger: LedgerWriter, memory: Memory, limits: dict[str, Any]) -> bool:
    """Returns whether its cause is not in the backup, as `_withhold` does."""
    fields = {name: LOGGED[name].to_python(value) for name, value in limits.items()}
    cause_id = fields.get("restricted_by_id")
    if is_orphan := bool(cause_id and not _surviving(ledger, cause_id)):
        fields["restricted_by_id"] = memory.pk
    if any(getattr(memory, name) != value for name, value in fields.items()):
        ledger.change(memory, Action.ADJUSTED, **fields)
    return is_orphan


def _edit(
    ledger: LedgerWriter,
    message: Message,
    lengths: list[int],
    kept: list[list[int]],
    takes_back: bool = False,
) -> None:
    """The message gets its new text, with a mask for each word that the edit put in."""
    message.member = ledger.member
    text = rewording.rebuilt(message.text.body, kept, lengths[1])
    if len(message.text.body) != lengths[0] or not masking.has_words(text):
        Removal.of_messages(ledger.member, [message]).carry_out(ledger)
        return
    removal = Removal.of(rewriting.reach_of(message, text, takes_back=takes_back))
    removal.echoes += echoes.in_others_turns(
        echoes.left_of_episodes({message: text}), ledger.member.pk
    )
    removal.carry_out(ledger)
    rewriting.replace_text(ledger, message, text)
