"""Where a single-use link leads. Only the button on its page uses it up, never a preview."""

from django import forms
from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.debug import sensitive_post_parameters

from console.pages.guards import PageRequest, admit_member, page
from console.pages.responses import posted, show
from governance import demo
from governance.access import actors, links, staff
from governance.models import Link


class OwnerForm(UserCreationForm):
    demo = forms.BooleanField(
        label="Load the demo community",
        help_text="A fictional guild that you can remove later. It takes a moment to load.",
        required=False,
        initial=True,
    )


@login_not_required
@sensitive_post_parameters()
@page
def follow(request: PageRequest, token: str) -> HttpResponse:
    link = links.peek(token)
    return STEPS[link.purpose](request, link)


def _create_owner(request: PageRequest, link: Link) -> HttpResponse:
    form = OwnerForm(posted(request))
    if not form.is_valid():
        return show(request, "accounts/first_owner.html", form=form)
    owner = form.save(commit=False)
    staff.create_owner(link, owner)
    auth.login(request, owner)
    if form.cleaned_data["demo"]:
        return redirect("home", demo.load(actors.of_user(owner)).pk)
    return redirect("start")


def _join_staff(request: PageRequest, link: Link) -> HttpResponse:
    has_account = request.user.is_authenticated
    form = forms.Form(posted(request)) if has_account else UserCreationForm(posted(request))
    if not form.is_valid():
        return show(request, "accounts/invitation.html", form=form, link=link)
    user = form.save(commit=False) if isinstance(form, UserCreationForm) else request.user
    staff.accept_invitation(link, user)
    auth.login(request, user)
    return redirect("home", link.guild_id)


def _recover_account(request: PageRequest, link: Link) -> HttpResponse:
    assert link.user
    form = SetPasswordForm(link.user, posted(request))
    if not form.is_valid():
        return show(request, "accounts/recovery.html", form=form, link=link)
    links.use(link)
    auth.login(request, form.save())
    return redirect("start")


def _open_own_page(request: PageRequest, link: Link) -> HttpResponse:
    assert link.member
    if request.method != "POST":
        return show(request, "portal/door.html")
    links.use(link)
    admit_member(request, link.member)
    return redirect("own_facts")


STEPS = {
    Link.Purpose.OWNER.value: _create_owner,
    Link.Purpose.INVITE.value: _join_staff,
    Link.Purpose.LOGIN.value: _recover_account,
    Link.Purpose.MEMBER.value: _open_own_page,
}
