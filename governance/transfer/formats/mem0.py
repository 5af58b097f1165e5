"""The result of mem0's `get_all`. It has no rooms or sources, so everything is private."""

import json
from collections.abc import Generator, Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import AliasChoices, BaseModel, Field

from governance.transfer.formats import bundles, moments
from governance.transfer.formats.json_stream import ARRAY, Document
from governance.transfer.formats.options import Options
from governance.transfer.formats.rows import Found, MemoryRow, Note, Pause, attempt, unreadable
from memories.errors import InvalidError
from memories.inputs import Annotations, Statement, checked

SILENT_LIMITS = {20: "`get_all` stops by default", 1000: "mem0's REST server stops"}
REPLIES = ("", "item.")  # one, or a list of pages
NOT_MEM0 = "is not from mem0's `get_all`: it has no list called `results`"


def _spelled(*names: str) -> Any:
    """As its Python and its TypeScript clients write it."""
    return Field(None, validation_alias=AliasChoices(*names))


class Result(BaseModel):
    memory: Statement
    user_id: Any = _spelled("user_id", "userId")
    agent_id: Any = _spelled("agent_id", "agentId")
    created_at: Any = _spelled("created_at", "createdAt")
    updated_at: Any = _spelled("updated_at", "updatedAt")
    run_id: Any = _spelled("run_id", "runId")
    last_day: Any = _spelled("expiration_date", "expirationDate")
    metadata: Any = None
    categories: Any = None


class Listing(NamedTuple):
    prefix: str
    document: Document
    results: str  # the path of each
    total: int | None  # how many mem0 says that there are, on all pages


def read(path: Path, options: Options) -> Iterator[Found]:
    with bundles.files(path, "*.json") as files:
        listings = []
        for file in files:
            listings.append((yield from _listing(file)))
        if not listings:
            raise unreadable(NOT_MEM0)
        # mem0's ids are seldom the chat's, so one person's file can be filed under another id.
        owner = options.user if options.user and _about_one_person(listings) else None
        count, lost = 0, set[str]()
        for prefix, document, results, _ in listings:
            for number, result in enumerate(document.items(results), start=1):
                count += 1
                yield attempt(_memory, f"{prefix}result {number}", result, owner, lost)
    yield from map(Note, sorted(lost))
    yield from _more_to_export(count, max(listing.total or 0 for listing in listings))


def _listing(file: bundles.File) -> Generator[Pause, None, Listing]:
    document = Document(file.open)
    fields = [f"{reply}{name}" for reply in REPLIES for name in ("results", "count")]
    outline = yield from document.outline("", "item.memory", *fields)
    for reply in REPLIES:
        if outline.get(f"{reply}results") == ARRAY:
            counts = document.items(f"{reply}count") if f"{reply}count" in outline else []
            total = max((count for count in counts if isinstance(count, int)), default=None)
            return Listing(file.prefix, document, f"{reply}results.item", total)
    if outline[""] == ARRAY and "item.memory" in outline:  # as older versions return it
        return Listing(file.prefix, document, "item", None)
    raise unreadable(NOT_MEM0)


def _more_to_export(count: int, total: int) -> Iterator[Note]:
    if total > count:
        yield Note(
            f"The file holds {count:,} of the {total:,} memories that mem0 counts. "
            "Export the other pages too, and import each, or all of them as one list."
        )
    elif not total and count in SILENT_LIMITS:
        yield Note(
            f"The file holds exactly {count:,} memories, where {SILENT_LIMITS[count]} without "
            "saying so. There may be more: export again with a higher limit."
        )


def _about_one_person(listings: list[Listing]) -> bool:
    named = (
        str(user)
        for listing in listings
        for field in ("user_id", "userId")
        for user in listing.document.items(f"{listing.results}.{field}")
        if user
    )
    first = next(named, None)
    return all(user == first for user in named)


def _memory(place: str, written: Any, owner: str | None, lost: set[str]) -> MemoryRow:
    result = checked(Result, written)
    # mem0 rewrites a memory in place, and an erasure since its first version must still hold.
    at = moments.read(result.created_at, "created_at")
    last_day = moments.read(result.last_day, "expiration_date")
    return checked(
        MemoryRow,
        {
            "place": place,
            "text": result.memory,
            "user": owner or result.user_id or None,
            "persona": result.agent_id or None,
            "at": at or moments.read(result.updated_at, "updated_at"),
            "expires_at": last_day and last_day + timedelta(days=1),
            "annotations": _annotations(result, lost),
        },
    )


def _annotations(result: Result, lost: set[str]) -> Annotations:
    """As our mem0 routes keep them. A memory is worth having without them."""
    metadata = json.loads(json.dumps(result.metadata or {}, default=float))  # ijson reads decimals
    if result.run_id and isinstance(metadata, dict):
        metadata = metadata | {"run_id": result.run_id}
    try:
        return checked(Annotations, {"metadata": metadata, "tags": result.categories})
    except InvalidError:
        lost.add("Some metadata or categories are past our limits. Their memories come without.")
        return Annotations()
