from datetime import timedelta
from itertools import permutations

import pytest
from django.utils import timezone

from memories import tasks
from memories.extraction import rules
from tests.support.bot import reply, said
from tests.support.stores import ledger_breaks


def test_a_repeat_adds_support_and_no_second_memory(bot):
    bot.say(said("I love jazz", id="m1"))
    first = bot.find("jazz")
    bot.say(said("honestly I really like jazz", id="m2"))

    again = bot.find("jazz")
    assert (again["id"], again["message_ids"]) == (first["id"], ["m1", "m2"])
    assert again["confidence"] > first["confidence"]


def test_an_inference_needs_two_messages(bot):
    bot.say("I think I like jazz")
    assert (bot.texts(), bot.texts(status="candidate")) == ([], ["Likes jazz"])
    bot.say("I guess I like jazz")
    assert bot.texts() == ["Likes jazz"]


def test_an_inference_does_not_supersede_a_direct_statement(bot, operator):
    bot.say("I live in Northport")
    bot.say("I think I live in Eastvale")
    bot.say("I guess I live in Eastvale")

    assert bot.texts() == ["Lives in Northport"]
    assert [item["queue"] for item in operator.get("/reviews")["items"]] == ["conflict"]


def test_a_correction_in_chat_supersedes_with_history(bot):
    bot.say("I live in York", reply("York is lovely!"))
    bot.say("no, I said Leeds")

    assert bot.texts() == ["Lives in Leeds"]
    assert bot.texts(status="superseded") == ["Lives in York"]
    assert "York" not in bot.prompt("where do I live?")


def test_moving_away_and_back_ends_the_same_in_any_order(bot):
    moves = [
        said("I live in Northport", "2024-01-01T10:00Z"),
        said("I moved to Eastvale", "2024-02-01T10:00Z"),
        said("I live in Northport", "2024-03-01T10:00Z"),
    ]
    for number, order in enumerate(permutations(moves)):
        member = bot.but(user=number)
        for message in order:
            member.say(message)
        assert member.texts() == ["Lives in Northport"]


def test_a_retraction_holds_against_the_statement_arriving_late(bot):
    bot.say(said("I no longer play oboe", "2024-02-01T10:00Z"))
    bot.say(said("I play oboe", "2024-01-01T10:00Z"))
    assert bot.texts() == []

    bot.say("I play oboe")
    assert bot.texts() == ["Plays oboe"]


def test_a_dislike_replaces_the_like_of_the_same_thing_only(bot):
    bot.say("I like celery", "I like jazz")
    bot.say("I hate celery")
    assert bot.texts() == ["Hates celery", "Likes jazz"]


def test_two_statements_made_at_the_same_instant_go_to_review(bot):
    bot.say(
        said("I live in York", "2024-01-01T10:00Z"), said("I live in Leeds", "2024-01-01T10:00Z")
    )
    assert (bot.texts(), bot.texts(status="pending")) == (["Lives in York"], ["Lives in Leeds"])


def test_repeating_a_public_fact_in_private_does_not_tighten_it(bot):
    bot.public.say("I love jazz")
    bot.say("I love jazz")
    assert bot.find("jazz")["privacy"] == "public"


def test_an_inference_from_two_rooms_takes_the_stricter(bot):
    bot.public.say("I think I like jazz")
    bot.say("I guess I like jazz")
    assert bot.find("jazz")["privacy"] == "private"


def test_a_promise_has_its_due_date_and_can_be_kept(bot):
    bot.say(reply("I promise to send you the soup recipe on Friday", sent_at="2024-03-05T10:00Z"))
    assert bot.find("recipe", "promise")["due_at"].startswith("2024-03-08")

    bot.say(reply("As promised, here is the soup recipe", sent_at="2024-03-08T09:00Z"))
    assert bot.find("recipe", "promise")["closed_at"].startswith("2024-03-08")


def test_passing_context_stays_in_its_room_and_expires(bot, monkeypatch):
    bot.say("I am on the train")
    assert "[Right now]\n- Is on the train" in bot.recall("hello")["context"]
    assert (
        "[Right now]" not in bot.but(room={"id": "dm-2", "kind": "dm"}).recall("train")["context"]
    )

    later = timezone.now() + timedelta(minutes=61)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert "[Right now]" not in bot.recall("train")["context"]
    tasks.expire()
    assert bot.texts("context", status="expired") == ["Is on the train"]


def test_pruning_takes_the_slightest_then_the_oldest_and_open_promises_last(bot, operator):
    operator.post("/settings", settings={"character_memory_max_memories": 3})
    kept = bot.add("Shared a sunrise", "shared_experience", importance=0.1)
    operator.act(kept, "adjust", protected=True)
    bot.add("Will bring a riddle", "promise", importance=0.1)
    bot.add("Built a kite", "shared_experience", importance=0.6)
    bot.add("Baked a loaf", "shared_experience", importance=0.6)
    bot.add("The teapot gag", "recurring_joke", importance=0.4)
    bot.but(persona="rook").add("Lost at chess", "shared_experience")

    pruned = bot.memories(status="pruned")
    assert sorted(memory["text"] for memory in pruned) == ["Built a kite", "The teapot gag"]
    assert bot.inspect(pruned[0], "timeline")["timeline"][-1]["action"] == "pruned"


@pytest.mark.parametrize(("least", "kept"), [(0.7, 1), (0.71, 0)])
def test_the_least_importance_is_inclusive(bot, operator, least, kept):
    operator.post("/settings", settings={"character_memory_min_importance": least})
    bot.say(reply("I promise to tell you a riddle"))
    assert [memory["importance"] for memory in bot.memories(kind="promise")] == [0.7] * kept


def test_one_message_that_breaks_the_rules_does_not_block_the_rest(bot, operator, monkeypatch):
    propose = rules.propose

    def fragile(turn, *context):
        return 1 / 0 if "poison" in turn.text else propose(turn, *context)

    with monkeypatch.context() as patched:
        patched.setattr(rules, "propose", fragile)
        bot.send("I love jazz", "I study poisons", "I play oboe")
        assert bot.post("/process") == {"done": True, "failed": 1}
    assert bot.texts() == ["Loves jazz", "Plays oboe"]

    operator.post("/extraction/retry")
    assert bot.post("/process")["failed"] == 0
    assert "Studies poisons" in bot.texts()
    assert ledger_breaks() == []
