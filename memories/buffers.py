"""Small writes that a request must not wait for. A crash loses at most the last moment's."""

import atexit
import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

from django.conf import settings
from django.db import DatabaseError, connection

logger = logging.getLogger(__name__)
T = TypeVar("T")
MOST_WAITING = 50_000


class WriteBuffer(Generic[T]):
    def __init__(self, write: Callable[[list[T]], object]) -> None:
        self._write = write
        self._waiting: deque[T] = deque(maxlen=MOST_WAITING)
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        atexit.register(self.flush)

    def put(self, item: T) -> None:
        self._waiting.append(item)
        if not settings.WRITE_BUFFER_SECONDS:
            self._flush_or_drop()
        elif not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._keep_flushing, daemon=True)
            self._thread.start()

    def flush(self) -> None:
        with self._lock:
            if items := [self._waiting.popleft() for _ in range(len(self._waiting))]:
                self._write(items)

    def _flush_or_drop(self) -> None:
        try:
            self.flush()
        except DatabaseError as error:
            logger.warning("Dropped buffered writes after %s", type(error).__name__)

    def _keep_flushing(self) -> None:
        while True:
            time.sleep(settings.WRITE_BUFFER_SECONDS)
            self._flush_or_drop()
            connection.close_if_unusable_or_obsolete()
