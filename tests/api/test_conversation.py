"""The routes of a turn, in the shapes that docs/connecting.md gives."""

import time
from itertools import count

from governance.operations import processing
from tests.support.bot import reply, said

MEMORY = {
    *("id", "layer", "kind", "text", "status", "privacy", "persona", "slot", "importance"),
    *("confidence", "message_ids", "created_at"),
}


def test_a_message_is_recallable_at_once_and_its_repeat_is_a_duplicate(bot):
    messages = [
        {"id": "a", "role": "user", "text": "I collect brass keys"},
        {"id": "b", "role": "persona", "text": "Which is your oldest?", "recall_id": "unknown"},
        {"id": "c", "role": "user", "text": "lol"},
    ]
    first = bot.post("/messages", expect=202, messages=messages)
    assert first == {"accepted": 2, "duplicates": 0, "dropped": 1}
    assert bot.post("/messages", messages=messages)["duplicates"] == 3
    assert bot.but(user="ada").post("/messages", messages=messages) == first
    assert bot.recall("brass keys")["items"][0]["message_ids"] == ["a"]


def test_a_recall_gives_each_part_of_the_prompt(bot, operator):
    operator.add("Miku is a singer.", kind="core")
    bot.post("/fragments", keywords=["dog"], text="Dogs means greyhounds here.")
    bot.say("I have a dog named Fleur", reply("What a lovely name for her!"))
    found = bot.recall("What is my dog called?")
    assert set(found) == {
        *("recall_id", "identity", "context", "fragments", "window", "items", "withheld", "tokens")
    }
    assert "Miku is a singer." in found["identity"]
    assert found["context"].startswith("[Known facts about Sam]\n- Has a dog named Fleur")
    assert found["fragments"] == "[CONTEXT: Dogs means greyhounds here.]"
    assert [one["role"] for one in found["window"]] == ["user", "persona"]
    assert all(MEMORY | {"score"} <= set(item) for item in found["items"])
    scores = [item["score"] for item in found["items"]]
    assert scores == sorted(scores, reverse=True)


def test_a_recall_keeps_to_its_limit_and_budget_and_explains_itself_on_request(bot):
    bot.say("I have a dog named Fleur", "My dog sleeps all day", "The dog park was muddy")
    [item] = bot.recall("dog", limit=1, explain=True)["items"]
    assert item["explain"]["relevance"] > 0
    assert bot.recall("dog", budget_tokens=20)["tokens"] <= 20 < bot.recall("dog")["tokens"]


def test_what_is_withheld_is_counted_without_its_text_and_fails_a_draft(bot):
    fact = bot.add("Has a dog named Fleur")
    found = bot.public.recall("dog")
    assert found["withheld"] == {"private": 1}
    assert "Fleur" not in str(found)
    assert bot.public.post("/verify", draft="How is your dog Fleur?") == {
        "ok": False,
        "findings": [{"reason": "withheld", "memory_id": fact["id"]}],
    }
    assert bot.post("/verify", draft="How is your dog Fleur?") == {"ok": True, "findings": []}


def test_an_integer_id_is_the_same_as_its_digits(bot):
    big = 2**63 + 1
    numbered = {"guild": big, "user": 0, "persona": 7, "room": {"id": big}}
    message = {"id": big, "role": "user", "text": "I live in Leeds"}
    bot.request("post", "/messages", numbered | {"messages": [message]})
    spelled = bot.but(guild=str(big), user="0", persona="7", room={"id": str(big)})
    assert [one["id"] for one in spelled.recall("Leeds")["window"]] == [str(big)]
    assert bot.request("post", "/messages/delete", {"guild": big, "id": big})[1]["count"] == 1


def test_null_is_the_same_as_leaving_a_field_out(bot):
    unset = dict.fromkeys(["slot", "importance", "privacy", "user_name", "actor"])
    assert bot.add("Likes tea", **unset)["importance"] == 0.5
    assert bot.recall("tea", limit=None, explain=None)["items"]


def test_an_edit_or_a_deletion_reaches_one_members_copy_or_all(bot):
    members = [bot, bot.but(user="ada")]
    for member in members:
        member.say({"id": "1", "text": "I live in Leek"})

    def facts_after(path, **body):
        assert bot.request("post", path, {"guild": "g", "id": "1", **body})[0] == 200
        return [member.post("/process") and member.texts() for member in members]

    assert facts_after("/messages/edit", text="I live in York") == [["Lives in York"]] * 2
    assert facts_after("/messages/delete", user="ada") == [["Lives in York"], []]
    assert facts_after("/messages/delete") == [[], []]
    assert bot.post("/messages/delete", id="never sent")["count"] == 0


def test_process_answers_202_if_the_work_outlasts_its_patience(bot, model, monkeypatch):
    bot.send("The lighthouse keeper taught me to whittle")  # for the model, and no worker runs
    clock = type("Clock", (), {"monotonic": count(step=20).__next__, "sleep": time.sleep})
    monkeypatch.setattr(processing, "time", clock)
    assert bot.post("/process", expect=202)["done"] is False


def test_any_iso_8601_spelling_of_a_time_is_that_time(bot):
    spellings = ["2024-03-01", "20240301", "2024-03-01t09:00+09:00", "2024-03-01 00:00:00.000Z"]
    bot.send(*(said(f"I wrote the date as {one}", one) for one in spellings))
    assert [one["stated_at"] for one in bot.memories()] == ["2024-03-01T00:00:00Z"] * 4


def test_a_recall_has_a_receipt_and_is_rated_once(bot):
    fact = bot.add("Likes tea")
    path = f"/recalls/{bot.recall('tea')['recall_id']}"
    assert bot.post(f"{path}/feedback", helpful=True) == {"count": 1}
    bot.post(f"{path}/feedback", expect=409, helpful=False)
    receipt = bot.get(path)
    assert (receipt["given"], receipt["helpful"]) == ([fact["id"]], True)
