"""The backup file: a zip of a manifest and, for each table, one JSON array a row."""

import json
import zlib
from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal
from zipfile import BadZipFile, ZipFile

from pydantic import AwareDatetime, BaseModel, ValidationError

from memories import signing
from memories.batching import batched
from memories.errors import InvalidError

MANIFEST = "manifest.json"
DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, NotImplementedError, RuntimeError)


class Table(BaseModel):
    columns: list[str]
    rows: int


class Manifest(BaseModel):
    format: Literal["confidante-backup-1"]
    made_at: AwareDatetime
    ledger_key_check: str
    migrations: list[tuple[str, str]]
    tables: dict[str, Table] = {}


def ledger_key_check() -> str:
    """Tells whether a key is the same one, and nothing else about it."""
    return signing.sign("backup")


def write_rows(archive: ZipFile, label: str, rows: Iterable[tuple[Any, ...]]) -> int:
    encode, count = json.JSONEncoder(separators=(",", ":"), default=_as_text).encode, 0
    with archive.open(f"{label}.jsonl", "w", force_zip64=True) as table:
        for batch in batched(rows):
            table.write("".join(f"{encode(row)}\n" for row in batch).encode())
            count += len(batch)
    return count


@contextmanager
def opened(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    try:
        archive = ZipFile(path)
    except OSError as error:
        raise InvalidError("backup", f"cannot be read ({error.strerror})") from None
    except DAMAGE:
        raise InvalidError("backup", "is not a Confidante backup, or was cut short") from None
    with archive:
        try:
            manifest = Manifest.model_validate_json(archive.read(MANIFEST))
        except (ValidationError, OSError, *DAMAGE):
            raise InvalidError("backup", "is not a backup that this version can read") from None
        yield archive, manifest


def read_rows(archive: ZipFile, label: str, table: Table) -> Iterator[list[Any]]:
    """The zip's checksum is tested as the last row is read."""
    count = 0
    try:
        with archive.open(f"{label}.jsonl") as lines:
            for line in lines:
                yield json.loads(line)
                count += 1
    except (OSError, *DAMAGE):
        raise damaged(label) from None
    if count != table.rows:
        raise damaged(label)


def damaged(part: str) -> InvalidError:
    return InvalidError("backup", f"is damaged, in {part}")


def _as_text(value: object) -> str:
    """In the forms that each field's `to_python` reads."""
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
