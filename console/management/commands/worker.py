from typing import Any

from django.core.management import BaseCommand

from console.celery import app


class Command(BaseCommand):
    help = "Run the Celery worker alone."

    def handle(self, **_: Any) -> None:
        quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.start(["--quiet", "worker", *quiet])
