"""What a member can do about all of it: pause, clear a history, erase, and leave."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST

from console.pages import visits
from console.pages.guards import PageRequest, member_page
from console.pages.members.controls import persona_named
from console.pages.responses import done, posted, show
from governance.erasure import pausing
from governance.erasure import service as erasure
from governance.queries import member_profile


class EraseForm(forms.Form):
    pause = forms.BooleanField(
        label="Also stop remembering me from now on",
        help_text="Otherwise the bot starts afresh with your next message.",
        required=False,
    )


@member_page
def overview(request: PageRequest) -> HttpResponse:
    return show(
        request,
        "portal/controls.html",
        is_shared=request.guild.policy.community_memory != "off",
        personas=member_profile.personas_met(request.actor, request.member),
        reach=erasure.preview_member(request.actor, request.member),
    )


@require_POST
@member_page
def pause(request: PageRequest, paused: bool) -> HttpResponse:
    pausing.pause(request.actor, request.member, paused=paused)
    if paused:
        return done(request, "Paused.", reverse("own_controls"), undo=reverse("own_resume"))
    return done(request, "You are being remembered again.", reverse("own_controls"))


@member_page
def erase(request: PageRequest) -> HttpResponse:
    """With `?persona=`, only their history with that one."""
    actor, member, persona = request.actor, request.member, persona_named(request)
    form = EraseForm(posted(request))
    if persona or member.paused:
        del form.fields["pause"]
    if form.is_valid():
        made = erasure.erase_member(actor, member, persona=persona, **form.cleaned_data)
        return done(request, "", reverse("own_receipt", args=[made.pk]))
    reach = erasure.preview_member(actor, member, persona)
    return show(request, "portal/erase.html", form=form, persona=persona, reach=reach)


@require_POST
@member_page
def leave(request: PageRequest) -> HttpResponse:
    visits.end(request)
    return render(request, "portal/closed.html")
