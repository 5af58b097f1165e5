import os
import sys

from examples.discord_bot.app import Companion
from examples.discord_bot.settings import Settings

try:
    settings = Settings.read(os.environ)
except KeyError as missing:
    sys.exit(f"Set {missing.args[0]} in the environment; docs/discord.md lists the settings.")
Companion(settings).run(settings.discord_token)
