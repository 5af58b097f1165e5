from typing import Any

from django import forms
from django.utils.html import format_html

from governance.transfer.formats.options import Options
from governance.transfer.importing.registry import FORMATS
from memories.inputs import MAX_ID, MAX_UPLOAD_BYTES, checked
from memories.models import Guild
from memories.vocabulary import RoomKind


def _only_for(*formats: str, **attributes: str) -> dict[str, Any]:
    """static/js/upload.js shows the field for these formats alone."""
    return {"data-formats": " ".join(formats), **attributes}


def _an_id(label: str, help_text: str, *formats: str) -> forms.CharField:
    widget = forms.TextInput(_only_for(*formats or FORMATS))
    return forms.CharField(
        label=label, help_text=help_text, required=False, max_length=MAX_ID, widget=widget
    )


class ImportForm(forms.Form):
    format = forms.ChoiceField(
        label="What kind of file is it?",
        choices=[
            (name, format_html('{}<span class="hint">{}</span>', one.label, one.hint))
            for name, one in FORMATS.items()
        ],
        widget=forms.RadioSelect,
    )
    file = forms.FileField(
        help_text="Up to 200 MB. It is deleted as soon as the import ends.",
        widget=forms.FileInput({"data-most-bytes": MAX_UPLOAD_BYTES}),
    )
    room_kind = forms.ChoiceField(
        label="Who can read this channel?",
        help_text="The file does not say. DMs and private threads are recognised.",
        choices=[
            (RoomKind.GROUP, "Only some people: keep what was said private"),
            (RoomKind.PUBLIC, "Everyone in the server"),
        ],
        required=False,
        widget=forms.Select(_only_for("discord")),
    )
    user = _an_id(
        "Member's user id",
        "Takes their rows alone, and those that name nobody. Optional, except for ChatGPT.",
    )
    persona = _an_id(
        "Persona's key",
        "For rows that name none. Optional.",
        *(name for name in FORMATS if name != "confidante"),
    )
    bot = _an_id("Your bot's Discord id", "Otherwise every bot counts as the persona.", "discord")
    from_guild = _an_id("Guild id in the file", "If the database holds several.", "freesona")
    dated = forms.DateTimeField(
        label="Written on",
        help_text="Optional. Rows with no date are taken to be older than every erasure.",
        required=False,
        widget=forms.DateInput(_only_for("fragments", "lorebook", "markdown", type="date")),
    )

    def options(self, guild: Guild) -> Options:
        given = {name: self.cleaned_data.get(name) or None for name in Options.model_fields}
        return checked(Options, given | {"guild": guild.key})
