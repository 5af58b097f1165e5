"""A Celery pool in which each queue has threads of its own, and guilds take turns.

With one set of threads for all, slow model calls or a long backlog would fill every one of them.
A worker for each queue would load the encoder four times.
"""

import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from celery.concurrency.base import BasePool, apply_target
from django.conf import settings

from memories.dispatch import GUILD_HEADER

Job = Callable[[], object]

GIVES_WAY_TO = {"bulk": ("erasure", "live")}
LONGEST_WAIT_SECONDS = 1  # so that unbroken talk slows bulk work, and does not stop it
SUCCEEDED = (False, None, 0.0)  # as Celery's tracer reports it: failed, result, run time


class Turns:
    """Waiting jobs: one of each guild in turn, and within a guild the oldest.

    Of jobs with one key, at most one runs and one waits.
    """

    def __init__(self) -> None:
        self._jobs: dict[Hashable, Job] = {}
        self._guilds: OrderedDict[Hashable, deque[Hashable]] = OrderedDict()
        self._running: dict[Hashable, Hashable] = {}  # each key's guild

    def __bool__(self) -> bool:
        return bool(self._jobs or self._running)

    def __contains__(self, key: Hashable) -> bool:
        return key in self._jobs

    def add(self, guild: Hashable, key: Hashable, job: Job) -> bool:
        """Whether it is ready to start."""
        self._jobs[key] = job
        if key not in self._running:
            self._guilds.setdefault(guild, deque()).append(key)
        return key not in self._running

    def start(self) -> tuple[Hashable, Job]:
        guild, keys = self._guilds.popitem(last=False)
        key = keys.popleft()
        if keys:
            self._guilds[guild] = keys
        self._running[key] = guild
        return key, self._jobs.pop(key)

    def finish(self, key: Hashable) -> bool:
        """Whether that made another job ready to start."""
        guild = self._running.pop(key)
        return key in self._jobs and self.add(guild, key, self._jobs[key])


class QueuePool(BasePool):
    body_can_be_buffer = True
    signal_safe = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._threads = {
            queue: ThreadPoolExecutor(count, thread_name_prefix=queue)
            for queue, count in settings.QUEUE_THREADS.items()
        }
        self._queue_named = {name: queue for queue, name in settings.QUEUE_NAMES.items()}
        self._turns = {queue: Turns() for queue in self._threads}
        self._changed = threading.Condition()

    def on_apply(
        self,
        target: Callable[..., Any],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        *,
        callback: Callable[..., Any],
        accept_callback: Callable[..., Any],
        **_: Any,
    ) -> None:
        task, _id, request, *_body = args
        queue = self._queue_named.get(request["delivery_info"]["routing_key"], "live")
        key = (task, repr(request["args"]))
        job = partial(apply_target, target, args, kwargs, callback, accept_callback)
        with self._changed:
            # A task reads its work from the database, so the one that waits does for both.
            if key in self._turns[queue]:
                apply_target(lambda: SUCCEEDED, (), {}, callback, accept_callback)
            elif self._turns[queue].add(request.get(GUILD_HEADER), key, job):
                self._threads[queue].submit(self._run_next, queue)

    def on_stop(self) -> None:
        for threads in self._threads.values():
            threads.shutdown(wait=False, cancel_futures=True)
        for threads in self._threads.values():
            threads.shutdown()

    def _run_next(self, queue: str) -> None:
        ahead = [self._turns[other] for other in GIVES_WAY_TO.get(queue, ())]
        with self._changed:
            self._changed.wait_for(lambda: not any(ahead), LONGEST_WAIT_SECONDS)
            key, job = self._turns[queue].start()
        try:
            job()
        finally:
            with self._changed:
                self._changed.notify_all()
                if self._turns[queue].finish(key):
                    self._threads[queue].submit(self._run_next, queue)
