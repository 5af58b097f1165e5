"""Whether there is room to write."""

import errno
import shutil
import tempfile
from pathlib import Path

from django.conf import settings
from django.db import OperationalError

# Writes stop before the last of it is used, so that SQLite can still open and read its files.
RESERVE_BYTES = 16 * 1024 * 1024
POSTGRESQL_DISK_FULL = "53100"
FULL = "The server's disk is full, so nothing can be stored, changed or erased until there is room."


class DiskFullError(OperationalError):
    pass


def folders() -> dict[str, Path]:
    journal = next(folder for folder in settings.ERASURE_JOURNAL.parents if folder.exists())
    return {"data": settings.DATA_DIR, "journal": journal}


def free_bytes(folder: Path) -> int:
    return shutil.disk_usage(folder).free


def require_room(folder: Path) -> None:
    if free_bytes(folder) < RESERVE_BYTES:
        raise DiskFullError(FULL)


def is_full() -> bool:
    """It also tries a write, since free space says nothing of a quota or of spent inodes."""
    try:
        for folder in set(folders().values()):
            require_room(folder)
            with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
                probe.write(b" ")
    except (DiskFullError, OSError) as error:
        return caused(error)
    return False


def caused(error: BaseException) -> bool:
    """Whether a full disk caused this error, as the system or either database reports it."""
    cause = error.__cause__ or error
    return (
        isinstance(cause, DiskFullError)
        or getattr(cause, "sqlstate", None) == POSTGRESQL_DISK_FULL
        or getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(cause, "sqlite_errorname", None) == "SQLITE_FULL"
    )
