from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from governance.access import actors
from governance.operations.backup.saving import back_up
from memories.errors import RefusedError


class Command(BaseCommand):
    """Unlike the others it does not migrate, so it can be run just before an upgrade does."""

    help = "Write the whole database to one file. The service may keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="the file to create")

    def handle(self, *, path: Path, **_: Any) -> None:
        try:
            manifest = back_up(actors.system(), Path(path))
        except RefusedError as refusal:
            raise CommandError(str(refusal)) from None
        self.stdout.write(
            f"Backed up {manifest.tables['memories.memory'].rows:,} memories to {path}.\n"
            "It holds neither the ledger key nor the erasure journal: keep those apart from it."
        )
