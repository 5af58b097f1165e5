"""Why the bot said that: recent recalls, and the receipt behind one reply."""

from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from console.pages.fields import MemberField
from console.pages.guards import PageRequest, guild_page
from console.pages.paging import page_of
from console.pages.responses import done, in_guild, show, whence
from governance.access.actors import Permission
from governance.editing import feedback
from governance.queries import replies
from memories.inputs import MAX_ID
from memories.models import Message, RecallLog

RECALLS_A_PAGE = 25


class FindForm(forms.Form):
    message = forms.CharField(label="Discord link or message id", max_length=MAX_ID, required=False)

    def __init__(self, request: PageRequest) -> None:
        super().__init__(request.GET)
        self.fields["member"] = MemberField(request, required=False, empty_label="All members")


@guild_page()
def find(request: PageRequest) -> HttpResponse:
    actor, guild, form = request.actor, request.guild, FindForm(request)
    copies = []
    if form.is_valid() and (pasted := form.cleaned_data["message"]):
        copies = replies.messages_named(actor, guild, pasted)
        if len(copies) == 1:
            return redirect("reply", guild.pk, copies[0].pk)
        if named := replies.receipt_named(actor, guild, pasted):
            return redirect("receipt", guild.pk, named.pk)
        if not copies:
            form.add_error("message", "No message with this id is stored in this guild.")
    recent = replies.recent(actor, guild, form.cleaned_data.get("member"))
    recent = recent.prefetch_related("member__name", "persona", "room")
    page = page_of(request, recent, RECALLS_A_PAGE)
    recalls = list(zip(page.rows, replies.lines_of(actor, guild, page.rows), strict=True))
    return show(
        request,
        "inspector/replies.html#recalls",
        form=form,
        page=page,
        recalls=recalls,
        copies=copies,
    )


@guild_page()
def reply(request: PageRequest, message_id: int) -> HttpResponse:
    message = replies.reply_to(replies.find_message(request.actor, request.guild, message_id))
    return _explained(request, replies.receipt_behind(message), message)


@guild_page()
def receipt(request: PageRequest, recall_id: UUID) -> HttpResponse:
    found = feedback.find_recall(request.actor, request.guild, recall_id)
    return _explained(request, found, replies.reply_naming(found))


@require_POST
@guild_page(Permission.EDIT)
def rate(request: PageRequest, recall_id: UUID) -> HttpResponse:
    found = feedback.find_recall(request.actor, request.guild, recall_id)
    helpful = request.POST.get("helpful") == "yes"
    feedback.rate(request.actor, found, helpful=helpful)
    notice = f"Its best memories will rank {'higher' if helpful else 'lower'}."
    return done(request, notice, whence(request, in_guild(request, "receipt", found.pk)))


def _explained(
    request: PageRequest, found: RecallLog | None, message: Message | None
) -> HttpResponse:
    explanation = replies.explain(request.actor, request.guild, found, message)
    return show(
        request,
        "inspector/receipt.html",
        receipt=found,
        reply=message,
        scope=message or found,
        why=explanation,
        echoed=[one for one in explanation.given if one.echoes],
        others=[one for one in explanation.given if not one.echoes],
    )
