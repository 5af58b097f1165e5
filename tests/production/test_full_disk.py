"""A full disk is said to be one, by every route, and all goes on once there is room."""

import subprocess
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.db import connection

from console.runtime import disk
from memories import tasks
from memories.models import Message
from tests.production.probes import get
from tests.support.service import Service, eventually
from tests.support.stores import ledger_breaks

on_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="its files are elsewhere")


@pytest.fixture
def fill(monkeypatch, settings):
    """Asks for more room than the disk has. `fill(False)` takes that back."""
    usual, settings.METRICS_TOKEN = disk.RESERVE_BYTES, "token"
    return lambda full=True: monkeypatch.setattr(disk, "RESERVE_BYTES", 2**62 if full else usual)


@pytest.fixture
def owner(client, database):
    client.force_login(User.objects.create_superuser("owner"))
    return client


def test_readiness_a_metric_and_the_console_say_so(owner, fill):
    def signs():
        metrics = owner.get("/metrics", headers={"Authorization": "Bearer token"}).text
        page, ready = owner.get("/guilds/").text, owner.get("/readyz").text
        return ["disk_full 1.0" in metrics, "disk is full" in page, "disk is full" in ready]

    fill()
    assert signs() == [True] * 3
    assert owner.get("/readyz").status_code == (503 if connection.vendor == "sqlite" else 200)
    fill(False)
    assert signs() == [False] * 3


@on_sqlite
def test_writes_are_refused_and_waiting_work_is_kept(bot, owner, fill):
    bot.say("I live in Northport")
    fact = bot.find("Northport")
    bot.send("I have a cat called Fleur")

    fill()
    refusals = [
        bot.post("/messages", expect=503, messages=[{"id": "1", "role": "user", "text": "Hi"}]),
        bot.act(fact, "correct", expect=503, text="Lives in Eastvale", reason="moved"),
        bot.forget(fact, expect=503),
    ]
    assert refusals == [{"detail": disk.FULL}] * 3
    for page in (owner.post(f"/g/{bot.member.guild_id}/audit/export/"), owner.post("/sign-out/")):
        assert (page.status_code, "disk is full" in page.text) == (503, True)
    with pytest.raises(disk.DiskFullError):
        tasks.write_back(bot.member.pk)

    fill(False)
    tasks.write_back(bot.member.pk)
    assert bot.find("Fleur")
    assert bot.forget(fact)["verified"]
    assert ledger_breaks() == []


@on_sqlite
def test_a_write_that_outgrows_the_room_is_refused_whole(bot):
    bot.say("I live in Northport")
    messages = [{"id": str(n), "role": "user", "text": f"word{n} " * 1000} for n in range(50)]
    connection.cursor().execute("PRAGMA max_page_count = 1")  # taken as "no larger than now"
    try:
        assert bot.post("/messages", expect=503, messages=messages) == {"detail": disk.FULL}
    finally:
        connection.close()

    assert Message.objects.count() == 1
    assert bot.post("/messages", messages=messages)["accepted"] == 50


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="only Linux has it")
def test_an_erasure_that_the_journal_has_no_room_for_is_refused_whole(bot, settings):
    fact = bot.add("Lives in Northport")
    settings.ERASURE_JOURNAL.symlink_to("/dev/full")
    assert bot.forget(fact, expect=503) == {"detail": disk.FULL}
    assert bot.texts() == ["Lives in Northport"]

    settings.ERASURE_JOURNAL.unlink()
    assert bot.forget(fact)["verified"]


@pytest.fixture
def small_disk(tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=40m", "none", tmp_path]).returncode:
        pytest.skip("mounting a file system needs root")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.mark.services
def test_a_running_service_outlasts_a_disk_filled_to_the_last_byte(small_disk):
    with Service(small_disk, embedded=True, TMPDIR="") as service:
        server, bot = service.serve(), service.bot()
        bot.say("I live in Northport", "I play the oboe")
        fact = bot.find("Northport")

        with pytest.raises(OSError, match="No space"):
            (small_disk / "filler").write_bytes(bytes(40 * 2**20))
        assert get(f"{service.url}/readyz")[0] == 503
        messages = [{"id": "1", "role": "user", "text": "I have a cat called Fleur"}]
        assert bot.post("/messages", expect=503, messages=messages) == {"detail": disk.FULL}
        assert bot.forget(fact, expect=503) == {"detail": disk.FULL}
        assert "Northport" in bot.prompt("where do I live?")

        (small_disk / "filler").unlink()
        assert get(f"{service.url}/readyz")[0] == 200
        bot.post("/messages", messages=messages)
        eventually(lambda: bot.texts(q="Fleur"))
        assert bot.forget(fact)["verified"]
        assert "intact" in service.run("verify").stdout
        server.terminate()
        server.wait(30)
