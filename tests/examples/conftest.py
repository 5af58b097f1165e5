import asyncio

import pytest
from discord.http import Route

from examples.discord_bot.app import Companion
from examples.discord_bot.settings import Settings
from tests.examples.discord_server import GUILD, SAM, Discord
from tests.support.model_server import ModelServer


@pytest.fixture
def chat_model():
    with ModelServer() as server:
        server.usual = "Lovely to hear."
        yield server


@pytest.fixture
def discord(bot, operator, live_server, chat_model, monkeypatch, tmp_path):
    """The example bot, signed in to a simulated Discord and talking to a live Confidante."""
    environment = {
        "DISCORD_TOKEN": "token",
        "DISCORD_HOME_GUILD": str(GUILD),
        "DISCORD_EVERYONE_ROLES": "Verified",
        "DISCORD_LISTENING_FILE": str(tmp_path / "listening.json"),
        "PERSONAS": "Pip, Vesper",
        "CONFIDANTE_URL": live_server.url,
        "CONFIDANTE_KEY": bot.key,
        "CONFIDANTE_OPERATOR_KEY": operator.key,
        "OPENAI_BASE_URL": chat_model.url,
        "CHAT_MODEL": "small",
    }
    with asyncio.Runner() as runner:
        server, companion = Discord(runner.run), Companion(Settings.read(environment))
        monkeypatch.setattr(Route, "BASE", runner.run(server.start()))
        runner.run(server.admit(companion))
        yield server
        runner.run(companion.close())
        runner.run(server.server.cleanup())


@pytest.fixture
def sam(operator):
    """Confidante's own view of Sam."""
    return operator.but(guild=str(GUILD), user=str(SAM), persona="Pip")
