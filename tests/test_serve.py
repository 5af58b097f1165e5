"""`serve`, as a user runs it."""

import os
import re
import signal
import socket
import sys

import pytest

from console import cli
from tests.support.service import Service, eventually
from tests.support.stores import places_holding


@pytest.fixture
def service(tmp_path):
    with Service(tmp_path, migrated=False) as installation:
        yield installation


def test_the_worker_learns_what_a_bot_sends_and_ctrl_c_leaves_nothing_behind(service):
    server = service.serve()
    bot = service.bot()

    bot.send("I live in Northport")
    fact = eventually(lambda: bot.memories(kind="fact"))[0]
    assert "Lives in Northport" in bot.recall("where do I live?")["context"]
    successor = bot.act(fact, "correct", text="Lives in Eastvale", reason="moved")
    assert "Northport" not in bot.prompt("where do I live?")
    assert bot.forget(successor)["verified"]
    assert places_holding("northport", service.folder) == []
    assert "intact" in service.run("verify").stdout

    # A browser opens a connection before it has anything to ask.
    with socket.create_connection(("127.0.0.1", int(service.port))):
        os.killpg(server.pid, signal.SIGINT)
        assert server.wait(15) == 0
    with pytest.raises(ProcessLookupError):
        os.killpg(server.pid, 0)
    assert not re.search("Traceback|ERROR|shutdown", service.log.read_text())


def test_a_port_in_use_is_named(tmp_path):
    with Service(tmp_path) as service, socket.create_server(("127.0.0.1", service.port)):
        refused = service.run("serve", "--port", service.port, check=False)
    assert refused.returncode == 1
    assert f"Cannot listen on 127.0.0.1:{service.port}" in refused.stderr


def test_on_windows_it_says_where_to_run_it(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(SystemExit, match="WSL or Docker"):
        cli.main(["confidante", "serve"])
