"""Taking an archive in. It adds what is missing, and overwrites nothing that is already here."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext

from governance.transfer.formats import rows
from governance.transfer.formats.archive.records import MemoryRecord, MessageRecord, Owned, Record
from governance.transfer.formats.rows import Brought, Note, Outcome, Sample, Skipped
from governance.transfer.importing.archive import settings
from governance.transfer.importing.archive.screening import LineScreen
from governance.transfer.importing.archive.storing import Store
from governance.transfer.importing.destination import Destination
from memories.ledger.writer import open_ledger
from memories.models.tenancy import GUILD_OWNER
from memories.vocabulary import Kind, Privacy, Role, Status

LINES_PER_LOCK = 50
REMEMBERED = (MessageRecord, MemoryRecord)


def load(found: Iterable[Record | Note], into: Destination) -> Iterator[list[Outcome]]:
    for piece in _pieces(found):
        first, wanted = piece[0], into.options.user
        if isinstance(first, Note):
            yield [one for one in piece if isinstance(one, Note)]
            continue
        into.look_again()
        if wanted and isinstance(first, Owned) and first.user != wanted:
            yield [
                Skipped(one.place, rows.SOMEONE_ELSES) for one in piece if isinstance(one, Owned)
            ]
        elif isinstance(first, REMEMBERED):
            yield _take(
                into, first.user or GUILD_OWNER, [o for o in piece if isinstance(o, REMEMBERED)]
            )
        else:
            yield [settings.take(into, first)]


def _pieces(found: Iterable[Record | Note]) -> Iterator[list[Record | Note]]:
    """Runs of one member's messages and memories, runs of notes, and every other line alone."""
    piece: list[Record | Note] = []
    for line in found:
        if piece and not _continues(piece, line):
            yield piece
            piece = []
        piece.append(line)
    if piece:
        yield piece


def _continues(piece: list[Record | Note], line: Record | Note) -> bool:
    first = piece[0]
    if isinstance(first, REMEMBERED) and isinstance(line, REMEMBERED) and first.user == line.user:
        return line.joined or len(piece) < LINES_PER_LOCK
    return isinstance(first, Note) and isinstance(line, Note) and len(piece) < LINES_PER_LOCK


def _take(into: Destination, user: str, lines: list[MessageRecord | MemoryRecord]) -> list[Outcome]:
    member = into.member(user)
    writing = into.batch and open_ledger(member, into.actor.id, batch=into.batch)
    with writing or nullcontext() as ledger:
        screen = LineScreen(into, member, lines)
        # Messages first, whatever the order of the lines: memories stand on them.
        messages = [one for one in lines if isinstance(one, MessageRecord)]
        memories = [one for one in lines if isinstance(one, MemoryRecord)]
        refusals = {one.place: screen.refusal_of_message(one) for one in messages}
        refusals |= {one.place: screen.refusal_of_memory(one) for one in memories}
        if ledger:
            Store(ledger, screen).add(
                [one for one in messages if not refusals[one.place]],
                [one for one in memories if not refusals[one.place]],
            )
    return [
        Skipped(one.place, cause) if (cause := refusals[one.place]) else _brought(into, one)
        for one in lines
    ]


def _brought(into: Destination, line: MessageRecord | MemoryRecord) -> Brought:
    noun, history = _noun(line), line.episode if isinstance(line, MessageRecord) else line
    if into.batch or not (line.text and history and history.status == Status.ACTIVE):
        return Brought(noun)
    sample = Sample(
        kind=history.kind,
        text=line.text,
        privacy=Privacy(history.now.get("privacy", Privacy.PRIVATE)),
        member=line.user or "",
        persona=history.now.get("persona") or "",
        is_personas=isinstance(line, MessageRecord) and line.role == Role.PERSONA,
        at=history.now["stated_at"],
    )
    return Brought(noun, sample)


def _noun(line: MessageRecord | MemoryRecord) -> str:
    if line.text is None:
        return "erased items"
    if isinstance(line, MessageRecord):
        return "messages"
    return "fragments" if line.kind == Kind.FRAGMENT else "memories"
