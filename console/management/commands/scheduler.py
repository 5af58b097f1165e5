from typing import Any

from django.core.management import BaseCommand

from console.celery import app


class Command(BaseCommand):
    help = "Run the scheduler alone. One is enough, and a second does no harm."

    def handle(self, **_: Any) -> None:
        # Every scheduled task finds its work in the database, so the schedule needs no file.
        app.start(["--quiet", "beat", "--scheduler", "celery.beat:Scheduler"])
