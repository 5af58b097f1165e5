from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from console.management import base
from governance.access import actors, lookup
from governance.operations import configuration


class Command(base.Command):
    help = "Show or change run-time settings, for all guilds or for one. No restart is needed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("verb", nargs="?", default="list", choices=["list", "set", "unset"])
        parser.add_argument("name", nargs="?")
        parser.add_argument("value", nargs="?")
        parser.add_argument("--guild")

    def handle(self, *, verb: str, name: str | None, value: str | None, **options: Any) -> None:
        actor = actors.system()
        guild = lookup.guild(actor, options["guild"]) if options["guild"] else None
        if verb != "list":
            if name is None or (value is None) == (verb == "set"):
                raise CommandError("Use `config set NAME VALUE` or `config unset NAME`.")
            configuration.change_settings(actor, guild, {name: value})
        for setting, current in configuration.in_force(guild):
            if name in (None, setting):
                self.stdout.write(f"{setting} = {current}")
