import pytest

from tests.support.bot import reply, said
from tests.support.stores import ledger_breaks, places_holding


def edit(bot, text, message_id="m1", **body):
    result = bot.post("/messages/edit", id=message_id, text=text, **body)
    bot.post("/process")
    return result["count"]


def test_an_edit_changes_what_it_touches_and_leaves_the_rest(bot):
    bot.say(said("I keep newts and I play oboe", id="m1"), reply("An oboe! Splendid."))
    newts = bot.find("newts")

    edit(bot, "Well, I keep newts and I play flute")

    assert bot.texts() == ["Keeps newts", "Plays flute"]
    assert bot.inspect(newts, "evidence")["evidence"][0]["quote"] == "I keep newts"
    assert "oboe" not in bot.prompt("oboe")
    assert places_holding("oboe") == ledger_breaks() == []


@pytest.mark.parametrize(
    ("edited", "stays"),
    [("nice weather today", False), ("my lanldord evicted me", True), ("my landlord is odd", True)],
)
def test_a_reply_goes_with_an_edit_that_takes_back_what_it_answered(bot, edited, stays):
    bot.say(said("my landlord evicted me", id="m1"), reply("Losing your home is awful."))
    edit(bot, edited)
    assert bool(places_holding("Losing your home")) == stays


def test_an_edit_that_negates_or_asks_withdraws_the_fact(bot):
    bot.say(said("I play oboe", id="m1"), said("I keep newts", id="m2"))
    edit(bot, "I wish I play oboe")
    edit(bot, "I keep newts?", "m2")
    assert bot.texts() == []


def test_an_edit_can_make_a_message_matter_or_make_it_guarded(bot):
    bot.public.say(said("lol", id="m1"), said("nice weather today", id="m2"))
    edit(bot.public, "I keep newts")
    edit(bot.public, "my password is Tr0ub4dor&3", "m2")
    assert bot.texts() == ["Keeps newts"]
    assert "Tr0ub4dor" not in bot.public.prompt("password")


def test_an_edit_cannot_bring_back_what_was_erased(bot):
    bot.say(said("I keep newts and I play oboe", id="m1"), said("I fear moths", id="m2"))
    bot.forget(bot.find("newts"))
    bot.forget(bot.find("moths"))

    edit(bot, "I keep newts and I play oboe!")
    edit(bot, "I fear moths!", "m2")

    assert places_holding("newt") == places_holding("moth") == []
    assert bot.texts() == ["Plays oboe"]


def test_deleting_the_only_evidence_removes_the_fact_and_restores_the_one_before(bot):
    bot.say("I live in Northport")
    bot.say(said("I moved to Eastvale", id="m1"), reply("Eastvale! Lovely."))

    assert bot.post("/messages/delete", id="m1")["receipts"][0]["verified"]

    assert bot.texts() == ["Lives in Northport"]
    assert "I live in Northport" in bot.prompt("where do I live?")
    assert bot.send(said("I moved to Eastvale", id="m1"))["duplicates"] == 1
    assert places_holding("eastvale") == ledger_breaks() == []


def test_deleting_the_middle_of_three_does_not_revive_the_first(bot):
    for number, town in enumerate(["Northport", "Eastvale", "Southmere"]):
        bot.say(said(f"I moved to {town}", id=number))
    bot.post("/messages/delete", id=1)
    assert bot.texts() == ["Lives in Southmere"]


def test_a_fact_with_other_evidence_survives_and_an_inference_falls_back(bot):
    bot.say(said("I love jazz", id="a"), said("I love jazz so much", id="b"))
    bot.say(said("I think I like soup", id="c"), said("I guess I like soup", id="d"))

    bot.post("/messages/delete", id="a")
    bot.post("/messages/delete", id="c")

    assert bot.find("jazz")["message_ids"] == ["b"]
    assert bot.texts(status="candidate") == ["Likes soup"]


def test_without_a_user_every_copy_in_the_guild_changes(bot):
    copies = [bot, bot.but(user="bo"), bot.but(guild="h")]
    for member in copies:
        member.public.say(reply("The quiz is on Friday", id="m1"))

    assert edit(bot, "The quiz is on Sunday", user=..., room=...) == 2
    assert [member.texts("episode")[0][-6:] for member in copies] == ["Sunday", "Sunday", "Friday"]
    assert bot.post("/messages/delete", id="m1", user=..., room=...)["count"] == 2
    assert bot.post("/messages/delete", id="unknown")["count"] == 0
