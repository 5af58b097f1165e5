from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.management import CommandError

from console.management import base
from governance.access import actors, links


class Command(base.Command):
    help = "Print a single-use link that signs in and sets a new password, or creates the owner."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", nargs="?", help="the owner, unless given")

    def handle(self, *, username: str | None, **_: Any) -> None:
        wanted = {"username": username} if username else {"is_superuser": True}
        if user := User.objects.filter(**wanted).order_by("pk").first():
            self.stdout.write(links.for_recovery(actors.system(), user))
        elif link := not username and links.for_first_owner():
            self.stdout.write(link)
        else:
            raise CommandError(f"username: there is no account called {username!r}")
