from typing import Any

import aiohttp
from discord.ext import commands, tasks

from examples.discord_bot.base import MemoryBot
from examples.discord_bot.chat import Chat
from examples.discord_bot.commands import Commands
from examples.discord_bot.confidante import Confidante


class Companion(MemoryBot):
    session: aiohttp.ClientSession | None = None

    async def setup_hook(self) -> None:
        self.session, url = aiohttp.ClientSession(), self.settings.confidante_url
        self.memory = Confidante(self.session, url, self.settings.confidante_key)
        self.operator = Confidante(self.session, url, self.settings.operator_key)
        await self.add_cog(Chat(self))
        await self.add_cog(Commands(self))
        await self.tree.sync()
        self.catch_up.start()

    async def on_command_error(
        self, ctx: commands.Context[Any], error: commands.CommandError
    ) -> None:
        if not isinstance(error, commands.CommandNotFound):  # it would log "~~anyone's~~" words
            await super().on_command_error(ctx, error)

    @tasks.loop(seconds=15)
    async def catch_up(self) -> None:
        await self.memory.catch_up()

    async def close(self) -> None:
        self.catch_up.cancel()
        await super().close()
        if self.session:
            await self.session.close()
