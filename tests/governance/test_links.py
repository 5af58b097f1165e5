"""A reply shares the fate of what it answers and of what it was given, in whatever words."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memories.models import Ending
from tests.support.bot import GROUP, reply, said
from tests.support.stores import ledger_breaks, places_holding

HALL = {"id": "hall", "kind": "public"}
CONGRATULATIONS = "Congratulations! When is the baby due?"


class TestWhatAReplyAnswers:
    @pytest.mark.parametrize("between", [[], ["omg", "I still cannot believe it"]])
    def test_it_is_erased_with_the_fact_as_the_preview_shows(self, bot, between):
        bot.say("I'm pregnant", *between, reply(CONGRATULATIONS, id="r"))
        fact = bot.find("regnant")
        preview = bot.forget(fact, dry_run=True)
        assert bot.find("baby", "episode")["id"] in preview["follows"]
        assert bot.forget(fact)["reach"] == preview["reach"]
        assert places_holding("baby") == []

    def test_a_sentence_about_the_rest_of_the_burst_stays(self, bot):
        answer = f"{CONGRATULATIONS} And well done on the oboe exam."
        bot.say("I'm pregnant", "I passed my oboe exam", reply(answer))
        bot.forget(bot.find("regnant"))
        assert places_holding("baby") == []
        assert "well done on the oboe exam" in bot.prompt("oboe")

    def test_it_is_hidden_with_the_fact_though_it_comes_later_and_returns_with_it(self, bot):
        bot.say("I'm pregnant")
        fact = bot.find("regnant")
        bot.forget(fact, "hide")
        bot.say(reply(CONGRATULATIONS))
        assert "baby" not in bot.prompt("baby")
        bot.act(fact, "unhide")
        assert "baby" in bot.prompt("baby")

    def test_it_is_not_kept_if_the_message_was_erased_first(self, bot):
        bot.say("I'm pregnant")
        bot.forget(bot.find("regnant"))
        bot.say(reply(CONGRATULATIONS))
        assert places_holding("baby") == []

    @pytest.mark.parametrize("together", [True, False])
    def test_it_is_not_kept_if_the_message_was_blocked(self, bot, together):
        bot.say("I'm pregnant")
        bot.forget(bot.find("regnant"), "block")
        turn = ["I'm pregnant", reply(CONGRATULATIONS)]
        for some in [turn] if together else zip(turn):
            bot.say(*some)
        assert places_holding("baby") == []

    def test_a_message_deleted_from_a_burst_before_the_reply_takes_nothing_of_it(self, bot):
        bot.say(said("helo how r u", id="typo"), "hello, how are you?")
        bot.post("/messages/delete", id="typo")
        bot.say(reply("Splendid, thank you!"))
        assert "Splendid, thank you!" in bot.texts("episode")

    @pytest.mark.parametrize("arrival", ["together", "one by one", "reply first"])
    @pytest.mark.parametrize(
        "first",
        ["I was diagnosed with cancer at the Marsden", "tengo cáncer, me tratan en Marsden"],
    )
    def test_it_is_as_private_as_any_line_of_the_burst(self, bot, first, arrival):
        start = timezone.now() - timedelta(hours=1)
        lines = [said(first), said("anyway, how was your day"), reply("I hope the Marsden is kind")]
        lines = [
            one | {"sent_at": str(start + timedelta(seconds=n))} for n, one in enumerate(lines)
        ]
        batches = {"together": [lines], "one by one": zip(lines), "reply first": zip(lines[::-1])}
        for some in batches[arrival]:
            bot.public.say(*some)
        assert "Marsden" not in bot.but(room=HALL).prompt("the Marsden")

    def test_it_follows_the_message_that_it_names_however_long_ago(self, bot):
        bot.public.say(said("I was diagnosed with cancer", "2024-01-01T10:00Z", id="m"))
        bot.public.say("lovely weather", reply("I hope the Marsden is kind", reply_to="m"))
        assert "Marsden" not in bot.but(room=HALL).prompt("the Marsden")


class TestWhatAReplyWasGiven:
    def test_a_name_erased_since_its_recall_is_masked_on_arrival(self, bot):
        bot.say("My dog is called Fleur", reply("Noted."), "any plans for the weekend?")
        recall = bot.recall("my dog")
        bot.forget(bot.find("Fleur"))
        bot.say(
            reply("You could walk Fleur. The weekend looks dry.", recall_id=recall["recall_id"])
        )
        assert places_holding("fleur") == []
        assert "The weekend looks dry" in bot.prompt("weekend")

    def test_so_is_one_whose_message_was_deleted(self, bot):
        bot.say(said("My dog is called Fleur", id="m"), reply("Noted."), "any plans?")
        recall = bot.recall("my dog")
        bot.post("/messages/delete", id="m")
        bot.say(reply("You could walk Fleur.", recall_id=recall["recall_id"]))
        assert places_holding("fleur") == []

    def test_an_echo_in_other_words_goes_with_the_memory(self, bot):
        bot.say("I am terrified of flying", reply("Noted."), "how should I get to Rome?")
        recall = bot.recall("how should I get to Rome? flying?")
        answer = "I know that planes really scare you. The train to Rome is lovely."
        bot.say(reply(answer, recall_id=recall["recall_id"]))
        bot.forget(bot.find("flying"))
        assert places_holding("planes") == []
        assert "The train to Rome is lovely" in bot.prompt("train")
        assert ledger_breaks() == []


class TestWhatAMessageEnded:
    def test_deleting_it_restores_that_though_another_has_the_same_time(self, bot):
        then, now = "2024-01-01T10:00Z", "2024-02-01T10:00Z"
        bot.say(said("I have a dog", then))
        bot.say(said("I no longer have a dog", now, id="end"), said("how is it", now, id="other"))
        bot.post("/messages/delete", id="other")
        assert "Has a dog" not in bot.texts()
        bot.say(said("what a day", now))
        bot.post("/messages/delete", id="end")
        assert bot.texts() == ["Has a dog"]
        assert not Ending.objects.exists()

    def test_a_fact_that_was_ended_twice_stays_ended_until_both_are_deleted(self, bot):
        bot.say("I have a dog")
        bot.say(said("I no longer have a dog", id="one"))
        bot.say(said("i dont have a dog anymore", id="two"))
        bot.post("/messages/delete", id="one")
        assert "Has a dog" not in bot.texts()
        bot.post("/messages/delete", id="two")
        assert bot.texts() == ["Has a dog"]


class TestIdsThatEachRoomNumbersApart:
    @pytest.fixture
    def both(self, bot):
        bot.say(said("I keep newts", id="1"))
        assert bot.but(room=GROUP).say(said("I play oboe", id="1"))["accepted"] == 1
        return bot

    def test_both_are_kept(self, both):
        assert both.texts() == ["Keeps newts", "Plays oboe"]

    @pytest.mark.parametrize("act", ["edit", "delete"])
    def test_a_change_is_refused_without_a_room(self, both, act):
        refusal = both.post(f"/messages/{act}", 422, id="1", text="hello", room=...)
        assert "room" in str(refusal)
        assert both.texts() == ["Keeps newts", "Plays oboe"]

    def test_a_change_takes_only_the_named_rooms(self, both):
        both.post("/messages/delete", id="1", room=GROUP["id"])
        both.post("/messages/delete", 422, id="1", room=...)
        assert both.texts() == ["Keeps newts"]


def test_a_late_reply_follows_a_hidden_fact_whose_message_is_outdated(bot):
    at = timezone.now() - timedelta(minutes=3)
    bot.say(said("I live in Leeds. I work at Zorblax Quantum Bakery", at))
    bot.say(said("I moved to York", at + timedelta(seconds=60)))
    bot.forget(bot.find("Zorblax"), "hide")
    bot.say(reply("Zorblax sounds like a fun place.", sent_at=str(at + timedelta(seconds=5))))
    assert "Zorblax" not in bot.prompt("Zorblax fun place")
