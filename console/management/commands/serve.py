import gc
import multiprocessing
import os
import socket
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from http.client import HTTPConnection, HTTPException
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from console.celery import app
from console.management import base
from console.management.commands import scheduler, web, worker
from console.runtime import address, database, heap, logs
from console.runtime.supervisor import ChildKeepsDyingError, Supervisor, leave_with
from governance.access import links
from memories import tables
from memories.backends import encoder_server
from memories.ledger.key_check import require_the_ledgers_key

EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
CHILDREN = ["web", "worker", "encoder"]


class Command(base.Command):
    help = "Migrate, then run the web server, worker and scheduler until interrupted."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def migrate(self) -> None:
        """In a process of its own, or all would keep the 30 MB that it needs."""
        database.disconnect()
        forking = multiprocessing.get_context("fork")
        with ProcessPoolExecutor(1, forking, leave_with, (os.getpid(),)) as apart:
            apart.submit(base.migrate).result()

    def handle(self, *, host: str, port: int, **_: Any) -> None:
        _check_free(host, port)
        require_the_ledgers_key()
        local = EVERY_ADDRESS.get(host, host)
        address.listen_at(local, port)
        owner_link = links.for_first_owner()
        listener = encoder_server.listen()
        _load_the_code()
        is_announced = False

        def announce_once_it_answers() -> None:
            nonlocal is_announced
            if not is_announced and (is_announced := _answers(local, port)):
                self._announce(owner_link)

        try:
            child = Supervisor(CHILDREN).run(announce_once_it_answers)
        except ChildKeepsDyingError as error:
            raise CommandError(str(error)) from None
        if child == "encoder":
            logs.capture_everything()
            heap.keep_trimmed()
            encoder_server.serve(listener)
        listener.close()
        if child == "worker":
            scheduler.run_in_a_thread()
            worker.run()
        elif child == "web":
            web.run(host, port)

    def _announce(self, owner_link: str | None) -> None:
        self.stdout.write(f"Confidante is running at {settings.PUBLIC_URL}. Ctrl-C stops it.")
        if owner_link:
            self.stdout.write(
                f"\nOpen this link to create the owner. It works once:\n\n  {owner_link}\n"
            )
        self.stdout.flush()


def _load_the_code() -> None:
    """Once, for all the children to share."""
    heap.share_between_threads()
    web.metrics_folder()
    app.loader.import_default_modules()
    import_module("console.wsgi")
    tables.load()
    database.disconnect()
    gc.freeze()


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
