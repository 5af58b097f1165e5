"""What staff can do about one member: pause, hand over a link, set a relationship, erase."""

from django import forms
from django.http import HttpResponse
from django.views.decorators.http import require_POST

from console.pages.fields import PersonaField
from console.pages.forms import Form
from console.pages.guards import PageRequest, guild_page
from console.pages.memories.forms import reason_field, share_field
from console.pages.responses import done, in_guild, posted, refusals_on, show
from governance.access import links
from governance.access.actors import Permission
from governance.editing import relationships
from governance.erasure import pausing
from governance.erasure import service as erasure
from governance.queries import roster
from memories.errors import NotFoundError
from memories.models import Persona
from memories.vocabulary import Closeness

AS_IT_GROWS = "As it grows"


class RelationshipForm(Form):
    closeness = forms.TypedChoiceField(
        choices=[("", AS_IT_GROWS), *Closeness.choices],
        coerce=int,
        empty_value=None,
        required=False,
    )
    trust = share_field("Trust", required=False, help_text="Leave it empty to let it grow.")


class EraseForm(forms.Form):
    pause = forms.BooleanField(
        label="Also stop remembering them from now on",
        help_text="Otherwise the bot starts afresh with their next message.",
        required=False,
    )
    reason = reason_field()


def persona_named(request: PageRequest) -> Persona | None:
    """By `?persona=`. One that is not known must never pass for "all of them"."""
    if "persona" not in request.GET:
        return None
    try:
        return PersonaField(request.guild).clean(request.GET["persona"])
    except forms.ValidationError:
        raise NotFoundError("There is no such persona.") from None


@require_POST
@guild_page(Permission.EDIT)
def pause(request: PageRequest, member_id: int, paused: bool) -> HttpResponse:
    member = roster.find(request.actor, request.guild, member_id)
    pausing.pause(request.actor, member, paused=paused)
    back = in_guild(request, "member", member.pk)
    if not paused:
        return done(request, "They are being remembered again.", back)
    undo = in_guild(request, "resume_member", member.pk)
    return done(request, "Paused. Nothing new is stored.", back, undo=undo)


@guild_page(Permission.CONVERSE | Permission.PRIVATE)
def link(request: PageRequest, member_id: int) -> HttpResponse:
    member = roster.find(request.actor, request.guild, member_id)
    url = links.for_member(request.actor, member) if request.method == "POST" else ""
    minutes = links.LIFETIME[links.Purpose.MEMBER].seconds // 60
    return show(request, "members/link.html", member=member, url=url, minutes=minutes)


@guild_page(Permission.CONVERSE)
def relationship(request: PageRequest, member_id: int) -> HttpResponse:
    member, persona = roster.find(request.actor, request.guild, member_id), persona_named(request)
    if persona is None:
        raise NotFoundError("There is no such persona.")
    bond = relationships.relationship(request.actor, member, persona)
    fixed = {"closeness": bond.fixed_closeness, "trust": bond.fixed_trust}
    form = RelationshipForm(posted(request), initial=fixed)
    if form.is_valid():
        relationships.set_relationship(request.actor, member, persona, **form.cleaned_data)
        return done(request, "Saved.", in_guild(request, "member", member.pk))
    return show(request, "members/relationship.html", form=form, bond=bond)


@guild_page(Permission.EDIT)
def erase(request: PageRequest, member_id: int) -> HttpResponse:
    """With `?persona=`, only their history with that one."""
    member, persona = roster.find(request.actor, request.guild, member_id), persona_named(request)
    form = EraseForm(posted(request))
    if persona or member.paused:
        del form.fields["pause"]
    if form.is_valid():
        with refusals_on(form):
            made = erasure.erase_member(request.actor, member, persona=persona, **form.cleaned_data)
            return done(request, "", in_guild(request, "erasure", made.pk))
    reach = erasure.preview_member(request.actor, member, persona)
    return show(
        request, "members/erase.html", form=form, member=member, persona=persona, reach=reach
    )
