"""Processes killed in mid-write, and several at work on one member, on both databases."""

import os
import signal
import time
from pathlib import Path

import psycopg
import pytest

from benchmarks.service import processes_of
from tests.production.crowd import Crowd
from tests.production.probes import get, ports_of
from tests.support.service import Service, eventually, free_port

pytestmark = pytest.mark.services


@pytest.fixture(scope="module", params=["embedded", "postgresql"])
def service(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("crashes")
    with Service(folder, embedded=request.param == "embedded") as installation:
        installation.server, installation.a_bot = installation.serve(), installation.bot()
        yield installation


def is_writing(service, pid):
    if not service.database:  # SQLite's writer locks byte 120 of the WAL's index
        locks = [line.split() for line in Path("/proc/locks").read_text().splitlines()]
        return any(lock[3:5] == ["WRITE", str(pid)] and lock[6] == "120" for lock in locks)
    with psycopg.connect(service.environment["DATABASE_URL"]) as database:
        writers = database.execute(
            "SELECT client_port FROM pg_stat_activity WHERE datname = current_database() "
            "AND backend_xid IS NOT NULL AND state = 'idle in transaction'"
        )
        return bool({port for (port,) in writers} & ports_of(pid))


def kill_in_mid_write(service, command):
    """Freeze it again and again, until it is caught inside a transaction."""
    pid = processes_of(service.server, command)[-1]
    for _ in range(3000):
        os.kill(pid, signal.SIGSTOP)
        if is_writing(service, pid):
            os.kill(pid, signal.SIGKILL)
            return
        os.kill(pid, signal.SIGCONT)
        time.sleep(0.02)
    raise AssertionError(f"the {command} was never seen writing")


@pytest.mark.parametrize("command", ["web", "worker"])
def test_killing_a_process_in_mid_write_loses_and_repeats_nothing(service, command):
    with Crowd(service, service.a_bot, service.a_bot) as crowd:
        kill_in_mid_write(service, command)
        crowd.keep_talking()

    crowd.assert_nothing_was_lost()
    assert bool(crowd.failures) == (command == "web")


def test_two_web_servers_and_two_workers_agree_about_one_member(service):
    port = free_port()
    extra = [service.start("web", "--port", str(port)), service.start("worker")]
    other = service.a_bot.but(url=f"http://127.0.0.1:{port}")
    eventually(lambda: get(f"{other.url}/readyz")[0] == 200)

    with Crowd(service, *[service.a_bot, other] * 2) as crowd:
        first, second = crowd.bots[:2]
        for job, here, there in [("baker", first, second), ("florist", second, first)]:
            fact = here.add(f"Works as a {job}")
            assert job in there.prompt(f"am I a {job}?")
            here.forget(fact)
            assert job not in there.prompt(f"am I a {job}?")
        crowd.keep_talking(batches=20)

    crowd.assert_nothing_was_lost()
    assert not crowd.failures
    for process in extra:
        process.terminate()
        assert process.wait(30) == 0
