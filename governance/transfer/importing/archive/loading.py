"""Taking an archive in. It adds what is missing, and overwrites nothing that is already here."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext

from governance.transfer.formats import rows
from governance.transfer.formats.archive.records import MemoryRecord, MessageRecord, Owned, Record
from governance.transfer.formats.rows import Brought, Note, Outcome, Skipped
from governance.transfer.importing.archive import settings
from governance.transfer.importing.archive.screening import Screen
from governance.transfer.importing.archive.storing import Store
from governance.transfer.importing.destination import Destination
from memories.ledger.writer import open_ledger
from memories.models.tenancy import GUILD_OWNER
from memories.scope import member_for
from memories.vocabulary import Kind

LINES_PER_LOCK = 100
REMEMBERED = (MessageRecord, MemoryRecord)


def load(found: Iterable[Record | Note], into: Destination) -> Iterator[list[Outcome]]:
    for piece in _pieces(found):
        into.look_again()
        first, wanted = piece[0], into.options.user
        if isinstance(first, Note):
            yield [first]
        elif wanted and isinstance(first, Owned) and first.user != wanted:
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
    """Runs of one member's messages and memories, and every other line alone."""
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
    return False


def _take(into: Destination, user: str, lines: list[MessageRecord | MemoryRecord]) -> list[Outcome]:
    member = member_for(into.guild, user) if into.batch else into.member(user)
    writing = member and into.batch and open_ledger(member, into.actor.id, batch=into.batch)
    with writing or nullcontext() as ledger:
        screen = Screen(into, member, lines)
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
        Skipped(one.place, cause) if (cause := refusals[one.place]) else Brought(_noun(one))
        for one in lines
    ]


def _noun(line: MessageRecord | MemoryRecord) -> str:
    if line.text is None:
        return "erased items"
    if isinstance(line, MessageRecord):
        return "messages"
    return "fragments" if line.kind == Kind.FRAGMENT else "memories"
