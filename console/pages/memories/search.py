"""All of a guild's memories, searched and filtered by what is in the address."""

from datetime import date, datetime, time, timedelta
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.http import HttpResponse
from django.utils import timezone

from console.pages.fields import MemberField, PersonaField
from console.pages.guards import PageRequest, guild_page
from console.pages.memories.bulk import MOST_SELECTED
from console.pages.responses import show
from governance.queries import listing
from memories.inputs import MAX_ID, Moment, checked
from memories.vocabulary import Kind, Layer, Privacy, Status

ANY = "any"
FOLDED_AWAY = {"layer", "since", "until", "as_of"}


def _choice(label: str, blank: str, choices: list[Any]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[("", blank), *choices], required=False)


def _day(label: str) -> forms.DateField:
    plausible = [MinValueValidator(date(1900, 1, 1)), MaxValueValidator(date(9000, 1, 1))]
    widget = forms.DateInput({"type": "date", "min": "1900-01-01"})
    return forms.DateField(label=label, required=False, validators=plausible, widget=widget)


class FilterForm(forms.Form):
    q = forms.CharField(label="Search", required=False, max_length=MAX_ID)
    kind = _choice("Kind", "All but messages", [(ANY, "Everything"), *Kind.choices])
    layer = _choice("Layer", "Any", Layer.choices)
    privacy = _choice("Privacy", "Any", Privacy.choices)
    status = _choice(
        "Status", "Active", [(ANY, "Any"), *((s, s.label) for s in Status if s != Status.ACTIVE)]
    )
    since = _day("Said from")
    until = _day("Said until")
    as_of = _day("As believed on")
    # Where a later page of the list starts.
    before = forms.CharField(required=False)
    below = forms.UUIDField(required=False)

    def __init__(self, request: PageRequest) -> None:
        super().__init__(request.GET, auto_id="filter_%s")
        self.fields["member"] = MemberField(request, required=False, empty_label="Anyone")
        self.fields["persona"] = PersonaField(request.guild, required=False, empty_label="Any")

    def filters(self) -> dict[str, Any]:
        asked = self.cleaned_data
        return {
            "search": asked["q"],
            "member": asked["member"],
            "persona_key": asked["persona"] and asked["persona"].key,
            "kind": None if asked["kind"] == ANY else asked["kind"],
            "with_messages": asked["kind"] == ANY,
            "layer": asked["layer"],
            "privacy": asked["privacy"],
            "status": None if asked["status"] == ANY else asked["status"] or Status.ACTIVE,
            "since": asked["since"] and _at(asked["since"], time.min),
            "as_of": asked["as_of"] and _at(asked["as_of"], time.max),
            "after": self._cursor(),
        }

    def _cursor(self) -> listing.Cursor | None:
        asked = self.cleaned_data
        if asked["before"]:
            moment = checked(Moment, asked["before"], "before")
            return listing.Cursor(moment, asked["below"] or listing.BEFORE_EVERY_ID)
        return asked["until"] and listing.Cursor(_at(asked["until"] + timedelta(days=1), time.min))


@guild_page()
def browse(request: PageRequest) -> HttpResponse:
    form = FilterForm(request)
    found = None
    if form.is_valid():
        found = listing.page(request.actor, request.guild, **form.filters())
    part = "page" if "before" in request.GET else "results"
    return show(
        request,
        f"memories/list.html#{part}",
        form=form,
        page=found,
        most_selected=MOST_SELECTED,
        is_filtered=bool(form.changed_data),
        is_unfolded=bool(FOLDED_AWAY.intersection(form.changed_data)),
    )


def _at(day: date, clock: time) -> datetime:
    return timezone.make_aware(datetime.combine(day, clock))
