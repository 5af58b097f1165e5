"""A guild's audit log as JSON Lines, oldest first. Like the log, it holds no remembered text."""

import json
from collections.abc import Iterator
from functools import cache

from django.db.models import QuerySet
from django.utils import timezone

from governance import audit
from governance.access.actors import Actor
from governance.models import AuditEntry
from governance.queries import audit_log
from governance.transfer.exporting.service import JSON_LINES, Download
from memories.models import Guild

ROWS_AT_ONCE = 1000


def download(actor: Actor, guild: Guild) -> Download:
    """With the installation's own entries, for an actor who may read those."""
    entries = audit_log.entries(actor, guild)
    audit.record(actor, "audit.exported", guild)
    name = f"audit-{guild.pk}-{timezone.now():%Y%m%d-%H%M%S}.jsonl"
    return Download(name, JSON_LINES, _lines(entries, guild))


def _lines(entries: QuerySet[AuditEntry], guild: Guild) -> Iterator[bytes]:
    name_of, last = cache(audit.portable_name), 0
    while page := list(entries.filter(pk__gt=last).order_by("pk")[:ROWS_AT_ONCE]):
        for entry in page:
            record = {
                "id": entry.pk,
                "at": entry.at.isoformat(),
                "guild": guild.key if entry.guild_id else None,
                "actor": entry.actor,
                "actor_name": name_of(entry.actor),
                "action": entry.action,
                "details": entry.details,
            }
            yield f"{json.dumps(record, ensure_ascii=False)}\n".encode()
        last = page[-1].pk
