"""Adding a memory, and each way of changing one."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from console.pages.guards import PageRequest, guild_page
from console.pages.memories.detail import find
from console.pages.memories.forms import AddForm, AdjustForm, CorrectForm, ForgetForm
from console.pages.responses import done, in_guild, posted, refusals_on, show, whence
from governance.access import permissions
from governance.access.actors import Permission
from governance.editing import adjustments, corrections, entry, hiding
from governance.erasure import service as erasure
from governance.queries import provenance
from memories.language.masking import readable
from memories.models import Memory
from memories.vocabulary import CLOSABLE

PREVIEWED = 5


@guild_page(Permission.EDIT)
def add(request: PageRequest) -> HttpResponse:
    form = AddForm(request, posted(request), initial={"member": request.GET.get("member")})
    if form.is_valid():
        given = dict(form.cleaned_data)
        if given["kind"] not in CLOSABLE:
            given["due_at"] = None
        with refusals_on(form):
            memory = entry.add(request.actor, given.pop("member"), **given)
            return done(request, "Remembered.", in_guild(request, "memory", memory.pk))
    return show(request, "memories/add.html", form=form)


@guild_page()
def correct(request: PageRequest, memory_id: UUID) -> HttpResponse:
    """In the row's own place when a list asks, and otherwise in the dialog."""
    memory = find(request, memory_id)
    permissions.to_rewrite(request.actor, memory)
    is_inline = bool(request.htmx) and request.htmx.target != "dialog"
    form = CorrectForm(memory, posted(request))
    if form.is_valid():
        with refusals_on(form):
            successor = corrections.correct(request.actor, memory, **form.cleaned_data)
            if is_inline:
                shown = find(request, successor.pk)
                return show(request, "memories/row.html", memory=shown, is_fresh=True)
            return done(request, "Corrected.", in_guild(request, "memory_timeline", successor.pk))
    template = "memories/correct_row.html" if is_inline else "memories/correct.html"
    return show(request, template, form=form, memory=memory)


@guild_page(Permission.EDIT)
def adjust(request: PageRequest, memory_id: UUID) -> HttpResponse:
    memory = find(request, memory_id)
    form = AdjustForm(memory, posted(request))
    if form.is_valid():
        changes = {name: form.cleaned_data[name] for name in form.changed_data}
        with refusals_on(form):
            adjustments.adjust(request.actor, memory, **changes)
            return _back(request, memory, "Saved.")
    return show(request, "memories/adjust.html", form=form, memory=find(request, memory_id))


@guild_page(Permission.EDIT)
def forget(request: PageRequest, memory_id: UUID) -> HttpResponse:
    memory = find(request, memory_id)
    back = whence(request, in_guild(request, "memory", memory.pk))
    return forgetting(request, memory, back, undo=in_guild(request, "unhide_memory", memory.pk))


def forgetting(
    request: PageRequest, memory: Memory, back: str, undo: str, *, receipt_page: str = ""
) -> HttpResponse:
    """The same dialog serves staff, and a member, who has no other way to their receipt."""
    form = ForgetForm(memory, posted(request))
    if form.is_valid():
        mode, reason = form.cleaned_data["mode"], form.cleaned_data["reason"]
        with refusals_on(form):
            if mode == "hide":
                hiding.hide(request.actor, memory, reason=reason)
                return done(request, "Hidden. The bot no longer uses it.", back, undo=undo)
            made = erasure.erase_memory(request.actor, memory, block=mode == "block", reason=reason)
            if receipt_page:
                return done(request, "", reverse(receipt_page, args=[made.pk]))
            return done(request, f"{made.get_mode_display()}.", back)
    reach = _reach(request, memory, can_hide=form.can_hide)
    return show(request, "memories/forget.html", form=form, memory=memory, **reach)


@require_POST
@guild_page(Permission.EDIT)
def unhide(request: PageRequest, memory_id: UUID) -> HttpResponse:
    return _back(request, hiding.unhide(request.actor, find(request, memory_id)), "Restored.")


@require_POST
@guild_page(Permission.EDIT)
def close(request: PageRequest, memory_id: UUID) -> HttpResponse:
    memory = adjustments.close(request.actor, find(request, memory_id))
    return _back(request, memory, "Marked as done.", in_guild(request, "reopen_memory", memory.pk))


@require_POST
@guild_page(Permission.EDIT)
def reopen(request: PageRequest, memory_id: UUID) -> HttpResponse:
    memory = adjustments.close(request.actor, find(request, memory_id), done=False)
    return _back(request, memory, "It is open again.")


def _back(request: PageRequest, memory: Memory, notice: str, undo: str = "") -> HttpResponse:
    return done(request, notice, whence(request, in_guild(request, "memory", memory.pk)), undo=undo)


def _reach(request: PageRequest, memory: Memory, *, can_hide: bool) -> dict[str, Any]:
    actor = request.actor
    plan = erasure.preview_memory(actor, memory)
    others = [one for one in plan.erased.values() if one != memory]
    remains = [
        readable(kept)
        for message, kept in list(plan.masked.values())[:PREVIEWED]
        if provenance.line(actor, request.guild, message).text is not None
    ]
    return {
        "hidden_with_it": len(hiding.preview(actor, memory)) if can_hide else 0,
        "reach": plan.reach,
        "also_erased": others[:PREVIEWED],
        "more_erased": len(others[PREVIEWED:]),
        "remains": remains,
    }
