import warnings
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from celery.exceptions import SecurityWarning
from celery.signals import worker_ready
from django.conf import settings
from django.core.management import BaseCommand

from console.celery import app
from console.management.base import check_database
from console.runtime import checks, heap, logs
from memories.backends import encoder

HEARTBEAT_SECONDS = 5


class Command(BaseCommand):
    help = "Run the Celery worker alone."
    requires_system_checks = [checks.ENVIRONMENT]

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--heartbeat", type=Path, help="a file to touch while it is working")
        parser.add_argument(
            "--queues", nargs="+", choices=settings.QUEUE_NAMES, help="by default, all of them"
        )

    def handle(self, *, heartbeat: Path | None, queues: list[str] | None, **_: Any) -> None:
        check_database()
        run(heartbeat, queues)


def run(heartbeat: Path | None = None, queues: list[str] | None = None) -> None:
    logs.capture_everything()
    encoder.give_way()
    heap.keep_trimmed()
    # Celery warns against running as root for the sake of pickle, which is not accepted here.
    warnings.simplefilter("ignore", SecurityWarning)
    if heartbeat:

        @worker_ready.connect(weak=False)
        def start_beating(sender: Any, **_: Any) -> None:
            sender.timer.call_repeatedly(HEARTBEAT_SECONDS, heartbeat.touch)

    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    names = ",".join(settings.QUEUE_NAMES[queue] for queue in queues or settings.QUEUE_NAMES)
    app.start(["--quiet", "worker", "--queues", names, *quiet])
