"""Bringing files in, with a preview first, and taking a guild's or a member's memory out."""

from uuid import UUID

from django.http import HttpResponse, HttpResponseBase
from django.urls import path
from django.views.decorators.http import require_POST

from console.downloads import attachment
from console.pages.errors import sentence
from console.pages.guards import PageRequest, guild_page, member_page
from console.pages.paging import page_of
from console.pages.responses import done, in_guild, posted, refusals_on, show
from console.pages.settings.import_form import ImportForm
from governance import audit
from governance.access.actors import Permission
from governance.models import Import
from governance.operations import undo
from governance.queries import roster
from governance.transfer.exporting import service
from governance.transfer.importing import jobs, report
from governance.transfer.importing.registry import FORMATS


@guild_page(Permission.ADMINISTER)
def start(request: PageRequest) -> HttpResponse:
    form = ImportForm(posted(request), request.FILES or None)
    if form.is_valid():
        with refusals_on(form):
            given, options = form.cleaned_data, form.options(request.guild)
            job = jobs.upload(request.actor, given["format"], given["file"], options)
            return done(request, "", in_guild(request, "import", job.pk))
    page = page_of(request, jobs.recent(request.actor, request.guild), size=10)
    names = audit.names_of(job.actor for job in page.rows)
    rows = [(job, FORMATS[job.format].label, names[job.actor]) for job in page.rows]
    return show(request, "transfer/start.html", form=form, page=page, rows=rows)


@guild_page(Permission.ADMINISTER)
def follow(request: PageRequest, job_id: UUID) -> HttpResponse:
    job = _find(request, job_id)
    has_report = not job.is_at_work and (job.confirmed_at or job.state == Import.State.READY)
    reasons = jobs.reasons(job) if has_report else []
    return show(
        request,
        "transfer/import.html#progress",
        job=job,
        label=FORMATS[job.format].label,
        who=audit.names_of([job.actor])[job.actor],
        error=job.error and sentence(_in_words(job.error)),
        has_report=has_report,
        reasons=[(sentence(reason), count) for reason, count in reasons],
        skipped=sum(count for _, count in reasons),
        page=page_of(request, job.skipped.order_by("pk")) if reasons else None,
    )


@require_POST
@guild_page(Permission.ADMINISTER)
def confirm(request: PageRequest, job_id: UUID) -> HttpResponse:
    jobs.confirm(request.actor, _find(request, job_id))
    return done(request, "", in_guild(request, "import", job_id))


@require_POST
@guild_page(Permission.ADMINISTER)
def cancel(request: PageRequest, job_id: UUID) -> HttpResponse:
    jobs.cancel(request.actor, _find(request, job_id))
    return done(request, "Cancelled, and the file is deleted.", in_guild(request, "import", job_id))


@guild_page(Permission.ADMINISTER)
def take_back(request: PageRequest, job_id: UUID) -> HttpResponse:
    actor, guild, job = request.actor, request.guild, _find(request, job_id)
    if request.method != "POST":
        return show(request, "transfer/undo.html", reach=undo.preview(actor, guild, job.pk))
    undo.undo(actor, guild, job.pk)
    return done(request, "The import is undone.", in_guild(request, "import", job.pk))


@guild_page(Permission.ADMINISTER)
def skipped_rows(request: PageRequest, job_id: UUID) -> HttpResponseBase:
    lines = report.as_csv(jobs.skipped(_find(request, job_id)))
    return attachment(service.Download("skipped-rows.csv", "text/csv", map(str.encode, lines)))


@guild_page(Permission.ADMINISTER)
def export_guild(request: PageRequest) -> HttpResponseBase:
    format = request.GET.get("format", "confidante")
    return attachment(service.download(request.actor, request.guild, None, format))


@guild_page(Permission.EDIT)
def export_member(request: PageRequest, member_id: int) -> HttpResponseBase:
    member = roster.find(request.actor, request.guild, member_id)
    format = request.GET.get("format", "confidante")
    return attachment(service.download(request.actor, request.guild, member, format))


@member_page
def export_own(request: PageRequest) -> HttpResponseBase:
    format = request.GET.get("format", "markdown")
    return attachment(service.download(request.actor, request.guild, request.member, format))


def _find(request: PageRequest, job_id: UUID) -> Import:
    return jobs.find(request.actor, request.guild, job_id)


def _in_words(error: str) -> str:
    """A refusal opens with the name of an option, which the form calls by its label."""
    name, _, cause = error.partition(": ")
    if name == "file":
        return f"The file {cause}" if cause.startswith(("is ", "has ", "cannot ")) else cause
    field = ImportForm.base_fields.get(name)
    return f"{field.label}: {cause}" if field else error


urlpatterns = [
    path("g/<int:guild_id>/transfer/", start, name="imports"),
    path("g/<int:guild_id>/transfer/<uuid:job_id>/", follow, name="import"),
    path("g/<int:guild_id>/transfer/<uuid:job_id>/confirm/", confirm, name="confirm_import"),
    path("g/<int:guild_id>/transfer/<uuid:job_id>/cancel/", cancel, name="cancel_import"),
    path("g/<int:guild_id>/transfer/<uuid:job_id>/undo/", take_back, name="undo_import"),
    path("g/<int:guild_id>/transfer/<uuid:job_id>/skipped/", skipped_rows, name="skipped_rows"),
    path("g/<int:guild_id>/transfer/export/", export_guild, name="export_guild"),
    path("g/<int:guild_id>/members/<int:member_id>/export/", export_member, name="export_member"),
    path("me/export/", export_own, name="export_own"),
]
