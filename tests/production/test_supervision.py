"""`serve` keeps its children running, and leaves none behind however it is stopped."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest

from benchmarks.service import FORKS, processes_of
from tests.production.probes import get
from tests.support.model_server import ModelServer
from tests.support.service import Service, eventually

pytestmark = pytest.mark.services


def test_children_that_die_are_started_again(tmp_path):
    with Service(tmp_path, embedded=True) as service:
        server, bot = service.serve(), service.bot()
        killed = [processes_of(server, name)[0] for name in FORKS]
        orphans = processes_of(server, "web")[1:]
        for pid in killed:
            os.kill(pid, signal.SIGKILL)

        eventually(lambda: not {*killed, *orphans} & {*processes_of(server)})
        eventually(lambda: get(f"{service.url}/readyz")[0] == 200)
        bot.send("I live in Northport")
        assert eventually(bot.texts) == ["Lives in Northport"]


def test_one_process_encodes_for_all_and_recall_outlasts_its_death(tmp_path):
    with Service(tmp_path, embedded=True) as service:
        server, bot = service.serve(), service.bot()
        bot.say("Mi abuela cultiva tomates en su jardín")
        for _ in range(2):
            assert "abuela" in bot.recall("What does my grandmother grow?")["context"]
            maps = {pid: Path(f"/proc/{pid}/maps").read_text() for pid in processes_of(server)}
            [encoder] = [pid for pid, mapped in maps.items() if "ctranslate2" in mapped]
            os.kill(encoder, signal.SIGKILL)


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM), (os.kill, signal.SIGKILL)],
    ids=["ctrl-c", "sigterm", "kill-9"],
)
def test_no_process_is_left_even_while_the_model_hangs(tmp_path, send, number):
    never = Event()
    with ThreadPoolExecutor(1) as waiting, ModelServer() as model:
        model.usual = lambda _: never.wait(120)
        asking = {"OPENAI_BASE_URL": model.url, "EXTRACTION_MODEL": "small"}
        with Service(tmp_path, embedded=True, **asking) as service:
            server, bot = service.serve(), service.bot()
            waiting.submit(bot.say, "I live in Northport")  # so a web thread is stuck too
            eventually(lambda: model.requests)

            send(server.pid, number)

            assert server.wait(30) == (-number if number == signal.SIGKILL else 0)
            if number == signal.SIGKILL:
                eventually(lambda: not processes_of(server))
            assert processes_of(server) == []
            assert "Traceback" not in service.log.read_text()
    never.set()


def test_nothing_that_writes_starts_unmigrated_or_with_another_ledger_key(tmp_path):
    with Service(tmp_path, embedded=True, migrated=False) as service:
        port = ["--port", service.port]

        def refusal(*command):
            refused = service.run(*command, check=False)
            assert refused.returncode == 1
            return refused.stderr

        assert "Run `confidante migrate`" in refusal("web", *port)
        service.serve()
        service.bot().send("I live in Northport")
        service.stop()
        (tmp_path / "data" / "ledger.key").unlink()

        for command in (["serve", *port], ["web", *port], ["worker"]):
            assert "written with another key" in refusal(*command)
