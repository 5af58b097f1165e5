from argparse import ArgumentParser
from datetime import timedelta
from typing import Any

from django.utils import timezone

from console.management import base
from governance.access import actors, keys
from governance.models import ApiKey
from memories.vocabulary import RoomKind, RoomMode


class Command(base.Command):
    help = "Print a new API key. It cannot be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--name", required=True)
        parser.add_argument("--role", required=True, choices=ApiKey.Role.values)
        parser.add_argument("--guild", action="append", help="limit it to this; may be repeated")
        parser.add_argument(
            "--days", type=int, choices=range(1, 36_501), metavar="N", help="expiry"
        )
        scope = parser.add_argument_group("the scope of requests that name none")
        scope.add_argument("--user", default="")
        scope.add_argument("--persona", default="")
        scope.add_argument("--room", default="")
        scope.add_argument("--room-kind", default="", choices=RoomKind.values)
        scope.add_argument("--room-mode", default="", choices=RoomMode.values)

    def handle(self, **options: Any) -> None:
        _, token = keys.create(
            actors.system(),
            name=options["name"],
            role=options["role"],
            guilds=options["guild"] or [],
            expires_at=options["days"] and timezone.now() + timedelta(days=options["days"]),
            default_user=options["user"],
            default_persona=options["persona"],
            default_room=options["room"],
            default_room_kind=options["room_kind"],
            default_room_mode=options["room_mode"],
        )
        self.stdout.write(token)
