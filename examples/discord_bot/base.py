"""What the chat and the commands share."""

import discord
from discord.ext import commands

from confidante_client import AsyncConfidante, Scope
from examples.discord_bot.listening import Listening
from examples.discord_bot.outbox import Outbox
from examples.discord_bot.settings import Settings

Person = discord.User | discord.Member
CHAT_PATIENCE = 5  # seconds


class MemoryBot(commands.Bot):
    def __init__(self, settings: Settings) -> None:
        intents = discord.Intents.default()
        intents.message_content = True
        super().__init__(
            command_prefix="~",
            help_command=None,
            intents=intents,
            allowed_mentions=discord.AllowedMentions.none(),  # remembered text never pings
        )
        self.settings = settings
        url, key, operator_key = (
            settings.confidante_url,
            settings.confidante_key,
            settings.operator_key,
        )
        self.memory = AsyncConfidante(url, key, retries=1)
        self.quick_memory = AsyncConfidante(url, key, timeout=CHAT_PATIENCE, retries=0)
        self.operator = AsyncConfidante(url, operator_key) if operator_key else None
        self.outbox, self.listening = Outbox(), Listening(settings.listening_file)
        self.chosen_personas: dict[tuple[object, object], str] = {}  # by guild and member

    def guild_key(self, guild_id: int | None) -> str:
        return str(guild_id or self.settings.home_guild)

    def about(self, person: Person, guild: discord.Guild | None) -> Scope:
        return {"guild": self.guild_key(guild.id if guild else None), "user": person.id}

    def persona_of(self, about: Scope) -> str:
        return self.chosen_personas.get((about["guild"], about["user"]), self.settings.personas[0])
