"""API keys, of one guild or of all. A key's token is shown once, in the answer that makes it."""

from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.urls import reverse
from django.utils import timezone

from console.pages.fields import ProseField
from console.pages.guards import PageRequest, guild_page, staff_page
from console.pages.responses import done, in_guild, posted, refusals_on, show, whence
from governance.access import keys
from governance.access.actors import Permission
from governance.models import ApiKey
from memories.errors import NotFoundError
from memories.inputs import MAX_ID
from memories.models import Guild
from memories.vocabulary import RoomKind, RoomMode


class KeyForm(forms.Form):
    name = forms.CharField(max_length=MAX_ID, help_text="The audit log calls it this.")
    role = forms.ChoiceField(
        choices=[
            (ApiKey.Role.BOT, "Bot: stores and recalls"),
            (ApiKey.Role.OPERATOR, "Operator: also reviews and configures"),
        ]
    )
    guilds = ProseField(
        rows=2, required=False, help_text="Their ids, one a line. Empty allows every guild."
    )
    lifetime = forms.TypedChoiceField(
        label="Expires",
        required=False,
        coerce=lambda days: timedelta(days=int(days)),
        choices=[("", "Never"), *((days, f"In {days} days") for days in (7, 30, 90, 365))],
    )
    default_user = forms.CharField(label="Member id", max_length=MAX_ID, required=False)
    default_persona = forms.CharField(label="Persona key", max_length=MAX_ID, required=False)
    default_room = forms.CharField(label="Room id", max_length=MAX_ID, required=False)
    default_room_kind = forms.ChoiceField(
        label="Room kind",
        required=False,
        choices=[("", "As each request says"), *RoomKind.choices],
        help_text="A request can make it stricter, and never looser.",
    )
    default_room_mode = forms.ChoiceField(
        label="Kind of talk",
        required=False,
        choices=[("", "As each request says"), *RoomMode.choices],
        help_text="What is said in role-play is not taken as true of the member.",
    )

    def clean_guilds(self) -> list[str]:
        return [key for line in self.cleaned_data["guilds"].splitlines() if (key := line.strip())]

    def scope_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("default_")]


@staff_page
def of_all_guilds(request: PageRequest) -> HttpResponse:
    request.actor.require_everywhere()
    return show(request, "access/all_keys.html", keys=described(keys.visible_to(request.actor)))


@staff_page
def add(request: PageRequest) -> HttpResponse:
    request.actor.require_everywhere()
    return _add(request, KeyForm(posted(request)), reverse("all_keys"))


@guild_page(Permission.ADMINISTER | Permission.PRIVATE)
def add_for_guild(request: PageRequest) -> HttpResponse:
    form = KeyForm(posted(request))
    del form.fields["guilds"]
    return _add(request, form, in_guild(request, "access"), guilds=[request.guild.key])


@staff_page
def revoke(request: PageRequest, key_id: int) -> HttpResponse:
    key = next((key for key in keys.visible_to(request.actor) if key.pk == key_id), None)
    if key is None:
        raise NotFoundError("key: not found")
    if request.method != "POST":
        return show(request, "access/revoke_key.html", key=key)
    keys.revoke(request.actor, key_id)
    return done(request, "The key is revoked.", whence(request, reverse("start")))


def described(listed: list[ApiKey]) -> list[tuple[ApiKey, list[str]]]:
    """Each with the names of its guilds. Those that still work come first."""
    named = Guild.objects.filter(key__in={guild for key in listed for guild in key.guilds})
    names = {guild.key: guild.label for guild in named}
    usable_first = sorted(listed, key=lambda key: not key.is_usable)
    return [(key, [names.get(guild, guild) for guild in key.guilds]) for key in usable_first]


def _add(request: PageRequest, form: KeyForm, back: str, **fixed: Any) -> HttpResponse:
    if form.is_valid():
        with refusals_on(form):
            given = form.cleaned_data | fixed
            lifetime = given.pop("lifetime")
            expires_at = timezone.now() + lifetime if lifetime else None
            key, token = keys.create(request.actor, expires_at=expires_at, **given)
            shown = {"key": key, "secret": token, "back": back, "address": settings.PUBLIC_URL}
            return show(request, "access/key_made.html", **shown)
    return show(request, "access/new_key.html", form=form)
