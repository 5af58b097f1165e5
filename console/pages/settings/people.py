"""A guild's staff: inviting them, their roles, and the grant to see private text."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from console.pages.forms import Form
from console.pages.guards import PageRequest, guild_page
from console.pages.responses import done, in_guild, posted, refusals_on, show
from console.pages.settings.keys import described
from governance.access import keys, links, staff
from governance.access.actors import Permission
from governance.models import Membership

Role = Membership.Role

DUTIES = {
    Role.REVIEWER: "Reads, and decides review items.",
    Role.AUDITOR: "Changes nothing. Reads the audit log and verifies the ledger.",
    Role.ADMINISTRATOR: "Corrects, erases, configures and invites.",
}


class RoleForm(Form):
    role = forms.ChoiceField(
        widget=forms.RadioSelect,
        initial=Role.REVIEWER,
        choices=[
            (role, format_html('{}<span class="hint">{}</span>', role.label, duty))
            for role, duty in DUTIES.items()
        ],
    )
    sees_private = forms.BooleanField(
        label="May see private text",
        required=False,
        help_text="DMs, private groups and anything sensitive. Only someone who may can grant it.",
    )

    def __init__(self, request: PageRequest, **initial: Any) -> None:
        super().__init__(posted(request), initial=initial)
        may_grant = request.actor.can(Permission.PRIVATE, request.guild)
        self.fields["sees_private"].disabled = not (may_grant or initial.get("sees_private"))


@guild_page(Permission.ADMINISTER)
def access(request: PageRequest) -> HttpResponse:
    actor, guild = request.actor, request.guild
    reaching = [key for key in keys.visible_to(actor) if guild.key in (key.guilds or [guild.key])]
    return show(
        request,
        "access/page.html",
        keys=described(reaching),
        owners=User.objects.filter(is_superuser=True),
        staff=guild.staff.select_related("user").order_by("user__username"),
        invitations=links.invitations(actor, guild),
    )


@guild_page(Permission.ADMINISTER)
def invite(request: PageRequest) -> HttpResponse:
    form = RoleForm(request)
    if form.is_valid():
        link = links.for_invitation(request.actor, request.guild, **form.cleaned_data)
        back = in_guild(request, "access")
        return show(request, "access/invited.html", secret=link, back=back)
    return show(request, "access/role.html", form=form)


@require_POST
@guild_page(Permission.ADMINISTER)
def uninvite(request: PageRequest, link_id: int) -> HttpResponse:
    links.withdraw_invitation(request.actor, request.guild, link_id)
    return done(request, "The invitation is withdrawn.", in_guild(request, "access"))


@guild_page(Permission.ADMINISTER)
def change_role(request: PageRequest, membership_id: int) -> HttpResponse:
    membership = get_object_or_404(request.guild.staff, pk=membership_id)
    form = RoleForm(request, role=membership.role, sees_private=membership.sees_private)
    if form.is_valid():
        with refusals_on(form):
            staff.change_role(request.actor, membership, **form.cleaned_data)
            return done(request, "Saved.", _afterwards(request, membership))
    return show(request, "access/role.html", form=form, membership=membership)


@guild_page(Permission.ADMINISTER)
def remove(request: PageRequest, membership_id: int) -> HttpResponse:
    membership = get_object_or_404(request.guild.staff, pk=membership_id)
    if request.method != "POST":
        return show(request, "access/remove.html", membership=membership)
    staff.remove(request.actor, membership)
    return done(request, "Removed from the staff.", _afterwards(request, membership))


def _afterwards(request: PageRequest, membership: Membership) -> str:
    """Someone who changes their own role may no longer be able to open this page."""
    return reverse("start") if membership.user == request.user else in_guild(request, "access")
