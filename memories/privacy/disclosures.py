"""Reading from the database how a memory was disclosed, as it stands at this moment."""

from collections.abc import Sequence
from typing import Any

from memories.index import Disclosure


def disclosure_of(columns: Sequence[Any], *, shared: bool) -> Disclosure:
    room_kind, sensitive, withdrawn, lessons = columns
    return Disclosure(room_kind, bool(sensitive), shared, bool(withdrawn), bool(lessons))
