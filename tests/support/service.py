"""The benchmarks' real service, on the tests' servers and with the tests' bot."""

import os
from contextlib import closing
from dataclasses import dataclass
from json import loads
from urllib.parse import urlencode

from benchmarks import service
from benchmarks.service import ROOT, Client, eventually, free_port
from tests.support.bot import Bot

__all__ = ["POSTGRES", "REDIS", "ROOT", "LiveBot", "Service", "eventually", "free_port"]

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

    def __init__(self, folder, *, embedded=False, **environment):
        servers = {} if embedded else {"postgres": POSTGRES, "redis": REDIS}
        super().__init__(folder, **servers, **{"WEB_PROCESSES": "1"} | environment)

    def bot(self, role="bot"):
        return LiveBot(self.key(role), url=self.url)
