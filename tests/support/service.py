"""A whole installation as real processes, on a port and in a folder of its own."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import ProxyHandler, Request, build_opener
from uuid import uuid4

import psycopg

from tests.support.bot import Bot

ROOT = Path(__file__).resolve().parents[2]
POSTGRES = os.environ.get("TEST_DATABASE_URL", "")
REDIS = os.environ.get("TEST_BROKER_URL", "")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


@dataclass(frozen=True)
class LiveBot(Bot):
    url: str = ""

    def request(self, method, path, data):
        has_body = method in ("post", "patch")
        request = Request(
            f"{self.url}/api/v1{path}" + ("" if has_body else f"?{urlencode(data)}"),
            json.dumps(data).encode() if has_body else None,
            {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"},
            method=method.upper(),
        )
        try:
            with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
                return response.status, json.load(response)
        except HTTPError as error:
            return error.code, json.load(error)


class Service:
    """On PostgreSQL and Redis if TEST_DATABASE_URL and TEST_BROKER_URL are set, else embedded."""

    def __init__(self, folder, *, embedded=False, **environment):
        self.folder, self.port = Path(folder), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.folder / "data" / "serve.log"
        self.log.parent.mkdir(parents=True, exist_ok=True)
        self.database = f"service_{uuid4().hex}" if POSTGRES and not embedded else ""
        self.environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "console.settings",
            "DATA_DIR": str(self.log.parent),
            "DATABASE_URL": "",
            "PUBLIC_URL": self.url,
            "WEB_PROCESSES": "1",
        }
        if self.database:
            self._on_postgres(f"CREATE DATABASE {self.database}")
            url = urlsplit(POSTGRES)._replace(path=f"/{self.database}").geturl()
            # Tasks carry row ids, so two installations must not share a queue.
            self.environment |= {
                "DATABASE_URL": url,
                "CELERY_BROKER_URL": REDIS,
                "CELERY_QUEUE": self.database,
            }
        self.environment |= environment
        self.processes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        if self.database:
            self._on_postgres(f"DROP DATABASE {self.database} WITH (FORCE)")

    def start(self, *arguments):
        """Run a command in the background, in a process group of its own."""
        with self.log.open("ab") as log:
            process = subprocess.Popen(
                [sys.executable, ROOT / "manage.py", *arguments],
                cwd=self.folder,
                env=self.environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.processes.append(process)
        return process

    def serve(self):
        before = self.log.read_text().count("is running") if self.log.exists() else 0
        process = self.start("serve", "--port", str(self.port))
        eventually(lambda: self.log.read_text().count("is running") > before or process.poll())
        assert process.poll() is None, self.log.read_text()
        return process

    def run(self, *arguments, check=True):
        done = subprocess.run(
            [sys.executable, ROOT / "manage.py", *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    @property
    def owner_link(self):
        return eventually(lambda: re.findall(r"http\S+/link/\S+", self.log.read_text()))[-1]

    def bot(self, role="bot"):
        key = self.run("createkey", "--name", role, "--role", role).stdout.strip()
        return LiveBot(key, url=self.url)

    def _on_postgres(self, statement):
        with psycopg.connect(POSTGRES, autocommit=True) as server:
            server.execute(statement)
