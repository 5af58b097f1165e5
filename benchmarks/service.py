"""A whole installation as real processes, on a port and in a folder of its own, and its clients.

with Service(folder) as service:
    service.serve()
    bot = Client(service.url, service.key())
    recalled = bot.post("/recall", scope | {"text": "where do I live?"})
"""

import json
import math
import os
import re
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import urlencode, urlsplit
from uuid import uuid4

import psycopg

T = TypeVar("T")

ROOT = Path(__file__).resolve().parents[1]
IDLE_SECONDS = 60  # a little later, the server closes a connection
# Whoever runs this may have a real installation's settings in their environment.
NOT_INHERITED = [
    *["DATABASE_URL", "CELERY_BROKER_URL", "ERASURE_JOURNAL", "LEDGER_KEY", "SECRET_KEY"],
    *["OPENAI_BASE_URL", "PROXY_BASE_URL", "EXTRACTION_MODEL", "EMBEDDING_MODEL"],
    "PYTHONDONTWRITEBYTECODE",  # with it, every process compiles the project again
]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(condition: Callable[[], T], seconds: float = 60) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"it did not happen in {seconds} seconds")
        time.sleep(0.1)
    return result


class Service:
    """Embedded, unless given servers' URLs. On PostgreSQL it makes a database, and drops it."""

    def __init__(
        self,
        folder: Path | str,
        *,
        postgres: str = "",
        redis: str = "",
        checkout: Path | str = ROOT,
        **environment: str,
    ) -> None:
        self.checkout = Path(checkout).resolve()
        self.command = [sys.executable, str(self.checkout / "manage.py")]
        self.folder, self.port, self.postgres = Path(folder), free_port(), postgres
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.folder / "data" / "serve.log"
        self.log.parent.mkdir(parents=True, exist_ok=True)
        self.log.touch()
        self.processes: list[subprocess.Popen[bytes]] = []
        self.database = f"service_{uuid4().hex}" if postgres else ""
        self.environment = os.environ | dict.fromkeys(NOT_INHERITED, "")
        self.environment |= {
            "DJANGO_SETTINGS_MODULE": "console.settings",
            "DATA_DIR": str(self.log.parent),
            "PUBLIC_URL": self.url,
            "PYTHONPATH": str(self.checkout),
            "TMPDIR": str(self.folder),  # a killed process cannot clear up after itself
        }
        if postgres:
            self._on_postgres(f"CREATE DATABASE {self.database}")
            url = urlsplit(postgres)._replace(path=f"/{self.database}").geturl()
            # Tasks carry row ids, so two installations must not share a queue.
            self.environment |= {
                "DATABASE_URL": url,
                "CELERY_BROKER_URL": redis,
                "CELERY_QUEUE": self.database,
            }
        self.environment |= environment

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        if self.database:
            self._on_postgres(f"DROP DATABASE {self.database} WITH (FORCE)")

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        """Run a command in the background, in a process group of its own."""
        with self.log.open("ab") as log:
            process = subprocess.Popen(
                [*self.command, *arguments],
                cwd=self.folder,
                env=self.environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.processes.append(process)
        return process

    def serve(self) -> subprocess.Popen[bytes]:
        before = self.log.read_text().count("is running")
        process = self.start("serve", "--port", str(self.port))
        eventually(lambda: self.log.read_text().count("is running") > before or process.poll(), 180)
        if process.poll() is not None:
            raise RuntimeError(self.log.read_text())
        return process

    def wait_until_ready(self) -> None:
        """For a web server that was started alone."""

        def is_ready() -> bool:
            with suppress(OSError):
                return Client(self.url).send("GET", "/readyz").status == 200
            return False

        eventually(is_ready, 180)

    def stop(self) -> None:
        """Kill every process that was started. The data stays."""
        while self.processes:
            process = self.processes.pop()
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            while processes_of(process):  # its children may still hold the port
                time.sleep(0.05)

    def run(self, *arguments: object, check: bool = True) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [*self.command, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
        )
        if check and done.returncode:
            raise RuntimeError(done.stderr)
        return done

    def key(self, role: str = "bot") -> str:
        return self.run("createkey", "--name", role, "--role", role).stdout.strip()

    def backlog(self, kind: str = "") -> float:
        """How much work waits, of one kind or of all, by the metrics. It needs METRICS_TOKEN."""
        scraper = Client(self.url, self.environment["METRICS_TOKEN"])
        with closing(scraper.connection):
            lines = scraper.send("GET", "/metrics").body.decode().splitlines()
        waiting = [line for line in lines if line.startswith(f"confidante_backlog_{kind}")]
        counts = [float(line.split()[-1]) for line in waiting if "_seconds" not in line]
        return sum(counts) if counts else math.inf  # without the database there are none

    @property
    def owner_link(self) -> str:
        return eventually(lambda: re.findall(r"http\S+/link/\S+", self.log.read_text()))[-1]

    def _on_postgres(self, statement: str) -> None:
        with psycopg.connect(self.postgres, autocommit=True) as server:
            server.execute(statement)


@dataclass(frozen=True)
class Answer:
    status: int
    headers: HTTPMessage
    body: bytes
    seconds: float

    def json(self) -> Any:
        if self.status >= 300:
            raise RuntimeError(f"status {self.status}: {self.body[:500]!r}")
        return json.loads(self.body)


class Client:
    """One connection, kept alive, and so served by one web process. Make one for each thread."""

    def __init__(self, url: str, key: str = "") -> None:
        self.connection = HTTPConnection(urlsplit(url).netloc, timeout=120)
        self.headers = {"Authorization": f"Bearer {key}"} if key else {}
        self.last_used = time.perf_counter()

    def send(
        self, method: str, path: str, body: Any = None, headers: Mapping[str, str] = {}
    ) -> Answer:
        """Any address of the service, timed to its last byte. A body is bytes, or sent as JSON."""
        sent = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Content-Type": "application/json", **self.headers, **headers}
        started = time.perf_counter()
        if started - self.last_used > IDLE_SECONDS:
            self.connection.close()
        self.last_used = started
        try:
            self.connection.request(method, path, sent, headers)
            response = self.connection.getresponse()
            content = response.read()
        except BaseException:
            self.connection.close()  # so that the next request makes a new one
            raise
        return Answer(response.status, response.headers, content, time.perf_counter() - started)

    def post(self, path: str, body: Any) -> Any:
        """Under /api/v1. Any answer but a success raises."""
        return self.send("POST", f"/api/v1{path}", body).json()

    def get(self, path: str, **query: Any) -> Any:
        return self.send("GET", f"/api/v1{path}?{urlencode(query)}").json()


def processes_of(leader: subprocess.Popen[bytes], command: str | None = None) -> list[int]:
    return members_of_group(leader.pid, command)


FORKS = ("web", "worker", "encoder")  # of `serve`, whose arguments they keep


def members_of_group(leader: int, command: str | None = None) -> list[int]:
    """The living members of a process group, such as `Service.start` makes, oldest first."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            state, _, group, *rest = (folder / "stat").read_text().rpartition(")")[2].split()
            arguments = (folder / "cmdline").read_text().split("\0")
            name = (folder / "comm").read_text().strip()
            arguments = [name] if name in FORKS else arguments
            if int(group) == leader and state != "Z" and command in (None, *arguments):
                found.append((int(rest[16]), int(folder.name)))
    return [pid for _, pid in sorted(found)]
