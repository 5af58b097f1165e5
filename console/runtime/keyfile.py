import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def kept_in(path: Path) -> str:
    """The secret in this file, made on first use. Processes that race all get the same one."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()
