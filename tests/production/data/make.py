"""Make the data folder of a release, which every later version must open.

python -m tests.production.data.make 0.2
"""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.browser import PASSWORD, Browser
from benchmarks.service import Client, Service

KEPT = ["confidante.sqlite3", "ledger.key", "erasures.jsonl"]  # and not Django's secret key
USERS = ["sam", "kit", "ren"]  # all fictional


def scope(user):
    room = {"id": f"dm-{user}", "kind": "dm"}
    named = {"user_name": user.title(), "persona_name": "Miku"}
    return {"guild": "g", "user": user, "persona": "miku", "room": room, **named}


def say(bot, user, *texts):
    messages = [
        {"id": f"{user}-{len(texts)}-{number}", "role": "user", "text": text}
        for number, text in enumerate(texts)
    ]
    bot.post("/messages", scope(user) | {"messages": messages})


def memories(bot, user):
    return bot.get("/memories", guild="g", user=user, status="all", limit=1000)["items"]


def act(bot, words, verb, **body):
    facts = (one for one in memories(bot, "sam") if one["kind"] == "fact")
    [fact] = [one for one in facts if words in one["text"]]
    bot.post(f"/memories/{fact['id']}/{verb}", scope("sam") | body | {"reason": "Sam asked"})


def live_a_little(service, bot, target):
    told = ["I live in Northport", "I have a cat called Fleur", "I work as a baker"]
    say(bot, "sam", *told, "I like Zanzibar", "I love café au lait ☕", "Please stop using emoji")
    say(bot, "kit", "I live in Quarrybank")
    for user in ("sam", "kit"):
        bot.post("/process", scope(user))
    bot.post("/memories", scope("sam") | {"kind": "core", "text": "Miku keeps a lighthouse."})
    bot.post("/fragments", {"guild": "g", "keywords": ["regatta"], "text": "The June boat race."})
    act(bot, "Northport", "correct", text="Lives in Eastvale")
    act(bot, "baker", "forget", mode="hide")
    service.run("backup", target / "backup.zip")
    act(bot, "Zanzibar", "forget", mode="block")
    bot.post("/members/erase", scope("kit") | {"persona": None, "reason": "left", "pause": True})
    bot.post("/process", scope("kit"))


def main(version):
    target = Path(__file__).resolve().parent / version
    target.mkdir()
    with TemporaryDirectory() as folder, Service(folder) as service:
        service.serve()
        key = service.key("operator")
        Browser.of_first_owner(service)
        live_a_little(service, Client(service.url, key), target)
        service.stop()

        service.start("web", "--port", str(service.port))  # with no worker, so that work is left
        service.wait_until_ready()
        bot = Client(service.url, key)
        say(bot, "ren", "I live in Westmere")
        listed = {user: memories(bot, user) for user in USERS}
        service.stop()

        service.run("verify", "--save-checkpoint", target / "checkpoint.json")
        data = Path(folder, "data")
        with closing(sqlite3.connect(data / KEPT[0])) as database:
            database.execute("VACUUM")
        for name in KEPT:
            shutil.copy(data / name, target)
    known = {"key": key, "username": "ana", "password": PASSWORD, "memories": listed}
    (target / "known.json").write_text(json.dumps(known, indent=1) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
