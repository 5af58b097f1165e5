from django.utils import timezone

from tests.support.bot import reply, said
from tests.support.stores import ledger_breaks


def test_the_next_recall_has_the_new_value_and_no_trace_of_the_old(bot):
    bot.say("I live in Northport", reply("Northport has a fine harbour."), "I play oboe")
    old = bot.find("Northport")

    new = bot.act(old, "correct", text="Lives in Eastvale", reason="they moved")

    prompt = bot.prompt("where do I live? Northport? the harbour?")
    assert "Lives in Eastvale" in prompt
    assert "Northport" not in prompt
    assert "I play oboe" in prompt
    assert new["slot"] == "user.city"
    timeline = bot.inspect(new, "timeline")
    assert [one["text"] for one in timeline["versions"]] == [
        "Lives in Northport",
        "Lives in Eastvale",
    ]
    assert ("bot (key)", "they moved") in [
        (one["actor"], one["reason"]) for one in timeline["timeline"]
    ]
    bot.act(old, "correct", text="Lives in Hull", expect=409)
    assert ledger_breaks() == []


def test_an_older_statement_arriving_late_does_not_undo_a_correction(bot):
    bot.say(said("I like jazz", "2024-01-01T10:00Z"), said("I live in York", "2024-01-01T11:00Z"))
    bot.act(bot.find("jazz"), "correct", text="Likes blues")
    bot.act(bot.find("York"), "correct", text="Lives in Leeds")

    bot.say(
        said("I really like jazz", "2024-02-01T10:00Z"),
        said("I moved to Hull", "2024-02-01T11:00Z"),
    )

    assert bot.texts() == ["Likes blues", "Lives in Leeds"]
    assert "jazz" not in bot.prompt("jazz")
    bot.say("I moved to Bath")
    assert "Lives in Bath" in bot.texts()


def test_the_rest_of_a_corrected_message_lives_on_in_its_facts(bot):
    bot.say("I live in York and I play oboe")
    bot.act(bot.find("York"), "correct", text="Lives in Leeds")
    assert "Plays oboe" in bot.prompt("oboe")


def test_correcting_a_message_makes_a_fact_and_supersedes_what_it_stated(bot):
    bot.say("I live in York and I play oboe")
    bot.act(bot.find("York", "episode"), "correct", text="I live in Leeds and I play oboe")
    assert "York" not in bot.prompt("where do I live? York?")
    assert "Plays oboe" in bot.texts()


def test_a_correction_is_as_guarded_as_the_stricter_of_old_and_new(bot):
    assert bot.act(bot.add("Likes jazz"), "correct", text="Likes blues")["privacy"] == "private"
    assert (
        bot.act(bot.public.add("Is well"), "correct", text="Has diabetes")["privacy"] == "private"
    )


def test_it_lists_the_replies_that_were_given_the_wrong_fact(bot):
    bot.public.say("I like jazz")
    for reply_id, text in [("with", "jazz"), ("without", "Peru")]:
        bot.public.say(
            reply("Mm, quite so.", id=reply_id, recall_id=bot.public.recall(text)["recall_id"])
        )

    corrected = bot.act(bot.find("jazz"), "correct", text="Likes blues")
    assert [one["message_id"] for one in corrected["affected_replies"]] == ["with"]


def test_as_of_shows_what_was_believed_then(bot):
    before = timezone.now()
    bot.say("I live in Northport")
    between = timezone.now()
    bot.act(bot.find("Northport"), "correct", text="Lives in Eastvale")

    believed = [bot.texts(as_of=at.isoformat()) for at in (before, between, timezone.now())]
    assert believed == [[], ["Lives in Northport"], ["Lives in Eastvale"]]


def test_restricting_a_fact_restricts_the_messages_that_tell_it(bot):
    bot.public.say(
        said("I keep newts", "2024-01-01T10:00Z"),
        reply("Newts!! Fab.", sent_at="2024-01-01T10:01Z"),
    )
    bot.act(bot.find("newts"), "adjust", privacy="private")
    assert "newts" not in bot.public.prompt("newts").lower()
    assert "newts" in bot.prompt("newts")


def test_a_credential_cannot_be_made_public(bot):
    secret = bot.add("My password is Tr0ub4dor&3", privacy="public")
    assert secret["privacy"] == "secret"
    bot.act(secret, "adjust", privacy="public", expect=422)
