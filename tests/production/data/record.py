"""Record what a release stores, exports, answers and offers, by running a checkout of it.

python -m tests.production.data.record 0.1.0 PATH_TO_THE_CHECKOUT
"""

import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from benchmarks.service import Client, Service
from tests.production import interfaces, questions
from tests.production.data.make import KEPT
from tests.support.bot import said
from tests.support.service import LiveBot

GUILD = ["--guild", "demo"]


def live_a_little(bot):
    """What the demo lacks. Mika, Noor and Olle are as fictional as its members."""
    mika = bot.but(user="mika", user_name="美香", room={"id": "dm-mika", "kind": "dm"})
    mika.say("I live in Kyoto", "I have a cat called Bisque", "I work as a glazier", "I like figs")
    mika.say(said("I like quinces", id="edited"), said("I like gooseberries", id="deleted"))
    mika.say("*bold* <b>\n- 1. a list\n\n    مرحبا 👩‍👩‍👧")
    mika.post("/messages/edit", id="edited", text="I like damsons")
    mika.post("/messages/delete", id="deleted")
    mika.act(mika.find("Bisque"), "adjust", privacy="secret")
    mika.act(mika.find("figs"), "adjust", min_closeness="friend", protected=True)
    mika.act(mika.find("Kyoto"), "correct", text="Lives in Nara", reason="moved")
    mika.forget(mika.find("glazier"), "hide")
    for text in questions.BLOCKED:
        mika.forget(mika.add(text), "block")
    mika.add("将棋が好きです")
    mika.post("/members/relationship", closeness="friend", trust=0.75)
    noor = bot.but(user="noor", user_name="Noor", room={"id": "dm-noor", "kind": "dm"})
    noor.say("I live in Quarrybank")
    noor.post("/members/erase", persona=None, pause=True)
    noor.post("/process")
    olle = bot.but(user="olle", user_name="Olle", room={"id": "dm-olle", "kind": "dm"})
    olle.say("I have a dog called Tuva")
    olle.but(persona="vesper").say("We finished the crossword together")
    olle.post("/members/erase", persona="vesper")
    olle.post("/process")
    bot.post("/settings", settings={"recall_limit": 12, "retention_working_days": 0})


def record(service, folder):
    service.run("migrate")
    service.run("demo")
    service.serve()
    key = service.key("operator")
    bot = LiveBot(key, guild="demo", persona="pip", url=service.url)
    live_a_little(bot)
    users = [*questions.DEMO_MEMBERS, "mika", "noor", "olle"]
    answers = [[*asked, bot.request("get", *asked)[1]] for asked in questions.readings(bot, users)]
    known = {"key": key, "users": users, "answers": answers} | questions.heard(bot, users)
    metrics = Client(service.url, "token").send("GET", "/metrics").body.decode()
    offered = {
        "openapi": Client(service.url, key).get("/openapi.json"),
        "metrics": questions.metrics_in(metrics),
    }
    service.stop()

    script = Path(interfaces.__file__).read_text(encoding="utf-8")
    as_main = f"exec({script!r}, dict(__name__='__main__'))"
    described = service.run("shell", "--no-imports", "-c", as_main).stdout
    (folder / "interfaces.json").write_text(json.dumps(json.loads(described) | offered))
    (folder / "answers.json").write_text(json.dumps(known))
    service.run("export", "confidante", folder / "guild.jsonl", *GUILD)
    service.run("export", "confidante", folder / "member.jsonl", *GUILD, "--user", "mika")
    service.run("export", "markdown", folder / "markdown", *GUILD)
    service.run("backup", folder / "backup.zip")
    service.run("verify", "--save-checkpoint", folder / "checkpoint.json")
    (folder / "data").mkdir()
    for name in KEPT:
        shutil.copy(service.folder / "data" / name, folder / "data")


def main(version, checkout):
    target = Path(__file__).resolve().parent / version
    target.mkdir()
    with TemporaryDirectory() as home, TemporaryDirectory() as folder:
        with Service(home, checkout=checkout, METRICS_TOKEN="token", WEB_PROCESSES="1") as service:
            record(service, Path(folder))
        with ZipFile(target / "recorded.zip", "w", ZIP_DEFLATED, compresslevel=9) as zipped:
            for file in sorted(Path(folder).rglob("*")):
                zipped.write(file, file.relative_to(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
