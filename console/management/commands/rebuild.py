from argparse import ArgumentParser
from typing import Any

from console.management import base
from governance import audit
from governance.access import actors
from memories.ledger.rebuild import rebuild


class Command(base.Command):
    help = "Recreate memories, slots, search data and graph from the ledger and surviving text."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--guild")
        parser.add_argument("--user")

    def handle(self, *, guild: str | None, user: str | None, **_: Any) -> None:
        count = sum(rebuild(member) for member in base.chosen_members(guild, user))
        within = base.existing_guild(guild) if guild else None
        audit.record(actors.system(), "ledger.rebuilt", within, memories=count)
        self.stdout.write(f"Rebuilt {count} memories.")
