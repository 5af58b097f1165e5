"""Clearing the database between tests."""

from django.db import connection, transaction

from governance.models import AuditEntry
from memories.ledger import guards
from memories.models import Event

FILLED_BY_MIGRATE = {"auth_permission", "django_content_type"}
APPEND_ONLY = [Event, AuditEntry]


def empty_the_tables():
    """Ids go on counting, since what a process caches is kept by id."""
    tables = set(connection.introspection.django_table_names(only_existing=True))
    with transaction.atomic(), connection.cursor() as cursor:
        for model in APPEND_ONLY:
            guards.lift(model)
        for table in tables - FILLED_BY_MIGRATE:
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")
    for model in APPEND_ONLY:
        guards.make_append_only(model)
