"""PostgreSQL and Redis servers of one's own, on free ports, which one may crash and start again."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from benchmarks.service import ROOT, Service, eventually, free_port

AS_IN_COMPOSE = ["--max_connections=200", "--shared_buffers=512MB"]


@contextmanager
def on_sqlite(checkout: Path = ROOT) -> Iterator[Service]:
    with tempfile.TemporaryDirectory() as folder, Service(folder, checkout=checkout) as service:
        yield service


@contextmanager
def on_postgresql(checkout: Path = ROOT) -> Iterator[Service]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres(*AS_IN_COMPOSE) as postgres,
        Redis() as redis,
        Service(folder, postgres=postgres.url, redis=redis.url, checkout=checkout) as service,
    ):
        yield service


class Postgres:
    def __init__(self, *options: str) -> None:
        self.port, self.options = free_port(), options
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root

    def __enter__(self) -> Self:
        self.folder = Path(tempfile.mkdtemp(prefix="postgres-"))
        self.log = self.folder / "log"
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(subprocess.CalledProcessError):
            self.crash()
        shutil.rmtree(self.folder)

    def start(self) -> None:
        options = [f"-p {self.port} -k {self.folder} -h 127.0.0.1", *self.options]
        self._run("pg_ctl", "start", "-w", "-l", str(self.log), "-o", " ".join(options))

    def crash(self) -> None:
        self._run("pg_ctl", "stop", "-m", "immediate")

    def _run(self, program: str, *arguments: str) -> None:
        # Debian keeps these off the PATH.
        path = shutil.which(program) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"))
        command = [str(path), "-D", str(self.folder / "data"), *arguments]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, capture_output=True)


class Redis:
    def __init__(self) -> None:
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.crash()

    def start(self) -> None:
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        eventually(self._listens)

    def crash(self) -> None:
        self.process.kill()
        self.process.wait()

    def _listens(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
