"""The parts of an installation, each of which can be killed and started again."""

import multiprocessing
import os
import signal
from contextlib import suppress
from multiprocessing.synchronize import Event
from pathlib import Path
from typing import Protocol, Self

from celery.signals import beat_init, worker_ready

from benchmarks.service import Service, eventually, members_of_group
from console.cli import main

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["benchmarks.kills.preloaded"])


class Part(Protocol):
    def crash(self) -> None: ...

    def start(self) -> None: ...


class Command:
    """A real `confidante` command, forked from a process that has only imported the code.

    It has the environment that this process had when the first one was started.
    """

    def __init__(self, service: Service, name: str, *options: str) -> None:
        self.service, self.arguments = service, [name, *options]

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.crash()

    def start(self) -> None:
        is_ready = _forks.Event()
        self.process = _forks.Process(
            target=_run, args=(self.arguments, self.service.log, is_ready)
        )
        self.process.start()
        if self.arguments[0] == "web":
            self.service.wait_until_ready()
        else:
            eventually(is_ready.is_set, seconds=300)

    def crash(self) -> None:
        assert self.process.pid
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.join()
        eventually(lambda: not members_of_group(self.process.pid or 0))


class FolderBroker:
    """It has no process, so its fault is to lose every task."""

    def __init__(self, service: Service) -> None:
        self.folder = service.log.parent / "broker"

    def crash(self) -> None:
        for task in self.folder.glob("*.msg"):
            task.unlink(missing_ok=True)

    def start(self) -> None:
        pass


class Everything:
    """SQLite lives in the processes that use it, so only when all die must it recover its log."""

    def __init__(self, *parts: Part) -> None:
        self.parts = parts

    def crash(self) -> None:
        for part in self.parts:
            part.crash()

    def start(self) -> None:
        for part in self.parts:
            part.start()


def _run(arguments: list[str], log: Path, is_ready: Event) -> None:
    os.setpgrp()
    output = os.open(log, os.O_WRONLY | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(output, stream)
    for started in (worker_ready, beat_init):
        started.connect(lambda **_: is_ready.set(), weak=False)
    main(["confidante", *arguments])
