"""Keeping a few child processes running, and leaving none behind."""

import logging
import os
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

logger = logging.getLogger(__name__)

GRACE_SECONDS = 8
STEADY_AFTER_SECONDS = 10
MOST_QUICK_DEATHS = 5
SUPERVISOR_PID = "CONFIDANTE_SUPERVISOR_PID"


class ChildKeepsDyingError(Exception):
    pass


class Supervisor:
    def __init__(
        self, commands: Mapping[str, Sequence[str]], environment: Mapping[str, str]
    ) -> None:
        self.commands = commands
        self.environment = {**environment, SUPERVISOR_PID: str(os.getpid())}
        self.children: dict[str, subprocess.Popen[bytes]] = {}
        self.started_at: dict[str, float] = {}
        self.quick_deaths = dict.fromkeys(commands, 0)
        self.stopping = False

    def __enter__(self) -> "Supervisor":
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: setattr(self, "stopping", True))
        for name in self.commands:
            self._start(name)
        return self

    def __exit__(self, *_: object) -> None:
        for child in self.children.values():
            child.terminate()
        deadline = time.monotonic() + GRACE_SECONDS
        for child in self.children.values():
            with suppress(subprocess.TimeoutExpired):
                child.wait(max(0, deadline - time.monotonic()))
            child.kill()
            child.wait()

    def tend(self) -> bool:
        """Wait a moment, and restart whatever died. False once it is time to stop."""
        time.sleep(0.1)
        for name, child in self.children.items():
            if child.poll() is not None and not self.stopping:
                was_quick = time.monotonic() - self.started_at[name] < STEADY_AFTER_SECONDS
                self.quick_deaths[name] = self.quick_deaths[name] + 1 if was_quick else 0
                if self.quick_deaths[name] >= MOST_QUICK_DEATHS:
                    raise ChildKeepsDyingError(
                        f"The {name} keeps stopping; see its messages above."
                    )
                logger.warning(
                    "The %s stopped with status %s; restarting it", name, child.returncode
                )
                self._start(name)
        return not self.stopping

    def _start(self, name: str) -> None:
        # Logs go to stderr. On stdout there is only Celery's commentary on each signal.
        self.children[name] = subprocess.Popen(
            self.commands[name], env=self.environment, stdout=subprocess.DEVNULL
        )
        self.started_at[name] = time.monotonic()


def leave_with_supervisor() -> None:
    """For a child to call, so that it does not outlive a supervisor that was killed outright."""
    if pid := os.environ.pop(SUPERVISOR_PID, None):
        leave_with(int(pid))


def leave_with(parent_pid: int) -> None:
    def watch() -> None:
        while os.getppid() == parent_pid:
            time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(GRACE_SECONDS)
        os._exit(1)  # a thread is stuck, as in a call to a model that hangs

    threading.Thread(target=watch, daemon=True).start()
