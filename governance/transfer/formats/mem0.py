"""The result of mem0's `get_all`. It has no rooms or sources, so everything is private."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from governance.transfer.formats import moments
from governance.transfer.formats.json_stream import ARRAY, Document
from governance.transfer.formats.options import Options
from governance.transfer.formats.rows import Found, MemoryRow, Note, attempt, unreadable
from memories.inputs import Statement, checked

SILENT_LIMITS = {20: "`get_all` stops by default", 1000: "mem0's REST server stops"}


class Result(BaseModel):
    memory: Statement
    user_id: Any = None
    agent_id: Any = None
    created_at: Any = None
    updated_at: Any = None


def read(path: Path, options: Options) -> Iterator[Found]:
    document = Document.at(path)
    outline = document.outline("", "results", "item.memory")
    if outline.get("results") == ARRAY:
        results = "results.item"
    elif outline[""] == ARRAY and "item.memory" in outline:  # as older versions return it
        results = "item"
    else:
        raise unreadable("is not from mem0's `get_all`: it has no list called `results`")

    # mem0's ids are seldom the chat's, so one person's file can be filed under another id.
    owner = options.user if options.user and _about_one_person(document, results) else None
    count = 0
    for count, result in enumerate(document.items(results), start=1):
        yield attempt(_memory, f"result {count}", result, owner)
    if count in SILENT_LIMITS:
        yield Note(
            f"The file holds exactly {count:,} memories, where {SILENT_LIMITS[count]} without "
            "saying so. There may be more: export again with a higher limit."
        )


def _about_one_person(document: Document, results: str) -> bool:
    named = (str(user) for user in document.items(f"{results}.user_id") if user)
    first = next(named, None)
    return all(user == first for user in named)


def _memory(place: str, written: Any, owner: str | None) -> MemoryRow:
    result = checked(Result, written)
    # mem0 rewrites a memory in place, and an erasure since its first version must still hold.
    at = moments.read(result.created_at, "created_at")
    return checked(
        MemoryRow,
        {
            "place": place,
            "text": result.memory,
            "user": owner or result.user_id or None,
            "persona": result.agent_id or None,
            "at": at or moments.read(result.updated_at, "updated_at"),
        },
    )
