"""A fragment's text and trigger, as a person types them."""

import re
from typing import Any

from django import forms

from console.pages.fields import MemberField, PersonaField, ProseField
from console.pages.forms import Form
from console.pages.guards import PageRequest
from console.pages.responses import posted
from memories.errors import InvalidError
from memories.inputs import checked
from memories.recall.triggers import Trigger
from memories.vocabulary import Privacy

# A pattern or a quoted phrase may hold commas of its own.
KEYWORD = re.compile(
    r"""\s*(?:(?P<pattern>/(?:\\.|[^/\\\n])+/[a-z]*)\s*(?![^,\n])"""
    r"""|"(?P<quoted>(?:[^"]|"")+)"\s*(?![^,\n])"""
    r"""|(?P<plain>[^,，、\n]+))"""
)


def split_keywords(typed: str) -> list[str]:
    found = (
        one["pattern"] or one["plain"] or one["quoted"].replace('""', '"')
        for one in KEYWORD.finditer(typed)
    )
    return list(dict.fromkeys(filter(None, map(str.strip, found))))


def join_keywords(keywords: list[str]) -> str:
    def stands_as_typed(keyword: str) -> bool:
        return split_keywords(f"{keyword}, {keyword}") == [keyword] and '"' not in keyword

    return ", ".join(
        one if stands_as_typed(one) else '"{}"'.format(one.replace('"', '""')) for one in keywords
    )


class KeywordsField(ProseField):
    def __init__(self, **options: Any) -> None:
        super().__init__(rows=1, required=False, **options)

    def prepare_value(self, value: Any) -> Any:
        return join_keywords(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return split_keywords(super().clean(value))


class TriggerForm(Form):
    keywords = KeywordsField(help_text="Separate them with commas. /Slashes/ make a pattern.")
    secondary_keywords = KeywordsField(label="Second keywords")
    logic = forms.ChoiceField(
        label="The message must have",
        required=False,
        choices=[
            ("any", "Any of them"),
            ("all", "All of them"),
            ("none", "None of them"),
            ("not_all", "Not all of them"),
        ],
    )
    priority = forms.IntegerField(
        initial=100, required=False, help_text="Higher ones get the token budget first."
    )
    whole_words = forms.BooleanField(label="Whole words only", initial=True, required=False)
    case_sensitive = forms.BooleanField(label="Match case", required=False)
    constant = forms.BooleanField(label="Attach to every message", required=False)

    def trigger(self) -> Trigger:
        given = {name: self.cleaned_data[name] for name in Trigger.model_fields}
        if not given["keywords"] and not given["constant"]:
            raise InvalidError("keywords", "give at least one, or attach it to every message")
        return checked(Trigger, {name: one for name, one in given.items() if one not in (None, "")})

    def advanced(self) -> list[forms.BoundField]:
        return [self[name] for name in TriggerForm.base_fields if name != "keywords"]


class FragmentForm(TriggerForm):
    text = ProseField(label="Definition", help_text="{{user}} and {{char}} stand for the names.")


class NewFragmentForm(FragmentForm):
    privacy = forms.ChoiceField(
        label="May be said in",
        required=False,
        choices=[("", "The usual"), *Privacy.choices[:2]],
        help_text="Usually everyone’s is public, and a member’s private.",
    )

    def __init__(self, request: PageRequest) -> None:
        super().__init__(posted(request), initial={"member": request.GET.get("member")})
        self.fields["member"] = MemberField(
            request, label="For", required=False, empty_label="Everyone"
        )
        self.fields["persona"] = PersonaField(
            request.guild, required=False, empty_label="Every persona"
        )
