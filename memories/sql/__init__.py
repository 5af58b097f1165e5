"""The shortcuts past the ORM, for the paths where compiling querysets was most of the time.

Those are a recall, storing messages, reading them, and a correction. Prefer `compiled`, which keeps
the query in the ORM. All that is written by hand is in `statements`.
"""

from memories.sql.compiling import compiled
from memories.sql.planning import unindexed
from memories.sql.rows import (
    Join,
    M,
    fetch,
    find,
    in_utc,
    insert,
    insert_numbered,
    new,
    save,
    stored_uuid,
    update,
)

__all__ = [
    "Join",
    "M",
    "compiled",
    "fetch",
    "find",
    "in_utc",
    "insert",
    "insert_numbered",
    "new",
    "save",
    "stored_uuid",
    "unindexed",
    "update",
]
