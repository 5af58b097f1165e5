"""SQLite's own writers poll for its lock, so under load a newcomer overtakes one who has waited,
until that one times out. Here they queue first: threads at a lock, and processes at a file.

Only fairness depends on this. SQLite's lock still keeps writers apart.
"""

import fcntl
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

from console.runtime import disk
from console.runtime.sqlite.features import DatabaseFeatures

WRITES = ("INSERT", "UPDATE", "DELETE")
_threads = threading.Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    features_class = DatabaseFeatures

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._held = ExitStack()
        self.execute_wrappers.append(self._in_turn)

    def _in_turn(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if self.connection.in_transaction or not sql.startswith(("BEGIN IMMEDIATE", *WRITES)):
            return execute(sql, *rest)
        with ExitStack() as held:
            held.enter_context(self._turn())
            result = execute(sql, *rest)
            if sql.startswith("BEGIN"):
                self._held = held.pop_all()  # until the transaction ends
            return result

    @contextmanager
    def _turn(self) -> Iterator[None]:
        disk.require_room(Path(self.settings_dict["NAME"]).parent)
        if not _threads.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"]):
            raise OperationalError("database is locked")
        try:
            with open(f"{self.settings_dict['NAME']}-turn", "a") as processes:
                fcntl.flock(processes, fcntl.LOCK_EX)
                yield
        finally:
            _threads.release()

    def _commit(self) -> None:
        with self._held:
            super()._commit()  # type: ignore[misc]

    def _rollback(self) -> None:
        with self._held:
            super()._rollback()  # type: ignore[misc]

    def _close(self) -> None:
        with self._held:
            super()._close()  # type: ignore[misc]
