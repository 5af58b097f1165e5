"""A Celery transport that needs no server: one file per task, inside the data folder.

Kombu's own lets a worker read a half-written file, and moves tasks through the temporary folder.
"""

import os
import time
import uuid
from collections import defaultdict, deque
from functools import cached_property
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads


class Channel(filesystem.Channel):
    @cached_property
    def _listed(self) -> defaultdict[str, deque[Path]]:
        """Listing the folder for every task would make a long queue slower the longer it got."""
        return defaultdict(deque)

    def _put(self, queue: str, payload: Any, **_: Any) -> None:  # type: ignore[override]
        draft = Path(self.data_folder_out, f"{time.time_ns()}-{uuid.uuid4().hex}.draft")
        try:
            draft.write_text(dumps(payload), encoding="utf-8")
            draft.rename(draft.with_suffix(f".{queue}.msg"))
        except OSError:
            draft.unlink(missing_ok=True)
            raise

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        listed = self._listed[queue]
        if not listed:
            listed.extend(Path(self.data_folder_in, name) for name in self._names_in(queue))
        while listed:
            path = listed.popleft()
            try:
                written = path.read_bytes()
                path.unlink()  # whoever removes it has it
                return loads(written)
            except (FileNotFoundError, ValueError):
                continue  # another worker's, or torn by a power cut; the sweep makes up for it
        raise Empty

    def _names_in(self, queue: str) -> list[str]:
        names = os.listdir(self.data_folder_in)
        return sorted(name for name in names if name.endswith(f".{queue}.msg"))


class Transport(filesystem.Transport):
    Channel = Channel
