"""Looking for words everywhere they could be left."""

import subprocess

from ahocorasick_rs import BytesAhoCorasick
from django.conf import settings
from django.db import connection

from governance.access import actors
from governance.operations import integrity


def places_holding(word, folder=None):
    """Every table with the word in it, and on SQLite every file of the data folder."""
    return places_holding_any([word], folder)


def places_holding_any(words, folder=None):
    wanted = BytesAhoCorasick([word.lower().encode() for word in words])
    contents = [
        (path.name, _read(path))
        for path in (folder or settings.DATA_DIR).rglob("*")
        if path.is_file()
    ]
    if folder is None:
        with connection.cursor() as cursor:
            for table in connection.introspection.table_names():
                cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
                contents.append((table, repr(cursor.fetchall()).encode()))
    return [name for name, content in contents if wanted.find_matches_as_indexes(content.lower())]


def _read(path):
    # In another process: closing a file drops this one's locks on it, SQLite's included.
    return subprocess.run(["cat", path], capture_output=True).stdout


def ledger_breaks():
    return list(integrity.breaks(actors.system(), None))
