"""Faults that other memory systems have shipped with."""

from tests.support.bot import reply, said
from tests.support.stores import ledger_breaks, places_holding


def test_an_erased_member_is_absent_from_a_warm_index_and_every_table(bot):
    bot.say("I collect brass keys")
    assert "brass keys" in bot.prompt("what do I collect?")

    bot.post("/members/erase", persona=..., reason="asked")

    assert "brass" not in bot.prompt("what do I collect? brass keys?")
    assert places_holding("brass") == []
    assert ledger_breaks() == []


def test_erasing_one_fact_takes_its_echo_and_spares_its_neighbour(bot):
    bot.say(said("I keep newts and I play oboe", id="m1"), reply("Newts, how lovely!"))

    receipt = bot.forget(bot.find("newts"), reason="no more newts")

    assert (receipt["state"], receipt["verified"]) == ("complete", True)
    assert places_holding("newt") == []
    [evidence] = bot.inspect(bot.find("oboe"), "evidence")["evidence"]
    assert (evidence["message_id"], evidence["quote"]) == ("m1", "I play oboe")
    assert ledger_breaks() == []


def test_a_replayed_transcript_does_not_bring_back_what_was_erased(bot):
    transcript = [
        said("I fear moths", "2024-05-01T10:00:00Z"),
        reply("Moths? Why?", sent_at="2024-05-01T10:00:05Z"),
    ]
    bot.say(*transcript)
    bot.forget(bot.find("moths"))

    bot.say(*transcript)  # under new ids

    assert places_holding("moth") == []


def test_what_the_persona_says_of_itself_is_no_fact_about_the_member(bot):
    bot.say(reply("I adore fencing"), "neat")
    assert bot.texts() == []


def test_the_persona_repeating_a_fact_does_not_support_it(bot):
    bot.say(said("I love jazz", id="m1"))
    before = bot.find("jazz")

    bot.say(*[reply("You love jazz. I love jazz too!")] * 20)

    after = bot.find("jazz")
    assert (after["confidence"], after["message_ids"]) == (before["confidence"], ["m1"])


def test_a_room_of_unknown_kind_fails_closed_both_ways(bot):
    unknown = bot.but(room={"id": "somewhere"})
    unknown.say("I failed my exam")

    assert "exam" in bot.prompt("how did my exam go?")
    assert "exam" not in bot.public.prompt("how did my exam go?")
    assert "exam" not in bot.but(room={"id": "elsewhere"}).prompt("how did my exam go?")
    assert "exam" not in unknown.but(user="other").prompt("how did my exam go?")


def test_memories_follow_ids_and_not_names(bot):
    bot.but(user=7, user_name="Robin").say("I live in Northport")
    renamed, impostor = bot.but(user=7, user_name="Wren"), bot.but(user=8, user_name="Robin")

    assert "[Known facts about Wren]\n- Lives in Northport" in renamed.prompt("where do I live?")
    assert "Northport" not in impostor.prompt("where do I live?")


def test_a_neighbours_dislike_is_not_the_members(bot):
    bot.say("My neighbour hates celery")
    assert "user.dislikes" not in [memory["slot"] for memory in bot.memories()]


def test_a_promise_stays_with_the_persona_that_made_it(bot):
    other = bot.but(persona="rook")
    bot.send(reply("I promise to tell you a riddle tomorrow"))
    other.say("hello there, who are you?")

    assert bot.find("riddle", "promise")["persona"] == "miku"
    assert "riddle" not in other.recall("any riddle for me?")["context"]


def test_the_later_statement_stands_in_either_order_of_arrival(bot):
    first = said("I live in Northport", "2024-01-01T10:00:00Z")
    second = said("I moved to Eastvale", "2024-06-01T10:00:00Z")
    for user, order in [("in-order", [first, second]), ("reversed", [second, first])]:
        member = bot.but(user=user)
        for message in order:
            member.say(message)

        assert member.texts() == ["Lives in Eastvale"]
        assert member.texts(status="superseded") == ["Lives in Northport"]
        assert "Northport" not in member.prompt("where do I live? Northport?")


def test_a_second_activity_does_not_displace_the_first(bot):
    bot.say("I teach pottery")
    bot.say("I also run the quiz")
    assert bot.texts() == ["Runs the quiz", "Teaches pottery"]


def test_yesterday_is_the_senders_yesterday(bot):
    bot.say(said("I adopted a gecko yesterday", "2024-03-01T00:30:00+09:00"))
    assert bot.find("gecko")["occurred_on"] == "2024-02-29"


def test_a_script_without_spaces_is_found(bot):
    bot.say("我每周六去学陶艺", "今天天气很好")
    assert bot.recall("陶艺")["items"][0]["text"] == "我每周六去学陶艺"
