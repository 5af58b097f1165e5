"""What each command does, as the text of its private answer."""

import math
import re

from discord.utils import escape_markdown

from examples.discord_bot.confidante import Confidante, ConfidanteError, Json

PAGE, LONGEST_TEXT = 7, 180  # with ids and labels, a page stays within Discord's 2,000 characters
NOTHING = "Nothing is remembered yet."
NO_SUCH_MEMORY = "id: no such memory"


async def listing(memory: Confidante, about: Json, page: int) -> str:
    page = max(page, 1)
    wanted = {"episodes": "false", "limit": PAGE, "offset": PAGE * (page - 1)}
    found = await memory.get("/memories", about | wanted)
    if not found["count"]:
        return NOTHING
    if page > (pages := math.ceil(found["count"] / PAGE)):
        return await listing(memory, about, pages)
    return "\n".join([*map(_line, found["items"]), f"Page {page} of {pages}"])


async def delete(memory: Confidante, about: Json, memory_id: str) -> str:
    if not re.fullmatch(r"[\w-]{1,200}", memory_id):  # it becomes part of a path
        raise ConfidanteError(NO_SUCH_MEMORY)
    path = f"/memories/{memory_id}"
    # The bot's key also reaches the server's shared fragments, which are not a member's to erase.
    if (await memory.get(path, about)).get("user") != str(about["user"]):
        raise ConfidanteError(NO_SUCH_MEMORY)
    receipt = await memory.post(f"{path}/forget", about | {"mode": "erase"})
    return f"Erased {_reach(receipt)}."


async def erase(memory: Confidante, about: Json, confirm: bool) -> str:
    """Everything; or if `about` names a persona, the history with it."""
    await memory.catch_up()
    held = await memory.get("/members/stats", about)
    if "persona" in about and not (held["messages"] or held["by_status"]):
        return NOTHING
    receipt = await memory.post("/members/erase", about | {"dry_run": not confirm})
    if confirm:
        return f"Erased {_reach(receipt)}."
    return f"This would erase {_reach(receipt)} for good. Repeat it with `confirm` to go ahead."


async def stats(memory: Confidante, about: Json) -> str:
    found = await memory.get("/members/stats", about)
    kinds = [f"- {_label(kind)}: {count}" for kind, count in sorted(found["by_kind"].items())]
    return "\n".join([f"Memories: {found['count']}, in {found['storage_bytes']:,} bytes", *kinds])


async def link(memory: Confidante, about: Json) -> str:
    url = (await memory.post("/members/link", about))["url"]
    return f"Your own page, good once and for 15 minutes. Do not share it: <{url}>"


async def configure(operator: Confidante, about: Json, name: str, value: str) -> str:
    change = {"guild": about["guild"], "actor": about["user"], "settings": {name: value}}
    return f"`{name}` is now `{(await operator.post('/settings', change))['settings'][name]}`."


def _line(memory: Json) -> str:
    text = escape_markdown(" ".join(memory["text"].split()), ignore_links=False)
    clipped = text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1] + "…"
    return f"`{memory['id']}` **{_label(memory['kind'])}** {clipped}"


def _label(kind: str) -> str:
    return kind.replace("_", " ").capitalize()


def _reach(receipt: Json) -> str:
    memories, messages = receipt["reach"]["memories"], receipt["reach"]["messages_erased"]
    return f"{_many(memories, 'memory', 'memories')} and {_many(messages, 'message', 'messages')}"


def _many(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"
