import openai
import pytest

from memories.models import Member, Message
from tests.proxy.upstream import ask, assistant, last_sent, user

SYSTEM = {"role": "system", "content": "You are Miku."}
PICTURE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}


def test_what_was_said_in_one_chat_is_in_the_prompt_of_the_next(dm, bot, upstream):
    assert ask(dm, "I have a dog named Fleur").choices[0].message.content == "Lovely to hear."
    bot.post("/process")
    ask(dm, "what is my dog called?")
    assert "Has a dog named Fleur" in last_sent(upstream)
    assert last_sent(upstream).endswith("what is my dog called?")


def test_the_start_of_the_prompt_is_the_same_from_turn_to_turn(dm, operator, upstream):
    operator.add("Miku is a singer.", kind="core")
    operator.say("I have a dog named Fleur", "I live in Leeds")
    history = [SYSTEM, user("hello there"), assistant("Hello!")]
    ask(dm, *history, "how is my dog?")
    ask(dm, *history, user("how is my dog?"), assistant("Well."), "where do I live?")
    first, second = (request["messages"] for request in upstream.requests)
    assert first[0]["content"] == "You are Miku.\n\n[Who Miku is]\n- Miku is a singer."
    assert first[1:3] == history[1:]
    assert second[:3] == first[:3]


def test_identity_is_the_system_message_where_there_is_none(dm, operator, upstream):
    operator.add("Miku is a singer.", kind="core")
    ask(dm, "hello there")
    assert [one["role"] for one in upstream.requests[0]["messages"]] == ["system", "user"]


def test_fragments_follow_the_last_user_message_alone(dm, bot, upstream):
    bot.post("/fragments", keywords=["Zorp"], text="Zorp is a moon.")
    ask(dm, "Zorp?", assistant("What?"), "Tell me of Zorp")
    sent = [one["content"] for one in upstream.requests[0]["messages"]]
    assert sent == ["Zorp?", "What?", "Tell me of Zorp\n\n[CONTEXT: Zorp is a moon.]"]


def test_content_parts_keep_their_order_and_only_their_text_is_stored(dm, bot, upstream):
    bot.post("/fragments", keywords=["Zorp"], text="Zorp is a moon.")
    parts = [{"type": "text", "text": "Is this Zorp?"}, PICTURE]
    ask(dm, user(parts))
    assert last_sent(upstream) == [*parts, {"type": "text", "text": "[CONTEXT: Zorp is a moon.]"}]
    assert Message.objects.get(role="user").text.body == "Is this Zorp?"


def test_photos_pass_although_they_are_past_the_apis_limit(dm, upstream):
    photo = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 5_000_000}}
    ask(dm, user([{"type": "text", "text": "my garden in May"}, photo]))
    assert last_sent(upstream)[-1] == photo
    assert Message.objects.get(role="user").text.body == "my garden in May"


def test_with_nothing_to_add_the_request_and_the_answer_pass_as_they_are(dm, upstream):
    answer = ask(dm, SYSTEM, "hello there", temperature=0.25, extra_body={"min_p": 0.1})
    messages = [SYSTEM, user("hello there")]
    assert upstream.requests == [
        {"model": "small", "messages": messages, "temperature": 0.25, "min_p": 0.1}
    ]
    assert answer.usage.total_tokens == 150


def test_a_request_with_no_user_message_is_answered_and_not_stored(dm):
    assert ask(dm, SYSTEM).choices[0].message.content == "Lovely to hear."
    assert not Message.objects.exists()


def test_the_header_outranks_the_user_field_which_outranks_the_key(dm):
    ask(dm, "from the key")
    ask(dm, "from the field", user="ada")
    named = {"X-Confidante-User": "zoe", "X-Confidante-User-Name": "Zo%C3%AB"}
    ask(dm, "from the header", user="ada", extra_headers=named)
    assert dict(Message.objects.filter(role="user").values_list("member__key", "text__body")) == {
        "sam": "from the key",
        "ada": "from the field",
        "zoe": "from the header",
    }
    assert Member.objects.get(key="zoe").display_name == "Zoë"


def test_a_request_from_nobody_is_told_how_to_name_someone(connect, upstream):
    with pytest.raises(openai.BadRequestError, match="X-Confidante-User"):
        ask(connect(), "hello there")
    assert upstream.requests == []


def test_a_key_reaches_only_its_own_guilds(connect):
    with pytest.raises(openai.NotFoundError):
        ask(connect({"Guild": "other"}), "hello there", user="sam")
    with pytest.raises(openai.BadRequestError, match="X-Confidante-Guild"):
        ask(connect(guilds=["g", "h"]), "hello there", user="sam")


@pytest.mark.parametrize(
    ("of_key", "of_header", "hears_private", "stored_as"),
    [
        ("", "", False, "group"),
        ("", "dm", True, "dm"),
        ("dm", "", True, "dm"),
        ("dm", "group", False, "group"),
        ("dm", "public", False, "unknown"),
        ("group", "dm", False, "group"),
        ("public", "dm", False, "unknown"),
        ("unknown", "public", False, "unknown"),
    ],
)
def test_a_header_never_loosens_the_keys_kind_of_room(
    connect, bot, upstream, of_key, of_header, hears_private, stored_as
):
    bot.say("I have a dog named Fleur")
    ask(connect({"Room_Kind": of_header}, default_room_kind=of_key), "my dog?", user="sam")
    assert ("Fleur" in last_sent(upstream)) == hears_private
    assert Message.objects.get(text__body="my dog?").room_kind == stored_as


def test_naming_a_room_that_an_operator_made_a_dm_does_not_loosen_it_either(public, operator):
    operator.post("/rooms", id="back-room", kind="dm")
    with pytest.raises(openai.PermissionDeniedError):
        ask(public, "hello there", extra_headers={"X-Confidante-Room": "back-room"})


def test_a_request_that_names_no_room_remembers_what_was_said_that_way(connect, bot, upstream):
    ask(connect(), "I have a dog named Fleur", user="sam")
    ask(connect(), "what is my dog called?", user="sam")
    assert "Fleur" in last_sent(upstream)
    for headers in ({"Room": "lobby"}, {"Room_Kind": "public"}, {"Room_Kind": "group"}):
        ask(connect(headers), "what is my dog called?", user="sam")
        assert "Fleur" not in last_sent(upstream)


def test_members_who_name_no_room_do_not_share_one(connect):
    proxy = connect()
    ask(proxy, "hello there", user="sam")
    ask(proxy, "hello there", user="ada")
    assert len({message.room_id for message in Message.objects.all()}) == 2


def test_a_key_can_name_the_room_and_say_that_its_talk_is_role_play(connect):
    key = {"default_room": "tavern", "default_room_kind": "dm", "default_room_mode": "roleplay"}
    ask(connect(**key), "I am a dragon", user="sam")
    assert set(Message.objects.values_list("room__key", "fiction")) == {("tavern", True)}


def test_the_block_does_not_repeat_what_the_request_holds(dm, upstream):
    upstream.answer("Glaze is tricky.", "Kilns run hot.")
    ask(dm, "my pottery glaze cracked")
    ask(dm, "the pottery kiln broke down")
    ask(dm, "the pottery kiln broke down", assistant("Miku: Kilns run hot."), "pottery, kilns?")
    assert "glaze cracked" in last_sent(upstream)
    assert "broke down" not in last_sent(upstream)
    assert "run hot" not in last_sent(upstream)
