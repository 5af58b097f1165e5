import os
import socket
import sys
from argparse import ArgumentParser
from http.client import HTTPConnection, HTTPException
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from console.management import base
from console.runtime import address, database
from console.runtime.supervisor import ChildKeepsDyingError, Supervisor
from governance.access import links
from memories.ledger.key_check import require_the_ledgers_key

EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Command(base.Command):
    help = "Migrate, then run the web server, worker and scheduler until interrupted."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, host: str, port: int, **_: Any) -> None:
        _check_free(host, port)
        require_the_ledgers_key()
        local = EVERY_ADDRESS.get(host, host)
        address.listen_at(local, port)
        owner_link = links.for_first_owner()
        database.disconnect()

        confidante = [sys.executable, "-m", "console"]
        commands = {
            "web server": [*confidante, "web", "--host", host, "--port", str(port)],
            "worker": [*confidante, "worker"],
            "scheduler": [*confidante, "scheduler"],
        }
        # By default, glibc gives each thread a heap of its own, and none of them shrinks.
        environment = {"MALLOC_ARENA_MAX": "2", **os.environ, "PUBLIC_URL": settings.PUBLIC_URL}
        environment["PYTHONPATH"] = os.pathsep.join(
            filter(None, [str(settings.PACKAGE.parent), os.environ.get("PYTHONPATH")])
        )
        try:
            with Supervisor(commands, environment) as supervisor:
                is_announced = False
                while supervisor.tend():
                    if not is_announced and (is_announced := _answers(local, port)):
                        self._announce(owner_link)
        except ChildKeepsDyingError as error:
            raise CommandError(str(error)) from None

    def _announce(self, owner_link: str | None) -> None:
        self.stdout.write(f"Confidante is running at {settings.PUBLIC_URL}. Ctrl-C stops it.")
        if owner_link:
            self.stdout.write(
                f"\nOpen this link to create the owner. It works once:\n\n  {owner_link}\n"
            )
        self.stdout.flush()


def _check_free(host: str, port: int) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port} ({error}). Try --port.") from None


def _answers(host: str, port: int) -> bool:
    probe = HTTPConnection(host, port, timeout=1)
    try:
        probe.request("GET", "/healthz", headers={"Host": "localhost"})
        return probe.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        probe.close()
