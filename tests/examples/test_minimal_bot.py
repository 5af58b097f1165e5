import os
import subprocess
import sys

from tests.support.service import ROOT


def test_the_minimal_bot_prints_what_it_told(bot, live_server):
    environment = os.environ | {"CONFIDANTE_KEY": bot.key, "CONFIDANTE_URL": live_server.url}
    command = [sys.executable, "-m", "examples.minimal_bot"]
    printed = subprocess.run(
        command, cwd=ROOT, env=environment, capture_output=True, text=True, check=True
    )
    assert printed.stdout.startswith("[Known facts about the user]\n- Has a dog named Fleur\n")
