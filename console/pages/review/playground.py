"""Typing messages, and watching memories form from them."""

from urllib.parse import urlencode

from django import forms
from django.http import HttpResponse

from console.pages.fields import MemberField, PersonaField, ProseField
from console.pages.guards import PageRequest, guild_page
from console.pages.responses import done, posted, refusals_on, show
from governance.operations import playground
from memories.models import Message
from memories.vocabulary import Role, RoomKind

KEPT = ("member", "persona", "room_kind")
AT_WORK = (Message.Stage.RULES, Message.Stage.MODEL)


class MessageForm(forms.Form):
    room_kind = forms.ChoiceField(
        label="Room", choices=[(kind, RoomKind(kind).label) for kind in playground.ROOMS]
    )
    role = forms.ChoiceField(label="Said by", choices=Role.choices)
    text = ProseField(rows=2, label="Message")

    def __init__(self, request: PageRequest) -> None:
        super().__init__(posted(request), initial={name: request.GET.get(name) for name in KEPT})
        stand_in = playground.STAND_IN_NAME
        self.fields["member"] = MemberField(request, required=False, empty_label=stand_in)
        first = None if request.guild.personas.exists() else playground.FIRST_PERSONA
        self.fields["persona"] = PersonaField(request.guild, required=False, empty_label=first)
        self.fields["text"].widget.attrs |= {"autofocus": True, "data-enter-submits": True}


@guild_page(playground.NEEDED)
def rehearse(request: PageRequest) -> HttpResponse:
    actor, guild, form = request.actor, request.guild, MessageForm(request)
    if form.is_valid():
        with refusals_on(form):
            given = dict(form.cleaned_data)
            member, persona = given.pop("member"), given.pop("persona")
            playground.say(
                actor, guild, member, persona_key=persona.key if persona else "", **given
            )
            kept = {name: form.data[name] for name in KEPT if form.data.get(name)}
            return done(request, "", f"{request.path}?{urlencode(kept)}")
    turns = playground.turns(actor, guild, MemberField(request).chosen(form["member"].value()))
    is_at_work = any(turn.line.message.stage in AT_WORK for turn in turns)
    template = "inspector/playground.html#turns"
    return show(request, template, form=form, turns=turns, is_at_work=is_at_work)
