"""Taking rows in by the same doors as everything else, a short transaction at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from governance.transfer.formats import rows
from governance.transfer.formats.rows import (
    Brought,
    Found,
    FragmentRow,
    MemoryRow,
    MessageRow,
    Note,
    Outcome,
    Row,
    Skipped,
)
from governance.transfer.importing import storing
from governance.transfer.importing.destination import Destination
from governance.transfer.importing.screening import RowScreen
from memories.batching import batched
from memories.extraction import interpretation
from memories.ledger.writer import locked
from memories.models.tenancy import GUILD_OWNER
from memories.vocabulary import Kind, Role, RoomKind

ROWS_AT_ONCE = 250  # grouped by member, so that a busy channel does not cost a commit a message
ROWS_PER_LOCK = 50  # on SQLite the lock is everyone's
DEFAULT_PERSONA = "assistant"

Numbered = tuple[int, Row]


def load(found: Iterable[Found], into: Destination) -> Iterator[list[Outcome]]:
    """One outcome for each row, in the file's order. No lock is held when some are yielded."""
    usual_persona = cache(lambda: _usual_persona(into))
    has_personas, strangers = bool(into.persona_keys), False
    for chunk in batched(found, ROWS_AT_ONCE):
        into.look_again()
        outcomes: dict[int, Outcome] = {}
        wanted: list[Numbered] = []
        for position, row in enumerate(chunk):
            if not isinstance(row, Row):
                outcomes[position] = row
            elif refusal := _address(row, into):
                outcomes[position] = Skipped(row.place, refusal)
            else:
                strangers |= has_personas and row.persona not in (None, *into.persona_keys)
                if not row.persona and _needs_persona(row):
                    row.persona = usual_persona()
                wanted.append((position, row))
        for user, its_rows in _by_user(wanted, into.guild.policy.community_memory != "off"):
            for some in batched(its_rows, ROWS_PER_LOCK):
                positions, taken = zip(*some, strict=True)
                outcomes.update(zip(positions, _take(into, user, list(taken)), strict=True))
        yield [outcomes[position] for position in range(len(chunk))]
    if strangers:
        yield [Note("Some rows are for a persona that is new to this guild. Check its spelling.")]
    if usual_persona.cache_info().currsize:
        yield [Note(f"No persona was chosen, so rows that need one go to “{usual_persona()}”.")]


def _by_user(wanted: list[Numbered], is_shared: bool) -> Iterator[tuple[str, list[Numbered]]]:
    """Where a room is shared, others' words are stored before a reply that may echo them."""
    waiting: dict[str, list[Numbered]] = defaultdict(list)
    for position, row in wanted:
        owner = row.user or GUILD_OWNER
        if is_shared and _is_reply_in_a_room(row):
            for other in [user for user in waiting if user != owner]:
                yield other, waiting.pop(other)
        waiting[owner].append((position, row))
    yield from waiting.items()


def _is_reply_in_a_room(row: Row) -> bool:
    return isinstance(row, MessageRow) and row.role == Role.PERSONA and row.room.kind != RoomKind.DM


def _address(row: Row, into: Destination) -> str | None:
    """Fill in what the file leaves open, or say why the row is not wanted."""
    options = into.options
    is_rooms_own = isinstance(row, MessageRow) and row.is_rooms_own
    if options.user and (is_rooms_own or row.user not in (None, options.user)):
        return rows.SOMEONE_ELSES
    row.user, row.persona = row.user or options.user, row.persona or options.persona
    row.at = row.at or options.dated
    if isinstance(row, MessageRow) and not (row.user or is_rooms_own):
        return "it names no user, and none was chosen"
    if row.persona:
        row.persona = into.persona_called(row.persona)
    if isinstance(row, MemoryRow) and row.kind == Kind.CORE:
        row.user = None
    if isinstance(row, MemoryRow) and row.kind == Kind.FACT and not row.is_understood:
        meaning = interpretation.of_fact(row.text, row.user_name or "")
        row.slot, row.value = meaning.slot, row.value or meaning.value
        row.entities = row.entities or [*meaning.entities]
    return None


def _needs_persona(row: Row) -> bool:
    is_fact = isinstance(row, MemoryRow) and row.kind == Kind.FACT
    return not is_fact and not isinstance(row, FragmentRow)


def _usual_persona(into: Destination) -> str:
    keys = into.persona_keys
    return min(keys) if len(keys) == 1 else DEFAULT_PERSONA


def _take(into: Destination, user: str, its_rows: list[Row]) -> list[Outcome]:
    member = into.member(user)
    if not into.batch:
        return [*map(RowScreen(into, member, its_rows).outcome, its_rows)]
    with locked(member):
        outcomes: list[Outcome] = [*map(RowScreen(into, member, its_rows).outcome, its_rows)]
        judged = zip(its_rows, outcomes, strict=True)
        allowed = [row for row, one in judged if isinstance(one, Brought)]
        storing.store(into, member, allowed)
    storing.store_messages(into, member, allowed)
    return outcomes
