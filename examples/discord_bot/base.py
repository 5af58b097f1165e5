"""What the chat and the commands share."""

import discord
from discord.ext import commands

from examples.discord_bot.confidante import Confidante, Json
from examples.discord_bot.settings import Settings

Person = discord.User | discord.Member


class MemoryBot(commands.Bot):
    memory: Confidante
    operator: Confidante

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
        self.chosen_personas: dict[tuple[str, int], str] = {}  # by guild and member

    def guild_key(self, guild_id: int | None) -> str:
        return str(guild_id or self.settings.home_guild)

    def about(self, person: Person, guild: discord.Guild | None) -> Json:
        return {"guild": self.guild_key(guild.id if guild else None), "user": person.id}

    def persona_of(self, about: Json) -> str:
        return self.chosen_personas.get((about["guild"], about["user"]), self.settings.personas[0])
