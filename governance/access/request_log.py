"""The last requests of each key. Whatever serves a request adds what it did to the open entry."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import groupby

from django.db.models import Window
from django.db.models.functions import RowNumber

from governance.models import ApiKey, RequestLog
from memories import sql
from memories.buffers import WriteBuffer
from memories.ingest.intake import IntakeCounts
from memories.models import Member, Persona, Room
from memories.recall.service import Recall
from memories.scope import Scope
from memories.vocabulary import RoomKind, RoomMode

Note = RequestLog.Note
KEPT_PER_KEY = 30

_open: ContextVar[RequestLog | None] = ContextVar("request_log", default=None)


@contextmanager
def adding_to(entry: RequestLog) -> Iterator[None]:
    _open.set(entry)
    try:
        yield
    finally:
        _open.set(None)


def note(code: Note) -> None:
    if (entry := _open.get()) and code not in entry.notes:
        entry.notes.append(code.value)


def note_key(key: ApiKey) -> None:
    if entry := _open.get():
        entry.key_id = key.pk
    if not key.is_usable:
        note(Note.KEY_UNUSABLE)


def note_scope(scope: Scope) -> None:
    note_room(scope.persona, scope.room)
    if entry := _open.get():
        entry.member_id = scope.member.pk
    if scope.member.paused:
        note(Note.PAUSED)


def note_room(persona: Persona, room: Room) -> None:
    if entry := _open.get():
        entry.guild_id, entry.persona_id, entry.room_id = room.guild_id, persona.pk, room.pk
    if room.mode == RoomMode.OFF:
        note(Note.ROOM_OFF)
    elif room.kind == RoomKind.UNKNOWN:
        note(Note.UNKNOWN_ROOM)


def note_recall(recall: Recall) -> Recall:
    if entry := _open.get():
        entry.recalled = (entry.recalled or 0) + len(recall.items) + len(recall.fired)
        entry.withheld = {str(reason): count for reason, count in recall.withheld.items()}
    return recall


def note_intake(counts: IntakeCounts) -> IntakeCounts:
    if entry := _open.get():
        entry.stored = (entry.stored or 0) + counts.accepted
        if not counts.accepted and {Note.PAUSED, Note.ROOM_OFF}.isdisjoint(entry.notes):
            note(Note.DROPPED if counts.dropped else Note.DUPLICATE)
    return counts


def forget(member: Member, persona: Persona | None = None) -> None:
    """That they talked, and when, is theirs too."""
    entries = RequestLog.objects.filter(member=member)
    (entries.filter(persona=persona) if persona else entries).delete()


def _write(entries: list[RequestLog]) -> None:
    entries.sort(key=lambda entry: entry.key_id or 0)
    of_each_key = (list(same) for _, same in groupby(entries, lambda entry: entry.key_id))
    written = sql.insert_numbered([one for same in of_each_key for one in same[-KEPT_PER_KEY:]])
    if any(entry.pk % KEPT_PER_KEY == 0 for entry in written):  # often enough to stay small
        ranked = RequestLog.objects.alias(rank=Window(RowNumber(), "key", "-pk"))
        RequestLog.objects.filter(pk__in=ranked.filter(rank__gt=KEPT_PER_KEY).values("pk")).delete()


buffer = WriteBuffer(_write)
