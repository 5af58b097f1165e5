from datetime import timedelta

from django.utils import timezone

from governance.access import actors
from governance.queries import continuity, overview
from memories.models import Incident, Message
from tests.support.bot import reply, said


def failures(guild):
    tallies = continuity.tallies(actors.system(), guild)
    return {tally.failure.value: tally.count for tally in tallies if tally.count}


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def test_a_new_guild_says_how_to_begin(owner):
    assert "Nothing has been said here yet" in owner.read("home")


def test_home_says_what_awaits_to_those_who_can_act_on_it(bot, reviewer):
    bot.say("stop calling me buddy")
    bot.send("I live in Leeds", "I work as a baker")
    Message.objects.filter(text__body__contains="baker").update(stage=Message.Stage.FAILED)
    home = reviewer.read("home")
    assert "Lessons 1" in home
    assert "1 message awaits extraction" in home
    assert "Extraction failed for 1 message" in home


def test_activity_counts_each_day_and_says_when_it_stopped_counting(bot, guild, owner, monkeypatch):
    bot.say(said("what a long day that was", days_ago(2)), "good morning to you", "how are things")
    days = overview.activity(actors.system(), guild, 3)
    assert [day.stored for day in days] == [1, 0, 2]
    monkeypatch.setattr(overview, "MOST_COUNTED_A_DAY", 1)
    assert "stored 2+" in owner.read("home")


def test_a_sound_conversation_has_no_failures(bot, guild):
    bot.say("I live in Leeds", reply("Leeds is lovely"))
    bot.recall("where do I live?")
    assert failures(guild) == {}


def test_a_corrected_fact_that_is_repeated_is_a_case(bot, guild, owner):
    bot.say("I live in York")
    bot.act(bot.find("York"), "correct", text="Lives in Leeds", reason="moved")
    bot.say(reply("How is your life in York?"))
    assert failures(guild) == {"corrected": 1}
    assert "How is your life in York?" in owner.read("continuity", "corrected")


def test_an_overused_detail_is_a_case(bot, guild, owner):
    bot.say("I have a dog named Fleur")
    for line in ("How is Fleur?", "Fleur would like that", "Give Fleur my love"):
        bot.say("how is the weather", reply(line, recall_id=bot.recall("weather")["recall_id"]))
    assert failures(guild) == {"overused": 1}
    assert "Give Fleur my love" in owner.read("continuity", "overused")


def test_an_overdue_promise_is_a_case_until_it_is_done(bot, guild, owner):
    bot.say(reply("I promise to bring you a riddle tomorrow", sent_at=str(days_ago(5))))
    assert failures(guild) == {"missed": 1}
    assert "have not talked since" in owner.read("continuity", "missed")
    bot.say(reply("Good morning to you"))
    assert "They have talked since" in owner.read("continuity", "missed")

    owner.submit("close_memory", bot.find("riddle", kind="promise")["id"])
    assert failures(guild) == {}


def test_a_reply_that_exposes_something_is_one_case_for_a_month(bot, guild, owner):
    bot.say("I'm allergic to peanuts")
    bot.public.say(reply("No satay, since you're allergic to peanuts!"))
    assert Incident.objects.count() > 1  # the fact, and the message that stated it
    assert failures(guild) == {"exposed": 1}
    assert "Is allergic to peanuts" in owner.read("continuity", "exposed")

    Incident.objects.update(at=days_ago(31))
    assert failures(guild) == {}


def test_an_empty_recall_is_a_case_that_leads_to_its_receipt(bot, guild, owner):
    recall_id = bot.recall("do you remember me?")["recall_id"]
    assert failures(guild) == {"empty": 1}
    assert owner.url("receipt", recall_id) in owner.get(owner.url("continuity", "empty")).text


def test_an_unknown_failure_is_not_found(owner):
    assert owner.get(owner.url("continuity", "other")).status_code == 404
