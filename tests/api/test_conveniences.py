import pytest

from governance.access import actors, keys
from tests.support.bot import Bot

OWN = {"default_user": "sam", "default_persona": "pip", "default_room_kind": "dm"}


def bare(**key):
    """Sends no scope at all."""
    bot = Bot(keys.create(actors.system(), name="k", **{"role": "bot"} | key)[1])
    return lambda method, path, **data: bot.request(method, path, data)


def test_assistant_is_another_name_for_the_persona(bot):
    bot.say({"role": "assistant", "text": "I adore fencing"})
    assert [one["role"] for one in bot.recall("fencing")["window"]] == ["persona"]
    assert bot.texts() == []


def test_a_key_supplies_the_scope_that_a_request_leaves_out(database):
    call = bare(guilds=["home"], **OWN)
    call("post", "/messages", messages=[{"id": 1, "role": "user", "text": "I live in Leeds"}])
    assert call("post", "/process")[0] == 200
    assert "Lives in Leeds" in call("post", "/recall", text="where do I live?")[1]["context"]
    [fact] = call("get", "/memories", kind="fact")[1]["items"]
    assert (fact["user"], fact["persona"], fact["privacy"]) == ("sam", "pip", "private")
    for named in [{"user": "ada"}, {"room": {"id": "lounge", "kind": "public"}}]:
        assert call("post", "/recall", text="where do I live?", **named)[1]["items"] == []
    assert call("get", "/memories", guild="home")[1]["items"] == []  # the guild's own


@pytest.mark.parametrize("guilds", [[], ["a", "b"]])
def test_what_the_key_does_not_state_is_never_guessed(database, guilds):
    status, reply = bare(guilds=guilds)("post", "/recall", text="hello", user="sam")
    required = "; ".join(f"{name}: is required" for name in ["guild", "persona", "room"])
    assert (status, reply["detail"]) == (422, required)


def test_whom_to_erase_is_never_left_to_the_key(database):
    call = bare(guilds=["home"], role="operator", **OWN)
    assert call("post", "/members/erase") == (422, {"detail": "user: is required"})
    assert call("post", "/guilds/erase") == (422, {"detail": "guild: is required"})


def test_members_are_listed_while_anything_is_held_of_them(bot):
    ada, eve = bot.but(user="ada", user_name="Ada"), bot.but(user="eve", user_name="Eve")
    for member in (bot, ada, eve, bot.but(guild="other", user="bob")):
        member.say("I live in Leeds")
    eve.post("/members/erase", persona=...)
    bot.but(user="lurker").recall("hello")
    listed = bot.get("/members", user=...)
    assert [(one["user"], one["name"], one["memories"]) for one in listed["items"]] == [
        ("ada", "Ada", 1),
        ("sam", "Sam", 1),
    ]
    assert bot.get("/members", user=..., q="AD")["count"] == 1
    assert bot.get("/members", user=..., offset=1)["items"][0]["user"] == "sam"


def test_each_ignored_field_is_named(bot):
    message = {"id": 1, "role": "user", "text": "hello there", "timestamp": 5}
    room = {"id": "dm", "knd": "dm"}
    assert bot.post("/messages", messages=[message], room=room, infer=False)["warnings"] == [
        "room.knd: is not a field of this route, and was ignored. Did you mean `kind`?",
        "messages.0.timestamp: is not a field of this route, and was ignored.",
        "infer: is not a field of this route, and was ignored.",
    ]
    assert bot.recall("hello", top_k=3)["warnings"][0].startswith("top_k: ")
    assert "`tags`" in bot.get("/memories", tag="food")["warnings"][0]
    assert "JSON body" in bot.post("/recall?limit=1", text="hello")["warnings"][0]
    assert len(bot.recall("hello", **{f"x{n}": n for n in range(99)})["warnings"]) == 20


def test_a_clean_request_has_no_warnings_even_with_more_scope_than_it_needs(bot):
    assert "warnings" not in bot.post("/members/pause", paused=False)
    assert "warnings" not in bot.add("Likes plums", metadata={"anything": {"goes": 1}})


def test_a_dry_run_that_would_be_ignored_is_refused(bot):
    plums = bot.add("Likes plums")
    for spelling in ["dryRun", "dry-run", "DRYRUN"]:
        refusal = bot.act(plums, "correct", text="Likes figs", expect=422, **{spelling: True})
        assert refusal["detail"].startswith("dry_run: ")
    bot.post(f"/memories/{plums['id']}/forget?dry_run=true", mode="erase", expect=422)
    assert bot.texts() == ["Likes plums"]
