"""Signing in and out, and one's own account."""

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from console.pages.guards import PageRequest, page, staff_page
from console.pages.responses import done, posted, show, whence
from console.runtime import ratelimits


@login_not_required
@sensitive_post_parameters()
@page
def sign_in(request: PageRequest) -> HttpResponse:
    if request.htmx:  # sent here by a session that ended; the form belongs in no part of a page
        return HttpResponseClientRefresh()
    form = AuthenticationForm(request, posted(request))
    if form.is_bound:
        # By name, not address: behind a proxy, everyone has the same address.
        name = form.fields["username"].to_python(request.POST.get("username")) or ""
        ratelimits.count(settings.SIGN_IN_RATE_LIMIT, "sign-in", name.casefold()[:150])
    if form.is_valid():
        auth.login(request, form.get_user())
        return redirect(whence(request, reverse("start")))
    wanted = request.POST.get("next") or request.GET.get("next", "")
    return show(request, "accounts/sign_in.html", form=form, next=wanted)


@login_not_required
@require_POST
@page
def sign_out(request: PageRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("sign_in")


@sensitive_post_parameters()
@staff_page
def account(request: PageRequest) -> HttpResponse:
    form = PasswordChangeForm(request.user, posted(request))
    form.fields["old_password"].widget.attrs.pop("autofocus")
    if form.is_valid():
        auth.update_session_auth_hash(request, form.save())
        return done(request, "Your password is changed.", request.path)
    roles = request.user.memberships.select_related("guild").order_by("guild_id")
    return show(request, "accounts/account.html", form=form, roles=roles)
