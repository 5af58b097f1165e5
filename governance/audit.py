"""The record of administrative acts, and of each opening of full evidence."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.contrib.auth.models import User

from governance.models import ApiKey, AuditEntry
from memories.models import Guild, Member

if TYPE_CHECKING:
    from governance.access.actors import Actor

SYSTEM_NAMES = {
    "rules": "The rules",
    "model": "The language model",
    "consolidation": "Consolidation",
    "expiry": "Expiry",
    "retention": "The retention policy",
    "command": "The command line",
    "restore": "A restore",
    "demo": "The demo",
    "member": "The member",
}
IMPORTED = "imported:"
LONGEST_ACTOR = 64


def record(actor: "Actor", action: str, guild: Guild | None, **details: Any) -> None:
    """`details` are ids, counts and settings: an entry can never be erased."""
    plain = {
        name: str(value) if isinstance(value, UUID) else value for name, value in details.items()
    }
    if actor.asked_by:
        plain["asked_by"] = actor.asked_by
    AuditEntry.objects.create(actor=actor.id, action=action, guild=guild, details=plain)


def names_of(actor_ids: Iterable[str]) -> dict[str, str]:
    """What to call each actor, in at most three queries."""
    names = {actor_id: _plain_name(actor_id) for actor_id in actor_ids}

    def ids(kind: str) -> list[str]:
        return [name.partition(":")[2] for name in names if name.startswith(f"{kind}:")]

    users = User.objects.filter(pk__in=ids("user"))
    keys = ApiKey.objects.filter(pk__in=ids("key"))
    members = Member.objects.filter(pk__in=ids("member")).select_related("name")
    return (
        names
        | {f"user:{user.pk}": user.username for user in users}
        | {f"key:{key.pk}": f"{key.name} (key)" for key in keys}
        | {f"member:{member.pk}": member.label for member in members}
    )


def portable_name(actor_id: str) -> str:
    """For an export: in another installation, the same id would be someone else's."""
    if actor_id.startswith("member:"):
        return "member"  # a member's name must stay erasable
    if actor_id.startswith(("user:", "key:")):
        return names_of([actor_id])[actor_id]
    return actor_id.removeprefix(IMPORTED)


def imported_actor(name: str) -> str:
    return f"{IMPORTED}{name}"[:LONGEST_ACTOR]


def _plain_name(actor_id: str) -> str:
    name = actor_id.removeprefix(IMPORTED)
    return SYSTEM_NAMES.get(name, name) + (" (imported)" if name != actor_id else "")
