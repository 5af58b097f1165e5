"""Taking back one extraction run or one import, a short transaction at a time.

What a run learned is revoked. What an import brought is erased, and may come again.
"""

from collections.abc import Generator, Sized
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from governance import audit, journal
from governance.access import actors
from governance.access.actors import Actor, Permission
from governance.editing import plans, undoing
from governance.editing.batches import Batch
from governance.models import Erasure, Import
from governance.operations.import_batch import ImportBatch
from memories import dispatch
from memories.batching import batched
from memories.errors import ConflictError, NotFoundError
from memories.models import Event, Guild, Reread, Run
from memories.privacy.scrub import scrub

ROWS_PER_LOCK = 50  # on SQLite the lock is everyone's


def preview(actor: Actor, guild: Guild, batch_id: UUID) -> dict[str, int]:
    return _find(actor, guild, batch_id).preview()


def token_of(counts: dict[str, int]) -> str:
    """What a preview promises. It leaves out facts, which the worker may still be drawing."""
    exact = [counts["messages"], counts["kept"], counts["shared"], counts["of_paused_members"] > 0]
    return "-".join(map(str, exact))


def undo(actor: Actor, guild: Guild, batch_id: UUID) -> dict[str, int]:
    """Returns when it is done. If an import's is interrupted, the worker finishes it."""
    batch = _find(actor, guild, batch_id)
    counts = batch.preview()
    _begin(actor, batch, counts, heartbeat_at=timezone.now())
    for _ in steps(batch, actor.id):
        pass
    if not (counts["removed"] or counts["restored"]):
        return counts
    return Import.objects.get(pk=batch_id).undone if batch.is_import else batch.receipt()


def undo_later(actor: Actor, job: Import, token: str = "") -> None:
    """By the worker. With the `token` of a preview, only if that still holds."""
    batch = _find(actor, job.guild, job.pk)
    counts = batch.preview()
    if token and token != token_of(counts):
        raise ConflictError("plan: what this would change is no longer what was shown; look again")
    _begin(actor, batch, counts, heartbeat_at=None)
    dispatch.enqueue(Import.TASK, str(job.pk), guild=job.guild_id)


def again(actor: Actor, guild: Guild, batch_id: UUID) -> None:
    """For a restore, whose backup may have the batch in any state, or none of it."""
    batch = _batch(guild, batch_id)
    audit.record(actor, "batch.undone", guild, batch=batch_id, **batch.preview())
    for _ in steps(batch, actor.id):
        pass


def steps(batch: Batch, actor_id: str) -> Generator[Sized]:
    """Yields the rows of each step, with no lock held. It can be started again at any point."""
    actor, job = actors.system(actor_id), Import.objects.filter(pk=batch.id)
    for act in undoing.acts_of(batch):
        for member, all_ids in act.ids_by_member():
            for ids in batched(all_ids, ROWS_PER_LOCK):
                targets = list(act.model.objects.filter(pk__in=ids))
                for target in targets:
                    target.member = member
                removed = plans.carry_out(plans.plan(actor, act, targets)).plan.counts["removed"]
                job.update(position=F("position") + removed, heartbeat_at=timezone.now())
                yield ids
    runs = Run.objects.filter(Q(pk=batch.id) | Q(reread=batch.id, state=Run.State.SUCCEEDED))
    runs.update(state=Run.State.UNDONE)
    Reread.objects.filter(pk=batch.id).update(state=Reread.State.UNDONE)
    if isinstance(batch, ImportBatch):
        receipt = batch.receipt()
        batch.hand_over()
        job.update(state=Import.State.UNDONE, undone=receipt)
    scrub()


def _find(actor: Actor, guild: Guild, batch_id: UUID) -> Batch:
    actor.require(Permission.ADMINISTER, guild)
    if Erasure.objects.filter(pk=batch_id).exists():
        raise ConflictError("id: an erasure cannot be undone")
    if guild.rereads.filter(pk=batch_id, state__in=Reread.AT_WORK).exists():
        raise ConflictError("id: this reading of history is still at work")
    job = Import.objects.filter(pk=batch_id, guild=guild).first()
    if job and job.state in Import.UNFINISHED:
        raise ConflictError("id: this import has not finished")
    if not job and not Event.objects.filter(batch=batch_id, member__guild=guild).exists():
        raise NotFoundError("id: no run or import in this guild changed anything under this id")
    return _batch(guild, batch_id)


def _batch(guild: Guild, batch_id: UUID) -> Batch:
    is_import = Import.objects.filter(pk=batch_id, guild=guild).exists()
    return ImportBatch(guild, batch_id) if is_import else Batch(guild, batch_id, is_import=False)


@transaction.atomic
def _begin(actor: Actor, batch: Batch, counts: dict[str, int], **fields: Any) -> None:
    idle = Import.objects.filter(pk=batch.id).exclude(state__in=Import.AT_WORK)
    afresh = {"total": counts["removed"], "position": 0, "attempts": 0, "error": "", **fields}
    if batch.is_import and not idle.update(
        state=Import.State.UNDOING, undone_by=actor.id, **afresh
    ):
        raise ConflictError("id: this import is being undone already")
    audited = audit.record(actor, "batch.undone", batch.guild, batch=batch.id, **counts)
    journal.note("undo", audited, batch=str(batch.id))
