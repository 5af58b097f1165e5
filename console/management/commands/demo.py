from argparse import ArgumentParser
from typing import Any

from console.management import base
from governance import demo
from governance.access import actors


class Command(base.Command):
    help = "Load a fictional community, to see every page in use."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--remove", action="store_true", help="erase it instead")

    def handle(self, *, remove: bool, **_: Any) -> None:
        guild = demo.loaded()
        if remove and guild:
            demo.remove(actors.system(), guild)
            self.stdout.write("The demo was erased.")
        elif remove:
            self.stdout.write("The demo is not loaded.")
        elif guild:
            self.stdout.write(f"The demo is already loaded, as the guild {guild.key!r}.")
        else:
            guild = demo.load(actors.system())
            self.stdout.write(f"Loaded {guild.label} as the guild {guild.key!r}.")
