"""What each release left on disk still opens. Never remake a released folder to pass these."""

import json
import shutil
from pathlib import Path

import pytest

from benchmarks.browser import Browser
from tests.support.service import LiveBot, Service, eventually

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("data/*/known.json"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, tmp_path):
    """A copy, as the data folder. It has no secret.key, so Django's key is a new one."""
    shutil.copytree(request.param, tmp_path / "data")
    return json.loads((request.param / "known.json").read_text())


def assert_it_remembers_and_has_forgotten(bot):
    prompt = bot.prompt("where do I live, what is my job, what is my cat called? The regatta!")
    for kept in ("Eastvale", "Fleur", "lighthouse", "June boat race"):
        assert kept in prompt
    assert "Northport" not in prompt
    assert "baker" not in prompt

    bot.say("I like Zanzibar", "I like Madeira")
    assert "Likes Madeira" in bot.texts()
    assert "Zanzibar" not in json.dumps(bot.memories(status="all"))
    erased = bot.but(user="kit")
    assert "Quarrybank" not in json.dumps(erased.memories(status="all"))
    assert erased.send("I am back from my travels")["dropped"] == 1


def test_the_first_release_is_among_them():
    assert RELEASES[0].name == "0.1"


def test_its_data_folder_opens_whole(release, tmp_path):
    with Service(tmp_path, embedded=True) as service:
        service.serve()
        bot = LiveBot(release["key"], url=service.url, room={"id": "dm-sam", "kind": "dm"})

        for user, listed in release["memories"].items():
            now = {one["id"]: one for one in bot.but(user=user).memories(status="all")}
            assert [{name: now[one["id"]][name] for name in one} for one in listed] == listed
        assert eventually(bot.but(user="ren").texts) == ["Lives in Westmere"]  # it was waiting
        assert_it_remembers_and_has_forgotten(bot)
        owner = Browser(service.url)
        owner.submit("/sign-in/", username=release["username"], password=release["password"])
        assert b"Eastvale" in owner.open("/g/1/memories/").body
        service.run("verify", "--checkpoint", tmp_path / "data" / "checkpoint.json")


def test_its_backup_restores_without_what_its_journal_says_was_erased(release, tmp_path):
    with Service(tmp_path) as service:
        service.run("restore", tmp_path / "data" / "backup.zip", "--replace")
        service.serve()

        bot = LiveBot(release["key"], url=service.url, room={"id": "dm-sam", "kind": "dm"})
        assert_it_remembers_and_has_forgotten(bot)
        service.run("verify")
