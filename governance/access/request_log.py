"""The last requests of each key. Whatever serves a request adds what it did to the open entry."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import groupby

from django.db.models import Window
from django.db.models.functions import RowNumber

from governance.models import ApiKey, RequestLog
from memories.buffers import WriteBuffer
from memories.ingest.intake import IntakeCounts
from memories.models import Member, Persona
from memories.scope import Scope
from memories.vocabulary import RoomKind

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


def note_recall(scope: Scope, given: int, withheld: Mapping[str, int]) -> None:
    if entry := note_scope(scope):
        entry.recalled = (entry.recalled or 0) + given
        entry.withheld = {str(reason): count for reason, count in withheld.items()}


def note_intake(scope: Scope, counts: IntakeCounts) -> None:
    if entry := note_scope(scope):
        entry.stored = (entry.stored or 0) + counts.accepted
    if counts.duplicates and not counts.accepted:
        note(Note.DUPLICATE)
    if counts.dropped and not counts.accepted and not scope.stores_nothing:
        note(Note.DROPPED)


def note_scope(scope: Scope) -> RequestLog | None:
    if entry := _open.get():
        entry.guild_id, entry.member_id = scope.guild.pk, scope.member.pk
        entry.persona_id, entry.room_id = scope.persona.pk, scope.room.pk
    if scope.stores_nothing:
        note(Note.PAUSED if scope.member.paused else Note.ROOM_OFF)
    elif scope.room.kind == RoomKind.UNKNOWN:
        note(Note.UNKNOWN_ROOM)
    return entry


def forget(member: Member, persona: Persona | None = None) -> None:
    """That they talked, and when, is theirs too."""
    entries = RequestLog.objects.filter(member=member)
    (entries.filter(persona=persona) if persona else entries).delete()


def _write(entries: list[RequestLog]) -> None:
    entries.sort(key=lambda entry: entry.key_id or 0)
    of_each_key = (list(same) for _, same in groupby(entries, lambda entry: entry.key_id))
    written = RequestLog.objects.bulk_create(
        entry for same in of_each_key for entry in same[-KEPT_PER_KEY:]
    )
    if any(entry.pk % KEPT_PER_KEY == 0 for entry in written):  # often enough to stay small
        ranked = RequestLog.objects.alias(rank=Window(RowNumber(), "key", "-pk"))
        RequestLog.objects.filter(pk__in=ranked.filter(rank__gt=KEPT_PER_KEY).values("pk")).delete()


buffer = WriteBuffer(_write)
