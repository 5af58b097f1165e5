"""The members of a guild, and one of them."""

from django.http import HttpResponse

from console.pages.guards import PageRequest, guild_page
from console.pages.responses import show
from governance import roster
from memories.inputs import Label, checked

CHOICES_SHOWN = 8


@guild_page()
def pick(request: PageRequest) -> HttpResponse:
    search = checked(Label, request.GET.get("find", ""), "find")
    found = roster.members(request.actor, request.guild, search)
    return show(request, "members/choices.html", members=found[:CHOICES_SHOWN])


@guild_page()
def one(request: PageRequest, member_id: int) -> HttpResponse:
    return show(request, "base.html", member=roster.find(request.actor, request.guild, member_id))
