"""The benchmarks' real service, on the tests' servers and with the tests' bot."""

import os
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from json import loads
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from benchmarks import service
from benchmarks.service import ROOT, Client, eventually, free_port
from tests.support.bot import Bot

__all__ = ["POSTGRES", "REDIS", "ROOT", "LiveBot", "Service", "eventually", "free_port"]

DATABASE = "confidante.sqlite3"
POSTGRES = os.environ.get("TEST_DATABASE_URL", "")
REDIS = os.environ.get("TEST_BROKER_URL", "")


@dataclass(frozen=True)
class LiveBot(Bot):
    url: str = ""

    def request(self, method, path, data):
        body, query = (data, "") if method in ("post", "patch") else (None, f"?{urlencode(data)}")
        client = Client(self.url, self.key)
        with closing(client.connection):
            answer = client.send(method.upper(), f"/api/v1{path}{query}", body)
        return answer.status, loads(answer.body)


class Service(service.Service):
    """On PostgreSQL and Redis if TEST_DATABASE_URL and TEST_BROKER_URL are set, else embedded."""

    def __init__(self, folder, *, embedded=False, migrated=True, **environment):
        """A new SQLite database starts as a copy of an empty one, unless `migrated` is false."""
        servers = {} if embedded else {"postgres": POSTGRES, "redis": REDIS}
        super().__init__(folder, **servers, **{"WEB_PROCESSES": "1"} | environment)
        database = self.log.parent / DATABASE
        if migrated and not self.environment["DATABASE_URL"] and not database.exists():
            database.write_bytes(_migrated_database())

    def bot(self, role="bot"):
        return LiveBot(self.key(role), url=self.url)


@cache
def _migrated_database():
    with TemporaryDirectory() as folder, service.Service(folder) as empty:
        empty.run("migrate", "--skip-checks")
        return (empty.log.parent / DATABASE).read_bytes()
