from uuid import UUID

from django.http import HttpResponse

from console.pages.guards import PageRequest, guild_page
from console.pages.responses import show
from governance import lookup


@guild_page()
def compact(request: PageRequest, memory_id: UUID) -> HttpResponse:
    return show(request, "base.html", memory=lookup.memory(request.actor, request.guild, memory_id))
