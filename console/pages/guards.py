"""Who may open a page. Each decorator finds the actor, and turns a refusal into an answer."""

import time
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponseBase
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods
from django.views.decorators.vary import vary_on_headers
from django_htmx.middleware import HtmxDetails

from console.pages import errors
from governance.access import actors
from governance.access.actors import Actor, Permission
from memories.errors import ForbiddenError, NotFoundError, RefusedError
from memories.models import Guild, Member

View = Callable[..., HttpResponseBase]

SIGNED_OUT = "This page has closed. Ask the bot for a new link to open it again."
VISIT_SECONDS = 3600  # a phone is lent and lost, and a member has no password to change


class PageRequest(HttpRequest):
    user: User
    htmx: HtmxDetails
    actor: Actor
    guild: Guild  # on a guild's pages, and on a member's own
    member: Member  # on a member's own pages


def page(view: View) -> View:
    """Never stored by a browser or a proxy, since it may show what is later erased."""

    @never_cache
    @vary_on_headers("HX-Request")
    @require_http_methods(["GET", "HEAD", "POST"])
    @wraps(view)
    def answer(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        try:
            return view(request, **arguments)
        except RefusedError as refusal:
            return errors.refused(request, refusal)

    return answer


def staff_page(view: View) -> View:
    """For anyone with an account. Sets `request.actor`."""

    @page
    @wraps(view)
    def answer(request: PageRequest, **arguments: Any) -> HttpResponseBase:
        request.actor = actors.of_user(request.user)
        return view(request, **arguments)

    return answer


def guild_page(permission: Permission = Permission.READ) -> Callable[[View], View]:
    """Under `g/<int:guild_id>/`. Sets `request.guild` too; the view does not get `guild_id`."""

    def decorate(view: View) -> View:
        @staff_page
        @wraps(view)
        def answer(request: PageRequest, guild_id: int, **arguments: Any) -> HttpResponseBase:
            guild = request.actor.guilds().filter(pk=guild_id).first()
            if guild is None:
                raise NotFoundError("There is no such guild, or you are not on its staff.")
            request.guild = guild
            request.actor.require(permission, guild)
            return view(request, **arguments)

        return answer

    return decorate


def admit_member(request: HttpRequest, member: Member) -> None:
    request.session.cycle_key()
    request.session["visit"] = {"member": member.pk, "until": time.time() + VISIT_SECONDS}


def dismiss_member(request: HttpRequest) -> None:
    request.session.pop("visit", None)


def member_page(view: View) -> View:
    """For a member who came by their link. Sets `request.member`, `.actor` and `.guild`."""

    @login_not_required
    @page
    @wraps(view)
    def answer(request: PageRequest, **arguments: Any) -> HttpResponseBase:
        visit = request.session.get("visit")
        if visit is None or visit["until"] < time.time():
            raise ForbiddenError(SIGNED_OUT)
        member = Member.objects.select_related("guild", "name").get(pk=visit["member"])
        request.member, request.guild = member, member.guild
        request.actor = actors.of_member(member)
        return view(request, **arguments)

    return answer
