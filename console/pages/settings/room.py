"""One room: its talk, its shared history, and who takes part."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from console.pages.guards import PageRequest, guild_page
from console.pages.paging import page_of
from console.pages.responses import show
from governance.queries import rooms
from memories.models import Room
from memories.privacy import sharing
from memories.vocabulary import RoomKind, RoomMode


@guild_page()
def talk(request: PageRequest, room_id: int) -> HttpResponse:
    room = get_object_or_404(request.guild.rooms, pk=room_id)
    page = page_of(request, rooms.talk(request.actor, room))
    spoken = rooms.spoken(request.actor, room, page.rows)
    return _show(request, room, "rooms/talk.html", page=page, spoken=spoken)


@guild_page()
def history(request: PageRequest, room_id: int) -> HttpResponse:
    room = get_object_or_404(request.guild.rooms, pk=room_id)
    page = page_of(request, rooms.history(request.actor, room))
    reach = sharing.of(page.rows, request.guild.policy)
    listed = [(memory, reach[memory.pk]) for memory in page.rows]
    return _show(request, room, "rooms/history.html", page=page, listed=listed)


@guild_page()
def people(request: PageRequest, room_id: int) -> HttpResponse:
    room = get_object_or_404(request.guild.rooms, pk=room_id)
    page = page_of(request, rooms.speakers(request.actor, room))
    listed = rooms.participants(request.actor, room, page.rows)
    return _show(request, room, "rooms/people.html", page=page, listed=listed)


def _show(request: PageRequest, room: Room, template: str, **context: Any) -> HttpResponse:
    kind, mode = RoomKind(room.kind), RoomMode(room.mode)
    return show(request, template, room=room, kind=kind, mode=mode, **context)
