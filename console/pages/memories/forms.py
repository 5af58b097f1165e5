"""What is asked before a memory is added, corrected, adjusted or forgotten."""

from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.html import format_html

from console.pages.fields import MemberField, PersonaField, ProseField
from console.pages.forms import Form
from console.pages.guards import PageRequest
from memories.inputs import MAX_TEXT
from memories.models import Memory
from memories.vocabulary import SHARED_HISTORY, Closeness, Kind, Privacy
from memories.writeback import suppression

ADDABLE = {Kind.FACT, *SHARED_HISTORY, Kind.LESSON, Kind.COMMITMENT}


def explained(*choices: tuple[str, str, str]) -> forms.ChoiceField:
    """Radio buttons, each of a value, a label and a hint."""
    labelled = [
        (value, format_html('<strong>{}</strong><span class="hint">{}</span>', label, hint))
        for value, label, hint in choices
    ]
    return forms.ChoiceField(choices=labelled, widget=forms.RadioSelect)


def privacy_field() -> forms.ChoiceField:
    field = explained(
        (Privacy.PUBLIC, Privacy.PUBLIC.label, "The bot may bring it up in front of others."),
        (Privacy.PRIVATE, Privacy.PRIVATE.label, "In DMs, and in the group where it was said."),
        (Privacy.SECRET, Privacy.SECRET.label, "It is kept, but never given to the bot."),
    )
    field.label = "Where it may be said"
    return field


def reason_field() -> forms.CharField:
    optional = forms.TextInput({"placeholder": "Optional", "autocomplete": "off"})
    return forms.CharField(required=False, max_length=MAX_TEXT, widget=optional)


def share_field(label: str, **options: Any) -> forms.FloatField:
    return forms.FloatField(label=f"{label} (0 to 1)", min_value=0, max_value=1, **options)


class AddForm(forms.Form):
    text = ProseField(label="What to remember", help_text="For example: Lives in Leeds")
    kind = forms.ChoiceField(choices=[(kind, kind.label) for kind in Kind if kind in ADDABLE])
    privacy = forms.ChoiceField(
        label="Where it may be said", choices=Privacy.choices, initial=Privacy.PRIVATE
    )
    due_at = forms.DateTimeField(
        label="Due", required=False, widget=forms.DateTimeInput({"type": "datetime-local"})
    )

    def __init__(self, request: PageRequest, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["member"] = MemberField(request)
        self.fields["persona"] = PersonaField(request.guild, required=False, empty_label="All")


class CorrectForm(Form):
    text = ProseField(rows=2, label="What is right")
    reason = reason_field()

    def __init__(self, memory: Memory, data: QueryDict | None) -> None:
        super().__init__(data, initial={"text": memory.body}, auto_id=f"%s_{memory.pk.hex}")
        self.fields["text"].widget.attrs["autofocus"] = True


class AdjustForm(Form):
    privacy = privacy_field()
    min_closeness = forms.TypedChoiceField(
        label="Least closeness", choices=Closeness.choices, coerce=int
    )
    min_trust = share_field("Least trust")
    importance = share_field("Importance")
    protected = forms.BooleanField(required=False, help_text="It is never pruned to make room.")
    reason = reason_field()

    def __init__(self, memory: Memory, data: QueryDict | None) -> None:
        settings = [name for name in self.base_fields if name != "reason"]
        super().__init__(data, initial={name: getattr(memory, name) for name in settings})


class ForgetForm(forms.Form):
    reason = reason_field()

    def __init__(self, memory: Memory, data: QueryDict | None) -> None:
        self.can_hide = suppression.is_hideable(memory)
        super().__init__(data, initial={"mode": "hide" if self.can_hide else "erase"})
        modes = [
            ("hide", "Hide", "The bot stops using it. You can undo this."),
            ("erase", "Erase", "It is destroyed, but can be learned anew if it is said again."),
            ("block", "Erase and block", "It is destroyed, and refused if it is said again."),
        ]
        self.fields["mode"] = explained(*modes[0 if self.can_hide else 1 :])
        self.fields["mode"].label = "How"
