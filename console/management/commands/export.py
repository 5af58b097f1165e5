import os
from argparse import ArgumentParser
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, get_args

from django.core.management import CommandError

from console.management import base
from governance.access import actors
from governance.transfer.exporting import audit_log, service


class Command(base.Command):
    help = (
        "Export a guild, or one member of it, private text included. Keys, staff and the audit "
        "log are left out: the format `audit` is the log, and `backup` holds all three."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("format", type=str.lower, choices=[*get_args(service.Format), "audit"])
        parser.add_argument(
            "path",
            type=Path,
            nargs="?",
            help="A new file, or for markdown a new or empty folder. Otherwise standard output.",
        )
        parser.add_argument("--guild", required=True)
        parser.add_argument("--user", help="Only this member.")

    def handle(self, *, format: str, path: Path | None, **options: Any) -> None:
        key, user = options["guild"], options["user"]
        guild = base.existing_guild(key)
        if user == "":
            raise CommandError("--user: must not be empty")
        member = next(base.chosen_members(key, user)) if user else None
        if member and format == "audit":
            raise CommandError("--user: the audit log is a whole guild's")

        def content() -> Iterator[bytes]:
            if format == "audit":
                return audit_log.download(actors.system(), guild).content
            return service.download(actors.system(), guild, member, format).content

        if path is None:
            if format == "markdown" and member is None:
                raise CommandError("path: a guild's Markdown is a folder, so name one")
            for piece in content():
                self.stdout.write(piece.decode(), ending="")
            return
        path = Path(path)
        if path.exists() and not (format == "markdown" and _is_empty_folder(path)):
            raise CommandError(f"path: {path} already exists; name a new one")
        try:
            if format == "markdown":
                path.mkdir(mode=0o700, exist_ok=True)
                for file in service.folder(actors.system(), guild, member):
                    _save(path / file.name, file.content)
            else:
                _save(path, content())
        except OSError as error:
            raise CommandError(f"path: cannot be written ({error.strerror})") from None
        self.stdout.write(f"Exported to {path}. Later erasures cannot reach this copy.")
        if member is None and format != "audit":
            self.stdout.write("It leaves out keys, staff and the audit log (`export audit`).")


def _is_empty_folder(path: Path) -> bool:
    return path.is_dir() and not any(path.iterdir())


def _save(path: Path, content: Iterator[bytes]) -> None:
    with open(path, "xb", opener=partial(os.open, mode=0o600)) as file:
        file.writelines(content)
