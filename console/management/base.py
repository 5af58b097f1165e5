import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError

from console.runtime import checks, database, disk
from memories.errors import NotFoundError, RefusedError
from memories.models import Guild, Member
from memories.scope import guild_for


class Command(BaseCommand):
    """Works on a new data folder, and reports a refusal as one line with exit status 1."""

    requires_system_checks = [checks.ENVIRONMENT]

    def execute(self, *args: Any, **options: Any) -> Any:
        self.migrate()
        try:
            return super().execute(*args, **options)
        except RefusedError as refusal:
            raise CommandError(str(refusal)) from None
        except (OperationalError, OSError) as error:
            if disk.caused(error):
                raise CommandError(disk.FULL) from None
            raise

    def migrate(self) -> None:
        migrate()


def migrate() -> None:
    if database.needs_migrating():
        with _one_at_a_time():
            call_command("migrate", verbosity=0, interactive=False)


def check_database() -> None:
    """For a process that is about to run for long, and must not write with the wrong key."""
    try:
        database.require_usable()
    except RefusedError as refusal:
        raise CommandError(str(refusal)) from None
    except OperationalError:
        raise CommandError("The database does not answer. Check DATABASE_URL.") from None
    finally:
        database.disconnect()


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """`serve` and `createkey` are often started together, on an empty folder."""
    with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def existing_guild(key: str) -> Guild:
    if not Guild.objects.filter(key=key).exists():
        raise NotFoundError(f"guild: there is none called {key!r}")
    return guild_for(key)


def chosen_members(guild: str | None, user: str | None) -> Iterator[Member]:
    members = existing_guild(guild).members.all() if guild else Member.objects.all()
    ids = list((members.filter(key=user) if user else members).values_list("pk", flat=True))
    if user and not ids:
        raise NotFoundError(f"user: there is none called {user!r}")
    for member_id in sorted(ids):
        yield Member.objects.select_related("guild").get(pk=member_id)
