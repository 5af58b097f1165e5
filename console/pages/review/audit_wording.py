"""Audit entries in plain words, with names and links in place of ids."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User

from console.pages.guards import PageRequest
from console.pages.responses import in_guild
from console.pages.settings.policy_form import SCHEMA, label_of
from governance import audit
from governance.models import ApiKey, AuditEntry
from memories.models import Member, Persona, Room

DEEDS = {
    "account.link_issued": "issued a sign-in link",
    "audit.exported": "exported the audit log",
    "backup.made": "made a backup",
    "backup.restored": "restored a backup",
    "batch.undone": "undid a run or an import",
    "demo.loaded": "loaded the demo",
    "evidence.opened": "opened the full evidence of a memory",
    "extraction.retried": "retried failed extraction",
    "ledger.checkpoint": "exported a checkpoint",
    "ledger.rebuilt": "rebuilt from the ledger",
    "ledger.verified": "verified the ledger",
    "member.asked_about": "passed on someone else’s request about a member",
    "member.link_issued": "issued a link to a member’s page",
    "memory.hidden": "hid a memory",
    "memory.unhidden": "unhid a memory",
    "message.added": "added a message by hand",
    "owner.created": "became the owner",
    "persona.erased": "erased a history with a persona",
    "review.approved": "approved a review item",
    "review.rejected": "rejected a review item",
    "staff.changed": "changed a role",
    "staff.invited": "made an invitation",
    "staff.joined": "joined the staff",
    "staff.removed": "removed someone from the staff",
    "staff.uninvited": "withdrew an invitation",
}
# A detail that is the id of something with a page: the URL name, and what to call the link.
PAGES = {
    "memory": ("memory", "Memory"),
    "to": ("memory", "New version"),
    "review": ("review", "Review item"),
    "erasure": ("erasure", "Receipt"),
}
# A detail that is the id of something with a name: its rows, and the attribute.
NAMED: dict[str, tuple[Any, str]] = {
    "member": (Member.objects.select_related("name"), "label"),
    "persona": (Persona.objects.all(), "name"),
    "room": (Room.objects.all(), "label"),
    "key": (ApiKey.objects.all(), "name"),
    "user": (User.objects.all(), "username"),
}


@dataclass(frozen=True)
class Told:
    entry: AuditEntry
    who: str
    deed: str
    details: list[tuple[str, str]]  # words, and an address or nothing


def tell(request: PageRequest, entries: list[AuditEntry]) -> list[Told]:
    who = audit.names_of({entry.actor for entry in entries})
    names: dict[tuple[str, int], str] = {}
    for detail, (rows, attribute) in NAMED.items():
        ids = [pk for entry in entries if isinstance(pk := entry.details.get(detail), int)]
        names |= {(detail, pk): getattr(row, attribute) for pk, row in rows.in_bulk(ids).items()}
    return [
        Told(one, who[one.actor], _deed(one.action), list(_details(request, one, names)))
        for one in entries
    ]


def _deed(action: str) -> str:
    thing, _, verb = action.replace("_", " ").partition(".")
    article = "the" if thing == "guild" else "an" if thing[0] in "aeiou" else "a"
    return DEEDS.get(action, f"{verb} {article} {thing}")


def _details(
    request: PageRequest, entry: AuditEntry, names: dict[tuple[str, int], str]
) -> Iterator[tuple[str, str]]:
    details = dict(entry.details)
    if setting := SCHEMA.get(details.pop("setting", "")):
        before, after = label_of(details.pop("before")), label_of(details.pop("after"))
        yield f"{setting['title']}: {before} → {after}", ""
    for detail, value in sorted(details.items()):
        if value in (None, ""):
            continue
        if detail in PAGES and entry.guild_id:
            yield PAGES[detail][1], in_guild(request, PAGES[detail][0], value)
        elif isinstance(value, int) and (detail, value) in names:
            yield names[detail, value], ""
        else:
            shown = ("yes" if value else "no") if isinstance(value, bool) else value
            yield f"{detail.replace('_', ' ').capitalize()}: {shown}", ""
