"""What each recall gave and withheld, by id. They are written off the request's path."""

import time
from datetime import UTC, datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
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
    made, patience = made_at(receipt_id), timedelta(seconds=4 * settings.WRITE_BUFFER_SECONDS)
    # Another web process may not have written it yet.
    while not (found := _stored(receipt_id)) and made and timezone.now() - made < patience:
        time.sleep(0.05)
    return found[0] if found else None


@sql.compiled
def _stored(receipt_id: UUID) -> QuerySet[RecallLog]:
    return RecallLog.objects.filter(pk=receipt_id)


def made_at(receipt_id: UUID | None) -> datetime | None:
    """When the recall was made, by its id alone: an erasure may have taken its receipt."""
    seconds = (receipt_id.int >> 80) / 1000 if receipt_id and receipt_id.version == 7 else 0
    return datetime.fromtimestamp(seconds, UTC) if 0 < seconds <= time.time() else None


def discard_old(guild: Guild, most: int) -> int:
    oldest = timezone.now() - timedelta(days=guild.policy.retention_receipt_days)
    ids = list(guild.receipts.filter(at__lt=oldest).values_list("pk", flat=True)[:most])
    return guild.receipts.filter(pk__in=ids).delete()[0]
