"""Small files in other systems' formats. Everyone in them is fictional."""

import json
import sqlite3
from io import BytesIO
from zipfile import ZipFile

THEN = "2024-03-01T00:30:00+09:00"


def person(id, bot=False):
    return {"id": id, "name": id, "nickname": id.title(), "isBot": bot}


def post(id, author, content, **more):
    speaker = person(author, bot=author.endswith("bot"))
    return {
        "id": id,
        "type": "Default",
        "timestamp": THEN,
        "content": content,
        "author": speaker,
    } | more


def channel(*messages, type="DirectTextChat"):
    room = {"id": "c1", "type": type, "name": "lounge"}
    return {"guild": {"id": "0"}, "channel": room, "messages": list(messages)}


def mem0(*texts, **fields):
    row = {"user_id": "sam", "created_at": THEN} | fields
    return {"results": [{"id": str(at), "memory": text} | row for at, text in enumerate(texts)]}


def node(parent, role, *parts, **more):
    content = {"content_type": "text", "parts": list(parts)}
    message = {"author": {"role": role}, "content": content, "recipient": "all"}
    return {"parent": parent, "message": message | {"create_time": None} | more}


def zipped(files):
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, json.dumps(content))
    return file.getvalue()


def freesona(path, *, memories=(), facts=()):
    database = sqlite3.connect(path)
    database.execute("PRAGMA journal_mode = WAL")
    tables = {
        "character_memories(guild_id, user_id, persona_id, memory_type, content, importance,"
        " timestamp)": memories,
        "user_facts(guild_id, user_id, content, importance, timestamp, channel_id)": facts,
    }
    for table, rows in tables.items():
        if rows:
            database.execute(f"CREATE TABLE {table}")
            database.executemany(
                f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows
            )
    database.commit()
    database.close()
    return path
