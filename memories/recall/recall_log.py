"""What each recall gave and withheld, by id. They are written off the request's path."""

import time
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from memories import sql
from memories.buffers import WriteBuffer
from memories.models import Guild, RecallLog


def _write(receipts: list[RecallLog]) -> None:
    with transaction.atomic():
        sql.insert(receipts)


buffer = WriteBuffer(_write)


def find(receipt_id: UUID | None) -> RecallLog | None:
    if receipt_id is None:
        return None
    buffer.flush()
    stored = RecallLog.objects.filter(pk=receipt_id)
    made_at = (receipt_id.int >> 80) / 1000  # the ids are UUID version 7
    # Another web process may not have written it yet.
    while not stored.exists() and 0 <= time.time() - made_at < 4 * settings.WRITE_BUFFER_SECONDS:
        time.sleep(0.05)
    return stored.first()


def discard_old(guild: Guild, most: int) -> int:
    oldest = timezone.now() - timedelta(days=guild.policy.retention_receipt_days)
    ids = list(guild.receipts.filter(at__lt=oldest).values_list("pk", flat=True)[:most])
    return guild.receipts.filter(pk__in=ids).delete()[0]
