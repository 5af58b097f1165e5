"""Form fields that several pages share."""

from typing import Any

from django import forms

from console.pages.guards import PageRequest
from governance.queries import roster
from memories.inputs import MAX_TEXT
from memories.models import Guild, Member, Persona


class MemberPicker(forms.TextInput):
    """Drawn by components/member_picker.html, which searches: a guild can have thousands."""


class MemberField(forms.ModelChoiceField):
    widget = MemberPicker

    def __init__(self, request: PageRequest, **options: Any) -> None:
        options = {"label": "Member", "empty_label": "Choose a member"} | options
        super().__init__(roster.members(request.actor, request.guild), **options)

    def chosen(self, value: object) -> Member | None:
        try:
            return self.to_python(value)
        except forms.ValidationError:
            return None


class PersonaField(forms.ModelChoiceField):
    def __init__(self, guild: Guild, **options: Any) -> None:
        options.setdefault("label", "Persona")
        super().__init__(guild.personas.order_by("pk"), **options)

    def label_from_instance(self, persona: Persona) -> str:
        return f"{persona.emoji} {persona.name}"


class ProseField(forms.CharField):
    def __init__(self, rows: int = 3, **options: Any) -> None:
        widget = forms.Textarea({"rows": rows, "dir": "auto"})
        super().__init__(max_length=MAX_TEXT, widget=widget, **options)

    def to_python(self, value: Any) -> str | None:
        """A browser sends CR LF, which would make an untouched text look changed."""
        return super().to_python(value and value.replace("\r\n", "\n"))
