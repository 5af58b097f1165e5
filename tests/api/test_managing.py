"""Memories, members, fragments, reviews and settings, in the shapes of docs/connecting.md."""

import pytest

from memories.inputs import MAX_MESSAGES
from tests.support.stores import places_holding


def test_a_memory_is_added_as_it_was_given(bot):
    given = {"kind": "fact", "text": "Lives in Leeds", "slot": "user.city", "importance": 0.9}
    memory = bot.post("/memories", expect=201, privacy="public", **given)
    expected = given | {"layer": "semantic", "status": "active", "privacy": "public"}
    assert memory.items() >= (expected | {"persona": "miku", "message_ids": []}).items()
    assert (memory.pop("outcome"), memory.pop("notice")) == ("stored", "")
    assert bot.inspect(memory) == memory
    assert bot.get("/memories") == {"items": [memory], "count": 1}


def test_a_listing_is_narrowed_by_each_filter_and_by_no_blank_one(bot):
    bot.add("Likes tea")
    bot.forget(bot.add("Likes plums"), "hide")
    bot.but(persona="rin").add("To tell a riddle", "promise")
    blank = dict.fromkeys(["persona", "layer", "kind", "status", "q", "as_of", "limit"], "")
    for query, texts in [
        (blank, ["To tell a riddle", "Likes tea"]),
        ({"persona": "rin"}, ["To tell a riddle"]),
        ({"layer": "semantic"}, ["Likes tea"]),
        ({"kind": "promise"}, ["To tell a riddle"]),
        ({"status": "hidden"}, ["Likes plums"]),
        ({"q": "TEA"}, ["Likes tea"]),
        ({"status": "all", "limit": 1, "offset": 1}, ["Likes plums"]),
    ]:
        assert [one["text"] for one in bot.get("/memories", **query)["items"]] == texts
    assert bot.get("/memories", limit=1)["count"] == 2


def test_the_largest_page_can_be_listed(bot):
    texts = [f"The ferry was late on day {number}" for number in range(1000)]
    for start in range(0, len(texts), MAX_MESSAGES):
        bot.send(*texts[start : start + MAX_MESSAGES])
    assert bot.texts("episode") == sorted(texts)


def test_as_of_a_memorys_own_time_it_is_believed_even_with_the_plus_unescaped(bot):
    old = bot.add("Lives in Leeds")
    new = bot.act(old, "correct", text="Lives in York", reason="Moved")
    assert bot.texts(as_of=old["created_at"]) == ["Lives in Leeds"]
    assert bot.texts(as_of=new["created_at"].replace("Z", " 00:00")) == ["Lives in York"]
    assert bot.texts(as_of="2020-01-01") == []


def test_each_view_goes_deeper(bot):
    bot.say({"id": "1", "text": "Hello. I live in Leeds"})
    fact = bot.find("Leeds")
    compact, timeline, evidence = (
        bot.inspect(fact, view) for view in ("compact", "timeline", "evidence")
    )
    assert set(compact) < set(timeline) < set(evidence)
    assert [event["action"] for event in timeline["timeline"]] == ["created"]
    assert [(one["message_id"], one["quote"]) for one in evidence["evidence"]] == [
        ("1", "I live in Leeds")
    ]


def test_a_correction_gives_the_successor_and_cannot_be_made_twice(bot):
    old = bot.add("Lives in Leeds")
    new = bot.act(old, "correct", text="Lives in York", reason="Moved")
    assert bot.inspect(old)["superseded_by"] == new["id"]
    bot.act(old, "correct", expect=409, text="Lives in Hull", reason="Moved")
    assert bot.texts() == ["Lives in York"]


@pytest.mark.parametrize(
    ("mode", "status"), [("hide", "hidden"), ("erase", "erased"), ("block", "erased")]
)
def test_a_forgetting_does_what_its_preview_said(bot, mode, status):
    bot.say("I have a dog named Fleur")
    fact = bot.find("Fleur")
    preview = bot.forget(fact, mode, reason="Asked", dry_run=True)
    assert (preview["state"], bot.inspect(fact)["status"]) == ("preview", "active")
    receipt = bot.forget(fact, mode, reason="Asked")
    assert (receipt["state"], bot.inspect(fact)["status"]) == ("complete", status)
    assert receipt["reach"] == preview["reach"]


def test_a_member_is_erased_and_their_pause_outlives_it(bot):
    bot.say("I have a dog named Fleur")
    whole = {"persona": ..., "reason": "Left"}
    assert bot.post("/members/erase", dry_run=True, **whole)["reach"]["memories"] == 1
    assert bot.get("/members/stats")["by_kind"] == {"episode": 1, "fact": 1}
    receipt = bot.post("/members/erase", pause=True, **whole)
    assert bot.get(f"/erasures/{receipt['id']}")["verified"]
    assert bot.send("I still have Fleur")["dropped"] == 1
    assert places_holding("Fleur") == []
    assert bot.post("/members/pause", paused=False) == {"paused": False}
    assert bot.send("I live in Leeds")["accepted"] == 1


def test_each_link_is_new_and_on_the_public_address(bot, settings):
    first, second = (bot.post("/members/link")["url"] for _ in range(2))
    assert first != second
    assert first.startswith(f"{settings.PUBLIC_URL}/link/")


def test_a_relationship_keeps_what_is_left_out_and_null_frees_it(bot):
    bot.post("/members/relationship", closeness="friend", trust=0.8)
    bot.post("/members/relationship", closeness=None)
    bond = bot.get("/members/relationship", persona="miku")
    assert (bond["closeness"], bond["trust"]) == ("stranger", 0.8)


def test_a_fragment_is_added_listed_revised_and_erased(bot):
    lore = {"keywords": ["Zorp"], "text": "A moon"}
    guilds = bot.post("/fragments", expect=201, user=..., persona=..., **lore)
    assert (guilds["privacy"], guilds["persona"]) == ("public", None)
    own = bot.post("/fragments", **lore)
    assert (own["privacy"], own["persona"]) == ("private", "miku")
    whose = {"guild": "g", "user": "sam"}
    _, revised = bot.request("patch", f"/fragments/{own['id']}", whose | {"keywords": ["Blip"]})
    assert bot.get("/fragments")["items"] == [revised]
    assert bot.recall("Blip")["fragments"] == "[CONTEXT: A moon]"
    assert bot.request("delete", f"/fragments/{revised['id']}", whose)[1]["verified"]
    assert bot.get("/fragments")["count"] == 0
    assert bot.get("/fragments", user=...)["items"] == [guilds]


def test_an_amendment_reaches_the_prompt_only_once_it_is_approved(bot, operator):
    proposed = bot.post("/amendments", expect=201, text="Keep replies short")
    assert proposed["status"] == "pending"
    assert "short" not in bot.prompt("hello")
    path = f"/reviews/{operator.get('/reviews')['items'][0]['id']}"
    assert "short" in operator.get(f"{path}/dry-run")["after"]
    operator.post(f"{path}/approve", expect=409, revision=proposed["revision"] + 1)
    operator.post(f"{path}/approve", revision=proposed["revision"])
    assert "short" in bot.prompt("hello")


def test_what_an_operator_sets_overrides_what_the_bot_says(bot, operator):
    operator.post("/personas", name="Hatsune")
    bot.say({"role": "persona", "text": "My favourite vegetable is the leek"})
    assert "[Hatsune]:" in bot.recall("vegetable")["context"]
    operator.post("/rooms", id=bot.room["id"], mode="off")
    assert bot.send("I live in Leeds")["dropped"] == 1
    assert operator.post("/settings", settings={"recall_limit": 3})["settings"]["recall_limit"] == 3
    assert operator.post("/settings", settings={"recall_limit": None})["overrides"] == {}
