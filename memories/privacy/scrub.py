"""Getting erased bytes out of SQLite's files. PostgreSQL does its own, when it vacuums."""

from django.db import OperationalError, connection

PATIENCE_MILLISECONDS = 2000


def scrub(*, rewrite: bool = False) -> bool:
    """Whether it really finished: a reader can hold it up. `rewrite` rebuilds the whole file."""
    if connection.vendor != "sqlite":
        return True
    if connection.in_atomic_block:
        return False
    with connection.cursor() as cursor:
        (usual_patience,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {PATIENCE_MILLISECONDS}")
        try:
            if rewrite:
                cursor.execute("VACUUM")
            busy, _, _ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        except OperationalError:
            return False
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual_patience}")
    return not busy
