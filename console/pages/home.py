from django.http import HttpResponse

from console.pages.guards import PageRequest, guild_page
from console.pages.responses import show


@guild_page()
def home(request: PageRequest) -> HttpResponse:
    return show(request, "base.html")
