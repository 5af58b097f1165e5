"""Fragments: the list, writing one, and seeing what a message sets off."""

from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.views.decorators.http import require_POST

from console.pages.errors import sentence
from console.pages.fields import MemberField, ProseField
from console.pages.guards import PageRequest, guild_page
from console.pages.memories.fragment_forms import FragmentForm, NewFragmentForm, TriggerForm
from console.pages.memories.wording import notice_of
from console.pages.paging import page_of
from console.pages.responses import done, in_guild, posted, refusals_on, show, whence
from console.pages.review.scope_form import ScopeForm
from governance.access import lookup, permissions
from governance.access.actors import Permission
from governance.editing import fragments
from governance.queries import browsing, inspection
from memories.errors import InvalidError, NotFoundError
from memories.inputs import MAX_ID
from memories.recall.triggers import Matcher
from memories.vocabulary import Kind


class FilterForm(forms.Form):
    q = forms.CharField(required=False, max_length=MAX_ID)

    def __init__(self, request: PageRequest) -> None:
        super().__init__(request.GET, auto_id="filter_%s")
        self.fields["member"] = MemberField(request, required=False, empty_label="Anyone’s")


class MessageForm(ScopeForm):
    text = ProseField(rows=3, label="Message", required=False)


class SampleForm(TriggerForm):
    sample = ProseField(required=False)


@guild_page()
def listing(request: PageRequest) -> HttpResponse:
    filters = FilterForm(request)
    if not filters.is_valid():
        raise InvalidError(next(iter(filters.errors)), "is not something to filter by")
    member, search = filters.cleaned_data["member"], filters.cleaned_data["q"]
    found = browsing.memories(
        request.actor, request.guild, member=member, kind=Kind.FRAGMENT, search=search
    )
    page = page_of(request, found.prefetch_related("text", "persona", "member__name"))
    test = MessageForm(request, {"member": member and member.pk}, nobody="No one in particular")
    return show(request, "fragments/list.html#list", filters=filters, page=page, test=test)


@require_POST
@guild_page()
def try_message(request: PageRequest) -> HttpResponse:
    form = MessageForm(request, request.POST, nobody="No one in particular")
    if not form.is_valid():
        return show(request, "fragments/fired.html", form=form)
    text = form.cleaned_data["text"]
    fired, withheld = inspection.try_fragments(request.actor, form.scope(), text)
    return show(request, "fragments/fired.html", text=text, fired=fired, withheld=withheld)


@require_POST
@guild_page(Permission.EDIT)
def try_trigger(request: PageRequest) -> HttpResponse:
    """Of a fragment that is still being written."""
    form = SampleForm(request.POST)
    if not form.is_valid() or not form.cleaned_data["sample"]:
        return show(request, "fragments/verdict.html")
    try:
        matcher = Matcher([form.trigger()])
    except InvalidError as refusal:
        return show(
            request, "fragments/verdict.html", problem=sentence(f"keywords: {refusal.cause}")
        )
    fires = matcher.fired(form.cleaned_data["sample"], {"user": "User", "char": "Persona"})
    return show(request, "fragments/verdict.html", is_tried=True, fires=fires)


@guild_page(Permission.EDIT)
def add(request: PageRequest) -> HttpResponse:
    form = NewFragmentForm(request)
    if form.is_valid():
        with refusals_on(form):
            given = form.cleaned_data
            decision = fragments.add(
                request.actor,
                given["member"] or request.guild.owner,
                text=given["text"],
                trigger=form.trigger(),
                persona=given["persona"],
                privacy=given["privacy"] or None,
            )
            notice = notice_of(decision, "Fragment added")
            return done(request, notice, whence(request, in_guild(request, "fragments")))
    return show(request, "fragments/write.html", form=form)


@guild_page(Permission.EDIT)
def edit(request: PageRequest, memory_id: UUID) -> HttpResponse:
    fragment = lookup.memory(request.actor, request.guild, memory_id)
    if fragment.kind != Kind.FRAGMENT:
        raise NotFoundError("id: no such fragment")
    permissions.to_rewrite(request.actor, fragment)
    initial = fragments.trigger_of(fragment).model_dump() | {"text": fragment.body}
    form = FragmentForm(posted(request), initial=initial)
    if form.is_valid():
        with refusals_on(form):
            text = form.cleaned_data["text"]
            decision = fragments.revise(request.actor, fragment, text=text, trigger=form.trigger())
            return done(
                request, notice_of(decision, "Fragment saved"), in_guild(request, "fragments")
            )
    return show(request, "fragments/write.html", form=form, fragment=fragment)
