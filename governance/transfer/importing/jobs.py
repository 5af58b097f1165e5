"""What an administrator does with an import: start it, confirm its preview, or call it off."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from uuid import UUID

from django.core.files import File
from django.db import transaction
from django.db.models import Count, Min, QuerySet
from django.utils import timezone

from governance import audit
from governance.access import lookup
from governance.access.actors import Actor, Permission
from governance.erasure import proof
from governance.models import Import
from governance.transfer.formats.options import Options
from governance.transfer.formats.rows import Note, Sample, Skipped
from governance.transfer.importing import registry, uploads
from governance.transfer.paging import walk
from memories import dispatch
from memories.errors import ConflictError, NotFoundError
from memories.models import Guild
from memories.vocabulary import Privacy

State = Import.State


def upload(actor: Actor, format: str, file: "File[bytes]", options: Options) -> Import:
    """The worker previews it. Nothing comes in until the preview is confirmed."""
    job = _new(actor, format, options, uploaded=True)
    uploads.keep(job, file)
    job.save()
    dispatch.enqueue(Import.TASK, str(job.pk), guild=job.guild_id)
    return job


def confirm(actor: Actor, job: Import) -> None:
    actor.require(Permission.ADMINISTER, job.guild)
    afresh = {"position": 0, "brought": {}, "notes": [], "heartbeat_at": None, "attempts": 0}
    with transaction.atomic():
        waiting = Import.objects.filter(pk=job.pk, state=State.READY)
        if not waiting.update(
            state=State.RUNNING, actor=actor.id, confirmed_at=timezone.now(), **afresh
        ):
            raise ConflictError("state: this import is not waiting to be confirmed")
        job.skipped.all().delete()
        job.samples_file.unlink(missing_ok=True)
        _audit(actor, job)
        dispatch.enqueue(Import.TASK, str(job.pk), guild=job.guild_id)


def begin(actor: Actor, format: str, path: Path, options: Options) -> Import:
    """For a command, which runs it itself. The whole file is read first, in case it is broken."""
    actor.require(Permission.ADMINISTER, options.guild)
    total = sum(not isinstance(row, Note) for row in registry.named(format).read(path, options))
    job = _new(actor, format, options, state=State.RUNNING, total=total)
    job.confirmed_at = job.heartbeat_at = timezone.now()
    with transaction.atomic():
        job.save()
        _audit(actor, job)
    return job


def cancel(actor: Actor, job: Import) -> None:
    """What has come in so far stays, and can be undone."""
    actor.require(Permission.ADMINISTER, job.guild)
    if not end(job, State.CANCELLED):
        raise ConflictError("state: this import has already ended")


def end(job: Import, state: str, error: str = "") -> bool:
    """Whether it was this that ended it."""
    can_end = Import.AT_WORK if state == State.FAILED else Import.UNFINISHED
    has_ended = Import.objects.filter(pk=job.pk, state__in=can_end).update(state=state, error=error)
    job.delete_files()
    if has_ended and job.uploaded:
        proof.inspect_after(job)
    job.refresh_from_db()
    return bool(has_ended)


def recent(actor: Actor, guild: Guild) -> QuerySet[Import]:
    actor.require(Permission.ADMINISTER, guild)
    return guild.imports.order_by("-created_at")


def find(actor: Actor, guild: Guild, job_id: UUID) -> Import:
    job = recent(actor, guild).filter(pk=job_id).first()
    if job is None:
        raise NotFoundError("id: no such import")
    return job


def samples(actor: Actor, job: Import) -> list[Sample]:
    """Whoever uploaded the file has read it. Others see private text only with the grant."""
    readable = Privacy.values if actor.id == job.actor else actor.readable_privacies(job.guild)
    return [
        one if one.privacy in readable else replace(one, text="", keywords=())
        for one in uploads.samples_of(job)
    ]


def skipped(job: Import) -> Iterator[Skipped]:
    return (Skipped(row.place, row.reason) for row in walk(job.skipped.order_by("pk")))


def reasons(job: Import) -> list[tuple[str, int]]:
    """Why rows were skipped and how many, the commonest first."""
    counted = job.skipped.values_list("reason").annotate(rows=Count("pk")).alias(first=Min("pk"))
    return list(counted.order_by("-rows", "first"))


def _new(actor: Actor, format: str, options: Options, **fields: object) -> Import:
    registry.named(format)
    return Import(
        guild=lookup.guild(actor, options.guild, Permission.ADMINISTER),
        actor=actor.id,
        format=format,
        options=options.model_dump(mode="json", exclude_none=True),
        **fields,
    )


def _audit(actor: Actor, job: Import) -> None:
    audit.record(actor, "import.started", job.guild, batch=job.pk, format=job.format)
