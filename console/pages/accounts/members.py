"""A member reaches their own page without a link, by signing in with Discord."""

from allauth.socialaccount.providers.base import AuthProcess
from django.contrib.auth.decorators import login_not_required
from django.http import HttpResponse
from django.shortcuts import redirect

from console.pages import visits
from console.pages.accounts import providers
from console.pages.guards import PageRequest, page
from console.pages.responses import show
from governance.access import accounts


@login_not_required
@page
def sign_in(request: PageRequest) -> HttpResponse:
    providers.find(request, providers.MEMBERS)
    if request.method == "POST":
        return providers.leave_for(request, providers.MEMBERS, AuthProcess.LOGIN)
    return show(request, "accounts/member_sign_in.html")


@login_not_required
@page
def choose_guild(request: PageRequest) -> HttpResponse:
    """One Discord account may be a member of several guilds, each with a page of its own."""
    discord_id = visits.identity(request)
    if discord_id is None:
        return redirect("own_sign_in")
    members = {str(member.pk): member for member in accounts.members_with_id(discord_id)}
    chosen = next(iter(members)) if len(members) == 1 else request.POST.get("member", "")
    if chosen not in members:
        return show(request, "accounts/member_guilds.html", members=members.values())
    accounts.record_member_sign_in(members[chosen])
    visits.begin(request, members[chosen])
    return redirect("own_facts")
