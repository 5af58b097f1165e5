"""What each command does, as the text of its private answer."""

import math

from discord.utils import escape_markdown

from confidante_client import AsyncChat, AsyncConfidante, Memory, Receipt
from confidante_client.models import Mention

PAGE, LONGEST_TEXT = 7, 180  # with ids and labels, a page stays within Discord's 2,000 characters
NOTHING = "Nothing is remembered yet."
NO_SUCH_MEMORY = "id: no such memory"


async def listing(member: AsyncChat, page: int) -> str:
    page = max(page, 1)
    found = await member.memories(episodes=False, limit=PAGE, offset=PAGE * (page - 1))
    if not found.count:
        return NOTHING
    if page > (pages := math.ceil(found.count / PAGE)):
        return await listing(member, pages)
    return "\n".join([*map(_line, found.items), f"Page {page} of {pages}"])


async def delete(member: AsyncChat, memory_id: str) -> str:
    # The bot's key also reaches the server's shared fragments, which are not a member's to erase.
    if (await member.memory(memory_id[:100])).user != str(member.scope["user"]):
        return NO_SUCH_MEMORY
    receipt = await member.forget(memory_id)
    lines = [f"Erased {_reach(receipt)}."]
    if left := receipt.also_mentions:
        lines += [f"{_many(len(left), 'other mentions', 'others mention')} it, and stayed:"]
    return "\n".join([*lines, *map(_line, left[:PAGE])])


async def erase(member: AsyncChat, confirm: bool, persona: str | None = None) -> str:
    """Everything; or with `persona`, the history with it."""
    held = await member.stats(persona=persona)
    if persona and not (held.messages or held.by_status):
        return NOTHING
    receipt = await member.erase_member(persona=persona, dry_run=not confirm)
    if confirm:
        return f"Erased {_reach(receipt)}."
    return f"This would erase {_reach(receipt)} for good. Repeat it with `confirm` to go ahead."


async def stats(member: AsyncChat) -> str:
    found = await member.stats()
    kinds = [f"- {_label(kind)}: {count}" for kind, count in sorted(found.by_kind.items())]
    return "\n".join([f"Memories: {found.count}, in {found.storage_bytes:,} bytes", *kinds])


async def link(member: AsyncChat) -> str:
    url = (await member.link()).url
    return f"Your own page, good once and for 15 minutes. Do not share it: <{url}>"


async def configure(operator: AsyncConfidante, asker: AsyncChat, name: str, value: str) -> str:
    change = {"guild": asker.scope["guild"], "actor": asker.scope["user"]}
    changed = await operator.request("POST", "/settings", change | {"settings": {name: value}})
    return f"`{name}` is now `{changed['settings'][name]}`."


def _line(memory: Memory | Mention) -> str:
    text = escape_markdown(" ".join(memory.text.split()), ignore_links=False)
    clipped = text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1] + "…"
    return f"`{memory.id}` **{_label(memory.kind)}** {clipped}"


def _label(kind: str) -> str:
    return kind.replace("_", " ").capitalize()


def _reach(receipt: Receipt) -> str:
    memories, messages = receipt.reach["memories"], receipt.reach["messages_erased"]
    return f"{_many(memories, 'memory', 'memories')} and {_many(messages, 'message', 'messages')}"


def _many(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"
