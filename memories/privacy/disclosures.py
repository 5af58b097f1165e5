"""Reading from the database how a memory was disclosed, as it stands at this moment."""

from collections.abc import Sequence
from typing import Any

from memories.index import SAID_IN, Disclosure

# For a memory `m`, its message `g` and its member `u`.
DISCLOSURE_COLUMNS = f"""
    {SAID_IN}, m.sensitive, u.paused OR u.withdrawn,
    (SELECT COUNT(*) FROM memories_evidence e JOIN memories_memory l ON l.id = e.memory_id
     WHERE e.message_id = g.id AND l.kind = 'lesson')
"""


def disclosure_of(columns: Sequence[Any], *, shared: bool) -> Disclosure:
    room_kind, sensitive, withdrawn, lessons = columns
    return Disclosure(room_kind, bool(sensitive), shared, bool(withdrawn), bool(lessons))
