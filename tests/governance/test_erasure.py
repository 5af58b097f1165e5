import random
import sqlite3
import string

import pytest
from django.db import connection

from governance import tasks
from memories.models import Message, Text
from memories.privacy import scrub
from tests.support.bot import reply, said
from tests.support.stores import ledger_breaks, places_holding, places_holding_any

LONG_AGO = "2024-01-01T10:00Z"


def test_the_preview_shows_the_reach_and_changes_nothing(bot):
    bot.say("I keep newts and I play oboe", reply("Newts, how lovely!"))
    fact, before = bot.find("newts"), bot.memories(status="all")

    preview = bot.forget(fact, dry_run=True)

    assert preview["reach"] == {"memories": 1, "messages_erased": 1, "messages_masked": 1}
    assert bot.memories(status="all") == before
    assert bot.forget(fact)["reach"] == preview["reach"]


def test_lineage_remains_without_text(bot):
    bot.say("I live in Northport", reply("Northport has a fine harbour."))
    new = bot.act(
        bot.find("Northport"), "correct", text="Lives in Eastvale", reason="left Northport"
    )
    bot.act(new, "report", note="Eastvale is wrong too")

    bot.forget(new, reason="Eastvale is private")

    assert places_holding("northport") == places_holding("eastvale") == []
    timeline = bot.inspect(new, "timeline")
    assert [(one["status"], one["text"], one["slot"]) for one in timeline["versions"]] == [
        ("erased", "", None)
    ] * 2
    assert [one["action"] for one in timeline["timeline"]].count("erased") == 2
    assert ledger_breaks() == []


def test_with_every_mention_ticked_the_word_is_gone(bot):
    bot.say("My dog is called Fleur", "Fleur is allergic to chicken", "I play oboe")
    bot.say(
        "The park was muddy, and Fleur loved it", reply("Give Fleur a pat. How was the playground?")
    )
    bot.post("/fragments", keywords=["Fleur"], text="The spaniel")

    dog = bot.find("dog named Fleur")
    offered = bot.forget(dog, dry_run=True)["also_mentions"]
    bot.forget(dog, also=[one["id"] for one in offered])

    assert places_holding("fleur") == []
    assert bot.texts() == ["Plays oboe"]
    assert bot.texts("episode") == ["I play oboe"]


def test_two_facts_of_one_clause_can_be_parted(bot):
    bot.say("I am allergic to marzipan and kumquats")
    bot.forget(bot.find("marzipan"))
    assert places_holding("marzipan") == []
    assert bot.inspect(bot.find("kumquats"), "evidence")["evidence"][0]["quote"].endswith(
        "kumquats"
    )


def test_erasing_a_message_erases_what_was_learned_from_it(bot):
    bot.say("I keep newts", reply("Newts, how lovely!"))
    bot.forget(bot.find("I keep newts", "episode"))
    assert places_holding("newt") == []


def test_erasing_in_a_script_without_spaces(bot):
    bot.say("我每周六去学陶艺", "今天天气不错", reply("陶艺真有趣。今天天气很好。"))
    bot.forget(bot.find("每周六", "episode"))
    assert places_holding("陶艺") == []
    assert bot.texts("episode") == ["[erased]。今天天气很好。", "今天天气不错"]


def test_what_was_erased_may_be_told_anew_but_what_was_blocked_may_not(bot):
    bot.say("I keep newts", "I fear moths")
    bot.forget(bot.find("newts"), "erase")
    bot.forget(bot.find("moths"), "block")

    bot.say("I keep newts and I fear moths", reply("Moths are harmless"))
    bot.add("Is scared of moths", expect=409)

    assert bot.texts() == ["Keeps newts"]
    assert places_holding("moth") == []


def test_a_block_outlives_the_members_erasure_and_a_new_secret_key(bot, settings):
    bot.say("I fear moths")
    bot.forget(bot.find("moths"), "block")
    bot.post("/members/erase", persona=...)
    settings.SECRET_KEY = "another"
    bot.say("I fear moths")
    assert places_holding("moth") == ledger_breaks() == []


def test_what_others_said_remains_theirs(bot):
    other = bot.but(user="bo", user_name="Bo")
    bot.say("I keep newts")
    other.say("Sam keeps newts, and so do I")
    bot.post("/members/erase", persona=...)
    assert other.texts("episode") == ["Sam keeps newts, and so do I"]


def test_erasing_a_member_takes_their_name_and_commitments_and_can_pause_them(bot, operator):
    member, admin = bot.but(user_name="Philippa"), operator.but(user_name="Philippa")
    member.say(said("I keep newts", LONG_AGO), "lol")
    admin.add("Will always greet her in Welsh", "commitment")
    lesson = member.post(
        "/amendments",
        text="Explain tapirs slowly",
        reach="persona",
        message_ids=member.find("newts")["message_ids"],
    )

    receipt = member.post("/members/erase", persona=..., reason="Philippa asked", pause=True)

    assert receipt["verified"]
    assert member.say("I keep axolotls")["dropped"] == 1
    for word in ["philippa", "newt", "welsh", "tapir", "axolotl"]:
        assert places_holding(word) == []
    assert operator.inspect(lesson)["status"] == "erased"

    member.post("/members/pause", paused=False)
    member.say(said("I keep newts", LONG_AGO), "I play oboe")
    assert member.texts() == ["Plays oboe"]
    assert ledger_breaks() == []


def test_erasing_a_personas_history_spares_what_another_was_told_too(bot):
    rook = bot.but(persona="rook")
    bot.say("I keep newts", "I play oboe", reply("I promise to tell you a riddle"))
    rook.say("I play oboe", reply("I promise to teach you chess"))

    assert bot.post("/members/erase")["verified"]

    assert places_holding("newt") == places_holding("riddle") == []
    assert [(one["text"], one["persona"]) for one in bot.memories(kind="fact")] == [
        ("Plays oboe", "rook")
    ]
    assert len(bot.texts("promise")) == 1
    assert ledger_breaks() == []


def test_erasing_a_guild_needs_an_operator_and_spares_other_guilds(bot, operator):
    bot.say(said("I keep newts", LONG_AGO))
    bot.but(user="bo").say("I fear moths")
    operator.add("Miku adores tapirs", "core")
    bot.but(guild="h").say("I play oboe")
    bot.post("/guilds/erase", expect=403)
    assert operator.post("/guilds/erase", dry_run=True)["reach"]["members"] == 2

    assert operator.post("/guilds/erase")["verified"]

    bot.but(user="newcomer").say(said("I keep newts", LONG_AGO))
    assert [places_holding(word) for word in ["newt", "moth", "tapir"]] == [[], [], []]
    assert bot.but(guild="h").texts() == ["Plays oboe"]
    assert ledger_breaks() == []


def test_a_receipt_checked_again_notices_text_that_came_back(bot):
    bot.say("I keep newts and I play oboe")
    receipt = bot.forget(bot.find("newts"))
    assert bot.get(f"/erasures/{receipt['id']}")["verified"]

    Text.objects.filter(pk=Message.objects.get().text_id).update(body="I keep newts")

    again = bot.get(f"/erasures/{receipt['id']}")
    assert [one["store"] for one in again["stores"] if one["leftovers"]] == ["messages"]


def test_a_receipt_is_pending_while_a_reader_holds_the_old_pages(bot, monkeypatch):
    monkeypatch.setattr(scrub, "PATIENCE_MILLISECONDS", 10)
    bot.say("I keep newts")
    is_sqlite = connection.vendor == "sqlite"
    reader = sqlite3.connect(connection.settings_dict["NAME"] if is_sqlite else ":memory:")
    reader.execute("BEGIN")
    reader.execute("SELECT * FROM sqlite_master").fetchall()

    receipt = bot.forget(bot.find("newts"))
    assert receipt["state"] == ("pending" if is_sqlite else "complete")

    reader.close()
    tasks.finish_erasures()
    assert bot.get(f"/erasures/{receipt['id']}")["verified"]
    assert places_holding("newt") == []


@pytest.mark.parametrize("seed", [1, 2])
def test_no_byte_is_left_after_many_erasures_among_many_writes(bot, seed):
    dice = random.Random(seed)
    members = [bot.but(user=f"member-{n}") for n in range(12)]
    told = {member.user: [] for member in members}
    for _ in range(60):
        member = dice.choice(members)
        words = ["".join(dice.choices(string.ascii_lowercase, k=14)) for _ in range(20)]
        member.send(*[f"{word} {'and so on ' * dice.choice([1, 5, 60, 600])}" for word in words])
        told[member.user] += words
        if dice.random() < 0.3:
            member = dice.choice(members)
            member.post("/members/erase", persona=...)
            assert places_holding_any([*told[member.user], "never said"]) == []
            told[member.user] = []
