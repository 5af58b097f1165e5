"""Taking back one extraction run or one import, as a whole."""

from collections import defaultdict
from typing import Any
from uuid import UUID

from django.db.models import CharField, Q, Value
from django.db.models.functions import Cast, Concat

from governance import audit
from governance.access.actors import Actor, Permission
from governance.erasure.removal import Removal
from governance.erasure.scrub import scrub
from governance.models import Erasure, Import
from memories.batching import batched
from memories.errors import ConflictError, NotFoundError
from memories.ledger import replay
from memories.ledger.writer import LedgerWriter, open_ledger
from memories.models import Event, Guild, Memory, Message, Run
from memories.vocabulary import Action, Status
from memories.writeback import slots, suppression, withdrawal

ADVANCED_BY_REDACTION = {"text_id"}  # a former text is blank, so there is no going back to it


def preview(actor: Actor, guild: Guild, batch: UUID) -> dict[str, int]:
    actor.require(Permission.ADMINISTER, guild)
    if Erasure.objects.filter(pk=batch).exists():
        raise ConflictError("id: an erasure cannot be undone")
    events = Event.objects.filter(batch=batch, member__guild=guild)
    job = Import.objects.filter(pk=batch, guild=guild).first()
    if job and job.state in Import.UNFINISHED:
        raise ConflictError("id: this import has not finished")
    if not job and not events.exists():
        raise NotFoundError("id: no run or import in this guild changed anything under this id")
    created = events.filter(action=Action.CREATED).values("memory")
    standing = Memory.objects.filter(pk__in=created).surviving().exclude(status=Status.REVOKED)
    return {
        "removed": standing.count(),
        "restored": events.exclude(memory__in=created).values("memory").distinct().count(),
    }


def undo(actor: Actor, guild: Guild, batch: UUID) -> dict[str, int]:
    """What a run learned is revoked. What an import brought is erased, and may come again."""
    reach = preview(actor, guild, batch)
    involved = Q(pk__in=Event.objects.filter(batch=batch).values("member"))
    if is_import := Import.objects.filter(pk=batch).exists():
        involved |= Q(pk__in=Message.objects.filter(batch=batch).values("member"))
    for member in guild.members.filter(involved).order_by("-key"):
        with open_ledger(member, actor.id) as ledger:
            _undo_for(ledger, batch, erasing=is_import)
    Run.objects.filter(pk=batch).update(state=Run.State.UNDONE)
    Import.objects.filter(pk=batch).update(state=Import.State.UNDONE)
    audit.record(actor, "batch.undone", guild, batch=batch, **reach)
    scrub()
    return reach


def _undo_for(ledger: LedgerWriter, batch: UUID, *, erasing: bool) -> None:
    events = ledger.member.events.filter(batch=batch)
    created = ledger.member.memories.filter(
        pk__in=events.filter(action=Action.CREATED).values("memory")
    )
    changes = defaultdict(list)
    for event in events.exclude(memory__in=created).order_by("seq"):
        changes[event.memory_id].append(event)

    _remove_messages(ledger, batch)
    removed = list(created.derived().surviving().exclude(status=Status.REVOKED).with_text())
    if erasing:
        ledger.erase(list(created.surviving().filter(status=Status.REVOKED)) + removed)
    for memory in removed:
        if memory.status != Status.ERASED:
            ledger.change(memory, Action.REVOKED, status=Status.REVOKED)
    restored = [_revert(ledger, memory_id, its) for memory_id, its in changes.items()]
    followers = withdrawal.followers_of(removed)
    gone = {memory.pk for memory in removed}
    suppression.release(ledger, [one for one in followers if one.veiled_by_id in gone])
    suppression.lift(ledger, [one for one in followers if one.restricted_by_id in gone])
    for memory in filter(None, restored):
        memory.refresh_from_db()
        if memory.status == Status.ACTIVE:
            slots.settle(ledger, memory)  # something newer may have been said since


def _remove_messages(ledger: LedgerWriter, batch: UUID) -> None:
    imported = ledger.member.messages.filter(batch=batch)
    surviving = imported.exclude(text__salt="")
    for ids in batched(list(surviving.values_list("pk", flat=True)), 200):
        some = Message.objects.filter(pk__in=ids)
        messages = list(some.select_related("text", "episode__text"))
        Removal.of_messages(ledger.member, messages, echoes=False).carry_out(ledger)
        # Their ids are released. Those of messages erased on purpose are not.
        some.update(external_id=Concat(Value(f"undone:{batch}:"), Cast("pk", CharField())))


def _revert(ledger: LedgerWriter, memory_id: UUID, events: list[Event]) -> Memory | None:
    """Put back each field that the batch set, unless something else has set it since."""
    memory = Memory.objects.with_text().get(pk=memory_id)
    if memory.status == Status.ERASED:
        return None
    history = list(memory.events.order_by("seq"))
    before = replay.fold(ledger.member, [one for one in history if one.seq < events[0].seq])
    later = [one for one in history if one.seq > events[-1].seq]
    names = _fields_set(events) - _fields_set(later) - ADVANCED_BY_REDACTION
    if "status" in _fields_set(later):
        names -= {"superseded_by_id", "veiled_by_id", "closed_at"}
    fields: dict[str, Any] = {name: getattr(before.memory, name) for name in sorted(names)}
    cited = {cite[0] for event in events for cite in event.data.get("cite", ())}
    uncite = sorted(cited - set(before.evidence))
    if not fields and not uncite:
        return None
    ledger.change(memory, Action.RESTORED, uncite=uncite, **fields)
    return memory if "status" in fields else None


def _fields_set(events: list[Event]) -> set[str]:
    return {name for event in events for name in event.data.get("set", {})}
