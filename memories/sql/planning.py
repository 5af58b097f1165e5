"""SQLite has no statistics here, and takes any indexed key to narrow a search to a few rows."""

from django.db.models import F
from django.db.models.lookups import Exact


def unindexed(key: str, value: int) -> Exact:
    """`key=value`, for a query that must not start from all of, say, a member's rows."""
    return Exact(F(key) + 0, value)
