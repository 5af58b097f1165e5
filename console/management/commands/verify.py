import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from console.management import base
from governance.access import actors
from governance.operations import integrity


class Command(base.Command):
    help = "Check the ledger and its projections. Exit status 1 names the first break."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--guild")
        parser.add_argument("--checkpoint", type=Path, help="also find what was cut off since this")
        parser.add_argument("--save-checkpoint", type=Path, help="write one, to keep elsewhere")

    def handle(self, **options: Any) -> None:
        guild = base.existing_guild(options["guild"]) if options["guild"] else None
        try:
            saved = options["checkpoint"] and json.loads(options["checkpoint"].read_bytes())
        except (OSError, ValueError) as error:
            raise CommandError(f"checkpoint: cannot be read ({error})") from None
        if first := next(integrity.breaks(actors.system(), guild, saved), None):
            raise CommandError(f"The ledger is broken: {first}")
        if path := options["save_checkpoint"]:
            try:
                path.write_text(json.dumps(integrity.checkpoint(actors.system(), guild)))
            except OSError as error:
                raise CommandError(f"checkpoint: cannot be written ({error})") from None
        self.stdout.write("The ledger and its projections are intact.")
