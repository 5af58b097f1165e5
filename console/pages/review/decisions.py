"""Approving and rejecting, one item or many. Each names the revision that the reviewer saw."""

from collections import Counter
from functools import partial
from typing import Any
from urllib.parse import urlsplit
from uuid import UUID

from django import forms
from django.http import HttpResponse, QueryDict
from django.views.decorators.http import require_POST

from console.pages.errors import sentence
from console.pages.fields import ProseField
from console.pages.forms import Form
from console.pages.guards import PageRequest, guild_page
from console.pages.responses import done, in_guild, posted, refusals_on, show, whence
from console.pages.review.queues import ITEMS_A_PAGE, prompt_changes
from governance.access import permissions
from governance.access.actors import Permission
from governance.review import decisions
from memories.errors import InvalidError, RefusedError
from memories.inputs import AnyText, as_uuid, checked
from memories.models import Memory, Review
from memories.vocabulary import Privacy, Queue, Status

CAVEATS: dict[str, str] = {
    Status.SUPERSEDED: "It is kept as history, because a later statement replaces it.",
    Status.PENDING: "It disagrees with a current fact, so it now waits under Conflicts.",
}


class ReasonForm(Form):
    reason = ProseField(rows=2, help_text="Kept in the memory’s timeline.")

    def __init__(self, *args: Any, needed: bool, **options: Any) -> None:
        super().__init__(*args, **options)
        field = self.fields["reason"]
        field.required, field.label = needed, "Reason" if needed else "Reason (optional)"
        field.widget.attrs |= {"autofocus": needed, "data-enter-submits": True}


class DecisionForm(ReasonForm):
    revision = forms.IntegerField(widget=forms.HiddenInput)


class ApprovalForm(DecisionForm):
    text = ProseField(
        label="In these words", error_messages={"required": "Give the words, or reject the item."}
    )

    def __init__(self, item: Review, data: QueryDict | None, **options: Any) -> None:
        memory = item.memory
        self.is_edit = data is None or "text" in data  # the Approve button sends no words
        if data is not None and not self.is_edit:
            data = data.copy()
            data["text"] = memory.body
        super().__init__(data, needed=False, **options)
        self.fields["text"].widget.attrs["autofocus"] = True
        if item.queue == Queue.AMENDMENT and not memory.member.is_guild_owner:
            self.fields["reach"] = forms.ChoiceField(
                label="Applies to",
                required=False,
                choices=[
                    ("member", f"Only {memory.member.label}"),
                    *([("room", "Everyone in the room where it was said")] if memory.room else []),
                    ("persona", "Everyone who talks to this persona"),
                ],
            )
        if item.queue == Queue.AMENDMENT and memory.privacy != Privacy.PUBLIC:
            self.fields["publish"] = forms.BooleanField(
                label="Make it public" + " if it is for others" * ("reach" in self.fields),
                required=False,
                help_text="Every member may then hear of it, in any room. You can reword it first.",
            )
        self.order_fields(["text", "reach", "publish", "reason"])
        self.reported = memory.body if item.queue == Queue.REPORT else None

    def clean_text(self) -> str | None:
        """Upholding a report in the same words would hide the memory, not correct it."""
        if not self.is_edit:
            return None
        if self.cleaned_data["text"] == self.reported:
            raise forms.ValidationError("Change the words, or go back and uphold the report.")
        return self.cleaned_data["text"]


@guild_page(Permission.REVIEW)
def approve(request: PageRequest, review_id: UUID) -> HttpResponse:
    item = _legible(request, review_id)
    form = ApprovalForm(item, posted(request), initial=_as_seen(request, item))
    if form.is_valid():
        with refusals_on(form):
            given: dict[str, Any] = {"publish": False, **form.cleaned_data}
            given["reach"] = given.get("reach") or None
            memory = decisions.approve(request.actor, item, **given)
            notice = "Upheld." if item.queue == Queue.REPORT else "Approved."
            return _move_on(request, f"{notice} {_caveat(memory)}".strip())
    return show(request, "review/approve.html", form=form, item=item)


@guild_page(Permission.REVIEW)
def reject(request: PageRequest, review_id: UUID) -> HttpResponse:
    item = _legible(request, review_id)
    form = DecisionForm(posted(request), needed=True, initial=_as_seen(request, item))
    if form.is_valid():
        with refusals_on(form):
            decisions.reject(request.actor, item, **form.cleaned_data)
            return _move_on(request, "Dismissed." if item.queue == Queue.REPORT else "Rejected.")
    return show(request, "review/reject.html", form=form, item=item)


@require_POST
@guild_page(Permission.REVIEW)
def dry_run(request: PageRequest, review_id: UUID) -> HttpResponse:
    text = checked(AnyText, request.POST.get("text", ""), "text")
    changes = prompt_changes(request, _legible(request, review_id), text)
    return show(request, "review/changes.html", changes=changes)


@guild_page(Permission.REVIEW)
def decide_many(request: PageRequest) -> HttpResponse:
    """`selected` holds "id:revision" for each item."""
    selected = [one.split(":") for one in request.GET.getlist("selected")]
    revisions = dict(checked(list[tuple[UUID, int]], selected, "selected"))
    if not 1 <= len(revisions) <= ITEMS_A_PAGE:
        raise InvalidError("selected", f"choose between 1 and {ITEMS_A_PAGE} items")
    approving = request.GET.get("verdict") == "approve"
    form = ReasonForm(posted(request), needed=not approving)
    if not form.is_valid():
        items = decisions.reviews(request.actor, request.guild).filter(pk__in=revisions)
        return show(request, "review/many.html", form=form, items=items, approving=approving)
    skipped: Counter[str] = Counter()
    caveats: Counter[str] = Counter()
    decide = partial(decisions.approve, publish=False) if approving else decisions.reject
    for review_id, revision in revisions.items():
        try:
            item = decisions.find(request.actor, request.guild, review_id)
            memory = decide(request.actor, item, revision=revision, **form.cleaned_data)
            caveats[_caveat(memory)] += 1
        except RefusedError as refusal:
            skipped[sentence(str(refusal))] += 1
    decided = f"{'Approved' if approving else 'Rejected'} {len(revisions) - skipped.total()}."
    causes = [f"Skipped {count}: {cause}" for cause, count in skipped.items()]
    causes += [f"Of those approved, {count}: {one}" for one, count in caveats.items() if one]
    return _move_on(request, " ".join([decided, *causes]))


def _caveat(memory: Memory) -> str:
    """Why what was approved is not in use, if it is not."""
    return CAVEATS.get(memory.status, "")


def _legible(request: PageRequest, review_id: UUID) -> Review:
    item = decisions.find(request.actor, request.guild, review_id)
    permissions.to_read(request.actor, item.memory)
    return item


def _as_seen(request: PageRequest, item: Review) -> dict[str, Any]:
    return {"revision": request.GET.get("revision", item.memory.seq), "text": item.memory.body}


def _move_on(request: PageRequest, notice: str) -> HttpResponse:
    """Back to the same queue and page, at the item that `then` names."""
    queue = urlsplit(whence(request, in_guild(request, "reviews")))
    query = QueryDict(queue.query, mutable=True)
    following = as_uuid(request.GET.get("then"))
    query.setlist("item", [str(following)] if following else [])
    return done(request, notice, queue._replace(query=query.urlencode()).geturl())
