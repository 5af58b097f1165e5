"""Comparing what is stored with what was acknowledged. Each function yields the faults."""

import re
from collections import Counter
from collections.abc import Iterator
from zipfile import ZipFile

from benchmarks.kills.clients import Bot, Member
from benchmarks.service import Service


def of_members(bot: Bot) -> Iterator[str]:
    for pair in bot.pairs:
        for member, neighbour in (pair, pair[::-1]):
            yield from (f"{member.user}: {fault}" for fault in _of_member(bot, member, neighbour))


def of_stores(service: Service, bots: list[Bot]) -> Iterator[str]:
    """A backup holds every table, and on SQLite the files themselves are searched as well."""
    members = [member for bot in bots for pair in bot.pairs for member in pair]
    service.run("backup", service.folder / "backup.zip")
    with ZipFile(service.folder / "backup.zip") as backup:
        stores = {name: backup.read(name) for name in backup.namelist()}
    files = [path for path in service.log.parent.rglob("*") if path.is_file()]
    stores |= {path.name: path.read_bytes() for path in files}

    erased = {name.lower().encode() for member in members for name in member.erased}
    unseen = {name.lower().encode() for member in members for name in member.likes}
    for store, content in stores.items():
        words = set(re.findall(rb"[a-z]{7}x", content.lower()))
        unseen -= words
        if back := erased & words:
            yield f"{store} holds the erased {sorted(back)}"
    if unseen:
        yield f"no store holds {sorted(unseen)}"
    if (verified := service.run("verify", check=False)).returncode:
        yield f"verify failed: {verified.stdout}{verified.stderr}"


def _of_member(bot: Bot, member: Member, neighbour: Member) -> Iterator[str]:
    texts = [fact["text"] for fact in bot.memories(member, "fact")]
    likes = Counter(text.removeprefix("Likes ") for text in texts if text.startswith("Likes "))
    if lost := member.likes - set(likes):
        yield f"lost the facts {sorted(lost)}"
    if extra := likes - Counter(member.likes):
        yield f"has doubled, corrected or erased facts {sorted(extra)}"

    episodes = bot.memories(member, "episode")
    stored = Counter(one for episode in episodes for one in episode["message_ids"])
    if wrong := sorted(one for one in member.small_talk if stored[one] != 1):
        yield f"lost or doubled the messages {wrong}"

    for name in sorted(member.likes & member.shared)[:1]:
        if name not in bot.heard(neighbour, f"Who likes {name}?", public=True):
            yield f"the room does not recall {name}"
    for name in sorted(member.likes & set(member.deliveries) - member.shared)[:1]:
        if name in bot.heard(neighbour, f"Who likes {name}?", public=True):
            yield f"the room recalls {name}, which was said in a DM"
