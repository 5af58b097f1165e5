import logging
import os
import signal
import sys
import threading
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from celery import beat
from celery.signals import after_task_publish
from django.core.management import BaseCommand

from console.celery import app
from console.runtime import logs

logger = logging.getLogger(__name__)


class Command(BaseCommand):
    help = "Run the scheduler alone. One is enough, and a second does no harm."
    requires_system_checks = []  # they would load every page, and keep it in memory

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--heartbeat", type=Path, help="a file to touch with each task sent")

    def handle(self, *, heartbeat: Path | None, **_: Any) -> None:
        logs.capture_everything()
        if heartbeat:
            after_task_publish.connect(lambda **_: heartbeat.touch(), weak=False)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        _run()


def run_in_a_thread() -> None:
    """For `serve`, where a process of its own would take 20 MB to do almost nothing."""

    def run_or_end_the_process() -> None:
        try:
            _run()
        except Exception:
            logger.exception("The scheduler failed")
            os.kill(os.getpid(), signal.SIGTERM)  # so that it is started again

    threading.Thread(target=run_or_end_the_process, daemon=True).start()


def _run() -> None:
    # Every scheduled task finds its work in the database, so the schedule needs no file.
    # `celery beat` would also import every task, though it only sends their names.
    beat.Service(app, scheduler_cls=beat.Scheduler).start()
