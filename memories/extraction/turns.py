"""Readers of one member's messages take turns, or each would encode and read the same ones.

They are a request to `/process` and the worker. Only speed depends on this: whoever writes a
message's reading first is the only one who does.
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

LOCKS = 256  # members who share one wait for a step of each other's, at most


@contextmanager
def turn_to_read(member_id: int) -> Iterator[None]:
    with (settings.LOCKS_DIR / str(member_id % LOCKS)).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
