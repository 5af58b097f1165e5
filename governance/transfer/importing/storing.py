"""Writing one member's rows that have passed screening. The caller holds the member's lock."""

from itertools import groupby

from django.utils import timezone

from governance.editing import fragments
from governance.transfer.formats.rows import FragmentRow, MemoryRow, MessageRow, Row
from governance.transfer.importing.destination import Destination
from memories.ingest import intake
from memories.inputs import IncomingMessage
from memories.ledger.writer import open_ledger
from memories.models import Member, Memory, Persona
from memories.privacy.protection import Protection
from memories.scope import Scope, rename
from memories.vocabulary import CLOSABLE, GOVERNED, Action, Origin, RoomKind
from memories.writeback.admission import Admission
from memories.writeback.proposals import Proposal
from memories.writeback.sources import Source


def store(into: Destination, member: Member, rows: list[Row]) -> None:
    names = [row.user_name for row in rows if row.user_name]
    if names and not member.name_id and not member.is_guild_owner:  # today's name beats a file's
        rename(member, names[-1])
    if remembered := [row for row in rows if isinstance(row, MemoryRow)]:
        with open_ledger(member, into.actor.id, batch=into.batch) as ledger:
            gate = Admission(ledger)
            for row in remembered:
                _remember(into, gate, row)
    for fragment in (row for row in rows if isinstance(row, FragmentRow)):
        _define(into, member, fragment)
    said = (row for row in rows if isinstance(row, MessageRow))
    for _, run in groupby(said, key=lambda row: (row.persona, row.room)):
        _say(into, member, list(run))


def _say(into: Destination, member: Member, run: list[MessageRow]) -> None:
    first = run[0]
    name = next((row.persona_name for row in run if row.persona_name), None)
    persona, room = into.make_persona(first.persona or "", name), into.make_room(first.room)
    # The room as it was then, for these messages alone: none of this is saved.
    room.reported_kind = first.room.kind or RoomKind.UNKNOWN
    room.reported_mode = first.room.mode or room.reported_mode
    messages = [
        IncomingMessage(
            id=row.id, role=row.role, sent_at=row.at, text=row.text, **row.annotations.model_dump()
        )
        for row in run
    ]
    intake.accept(Scope(member, persona, room), messages, actor=into.actor.id, batch=into.batch)
    if guards := {row.id: row.guard for row in run if row.guard != Protection()}:
        _tighten(into, member, guards)


def _tighten(into: Destination, member: Member, guards: dict[str, Protection]) -> None:
    episodes = Memory.objects.filter(
        message__member=member, message__external_id__in=guards
    ).select_related("message")
    with open_ledger(member, into.actor.id, batch=into.batch) as ledger:
        for episode in episodes:
            own = Protection.of_memory(episode)
            stricter = own | guards[episode.message.external_id if episode.message else ""]
            if stricter != own:
                ledger.change(episode, Action.ADJUSTED, **stricter.fields())


def _remember(into: Destination, gate: Admission, row: MemoryRow) -> None:
    persona, now = _persona(into, row), timezone.now()
    proposal = Proposal(
        kind=row.kind,
        text=row.text,
        slot=row.slot,
        value=row.value,
        entities=tuple(row.entities),
        importance=row.importance,
        occurred_on=row.occurred_on,
        due_at=row.due_at,
    )
    source = Source(
        origin=Origin.IMPORTED,
        persona_id=persona.pk if persona else None,
        room_id=into.make_room(row.room).pk if row.room else None,
        stated_at=min(row.at or now, now),
        protection=Protection(row.privacy, False, row.min_closeness.value, row.min_trust),
        fiction=row.fiction,
        reviewed=row.kind in GOVERNED,  # only an administrator imports
    )
    memory = gate.admit(proposal, source).stored
    if memory and row.closed_at and row.kind in CLOSABLE:
        gate.ledger.change(memory, Action.CLOSED, closed_at=row.closed_at)


def _define(into: Destination, owner: Member, row: FragmentRow) -> None:
    fragments.add(
        into.actor,
        owner,
        text=row.text,
        trigger=row.trigger,
        persona=_persona(into, row),
        privacy=row.privacy,
        imported_in=into.batch,
        stated_at=row.at and min(row.at, timezone.now()),
    )


def _persona(into: Destination, row: Row) -> Persona | None:
    return into.make_persona(row.persona, row.persona_name) if row.persona else None
