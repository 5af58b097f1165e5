"""Choosing who talks with whom, and where, for the pages that try things out."""

from contextlib import suppress
from typing import Any

from django import forms

from console.pages.fields import MemberField, PersonaField
from console.pages.guards import PageRequest
from governance.queries import inspection
from memories.models import Guild, Member, Persona, Room
from memories.scope import Scope
from memories.vocabulary import RoomKind

MOST_ROOMS_OFFERED = 200


class RoomField(forms.ModelChoiceField):
    """Any room is accepted, but DMs are not offered: there is one for each member."""

    def __init__(self, guild: Guild, chosen: object) -> None:
        super().__init__(guild.rooms.all(), required=False, label="Room")
        rooms = [*guild.rooms.exclude(inspection.IS_DM).order_by("pk")[:MOST_ROOMS_OFFERED]]
        with suppress(forms.ValidationError):
            if (room := self.to_python(chosen)) and room not in rooms:
                rooms.append(room)
        named = [(room.pk, f"{room.label} ({RoomKind(room.kind).label})") for room in rooms]
        self.widget.choices = [("", "Any public room"), *named]


class ScopeForm(forms.Form):
    def __init__(self, request: PageRequest, data: Any, *, nobody: str = "") -> None:
        """With `nobody`, which labels that choice, the member may be left out."""
        super().__init__(data, auto_id="tried_%s")  # a dialog on the page has fields of its own
        self.guild = request.guild
        optional = {"required": False, "empty_label": nobody} if nobody else {}
        self.fields = {
            "member": MemberField(request, **optional),
            "persona": PersonaField(request.guild, required=False, empty_label=None),
            "room": RoomField(request.guild, data.get("room")),
            **self.fields,
        }

    def scope(self, room: Room | None = None) -> Scope:
        member: Member = self.cleaned_data["member"] or self.guild.owner
        member.guild = self.guild
        persona = self.cleaned_data["persona"] or self.guild.personas.order_by("pk").first()
        return Scope(
            member,
            persona or Persona(pk=0, name="the persona"),
            room or self.cleaned_data["room"] or Room(operator_kind=RoomKind.PUBLIC),
        )
