"""Looking for words everywhere they could be left."""

from django.conf import settings
from django.db import connection

from governance import integrity
from governance.access import actors


def places_holding(word, folder=None):
    """Every table with the word in it, and on SQLite every file of the data folder."""
    wanted = word.lower()
    places = [
        path.name
        for path in (folder or settings.DATA_DIR).rglob("*")
        if path.is_file() and wanted.encode() in path.read_bytes().lower()
    ]
    if folder is None:
        with connection.cursor() as cursor:
            for table in connection.introspection.table_names():
                cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
                if wanted in repr(cursor.fetchall()).lower():
                    places.append(table)
    return places


def ledger_breaks():
    return list(integrity.breaks(actors.system(), None))
