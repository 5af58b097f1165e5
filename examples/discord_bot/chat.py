"""One turn: recall, ask the model, check the draft, send it, and remember both sides."""

import asyncio
import textwrap
from typing import Any
from weakref import WeakValueDictionary

import discord
import openai
from discord.ext import commands

from examples.discord_bot import rooms
from examples.discord_bot.base import MemoryBot
from examples.discord_bot.confidante import Json

LONGEST_MESSAGE = 2000
SECOND_THOUGHTS = "[NOTE: Reply with no personal detail beyond what this message gives you.]"
LOST_FOR_WORDS = "Sorry, I can't answer that just now."


class Chat(commands.Cog):
    def __init__(self, bot: MemoryBot) -> None:
        self.bot = bot
        self._locks = WeakValueDictionary[int, asyncio.Lock]()
        self.model = openai.AsyncOpenAI(
            base_url=bot.settings.model_url, api_key=bot.settings.model_key
        )

    async def cog_unload(self) -> None:
        await self.model.close()

    @commands.Cog.listener()
    async def on_message(self, message: discord.Message) -> None:
        """Only what is said to the bot is answered, or stored."""
        is_for_us = message.guild is None or self.bot.user in message.mentions
        is_said = message.content and not message.author.bot and not message.is_system()
        if not is_for_us or not is_said or (await self.bot.get_context(message)).valid:
            return
        scope, text = self._scope(message), self._text(message)
        async with self._lock(message.id):
            recall = await self.bot.memory.consult("/recall", scope | {"text": text})
            await self._store(scope, message, "user")
        async with message.channel.typing():
            draft = await self._checked_draft(scope, recall, text)
        if not draft:
            await message.channel.send(LOST_FOR_WORDS)
        for part in textwrap.wrap(draft, LONGEST_MESSAGE, replace_whitespace=False):
            sent = await message.channel.send(part)
            await self._store(scope, sent, "persona", recall_id=recall.get("recall_id"))

    # The raw events come even for messages that are no longer in discord.py's cache.
    @commands.Cog.listener()
    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        if event.message.edited_at:  # a link's preview arriving is no edit
            text = self._text(event.message)
            await self._pass_on("edit", event.guild_id, event.message_id, text=text)

    @commands.Cog.listener()
    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._pass_on("delete", event.guild_id, event.message_id)

    @commands.Cog.listener()
    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        for message_id in event.message_ids:
            await self._pass_on("delete", event.guild_id, message_id)

    async def _checked_draft(self, scope: Json, recall: Json, text: str) -> str:
        """Empty if the model fails, or twice says what it should not."""
        for note in ("", SECOND_THOUGHTS):
            try:
                completion = await self.model.chat.completions.create(
                    model=self.bot.settings.model, messages=_prompt(scope, recall, text, note)
                )
            except openai.OpenAIError:
                break
            draft = (completion.choices[0].message.content or "").strip()
            verdict = await self.bot.memory.consult("/verify", scope | {"draft": draft})
            if verdict.get("ok", True):  # unchecked, it still holds only what recall allowed
                return draft
        return ""

    async def _store(self, scope: Json, message: discord.Message, role: str, **more: Any) -> None:
        said = {"id": message.id, "role": role, "text": self._text(message)}
        when = {"sent_at": message.created_at.isoformat()}
        await self.bot.memory.tell("/messages", scope | {"messages": [said | when | more]})

    async def _pass_on(self, verb: str, guild_id: int | None, message_id: int, **more: str) -> None:
        where = {"guild": self.bot.guild_key(guild_id), "id": message_id}
        async with self._lock(message_id):
            await self.bot.memory.tell(f"/messages/{verb}", where | more)

    def _lock(self, message_id: int) -> asyncio.Lock:
        """A moderation bot's instant deletion must not overtake the message that it deletes."""
        return self._locks.setdefault(message_id, asyncio.Lock())

    def _scope(self, message: discord.Message) -> Json:
        about = self.bot.about(message.author, message.guild)
        return about | {
            "user_name": message.author.display_name,
            "persona": self.bot.persona_of(about),
            "room": rooms.describe(message.channel, self.bot.settings.everyone_roles),
        }

    def _text(self, message: discord.Message) -> str:
        """With names in place of mentions, and without the mention that called the bot."""
        text = message.clean_content
        if message.guild:
            text = text.replace(f"@{message.guild.me.display_name}", "", 1).strip() or text
        return text


def _prompt(scope: Json, recall: Json, text: str, note: str) -> list[Any]:
    """What changes from turn to turn comes last, so that the model's prompt cache holds."""
    system = [f"You are {scope['persona']}, chatting on Discord.", recall.get("identity")]
    turn = [recall.get("context"), text, recall.get("fragments"), note]
    return [
        {"role": "system", "content": "\n\n".join(filter(None, system))},
        *(
            {"role": "user" if said["role"] == "user" else "assistant", "content": said["text"]}
            for said in recall.get("window", [])
        ),
        {"role": "user", "content": "\n\n".join(filter(None, turn))},
    ]
