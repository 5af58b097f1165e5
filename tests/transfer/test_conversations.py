"""Discord and ChatGPT."""

from datetime import UTC, date, datetime

import pytest
from django.core.management import CommandError

from memories.models import Memory, Message
from tests.transfer.samples import THEN, channel, node, person, post

SERVER = "GuildTextChat"


def transcript():
    messages = Message.objects.order_by("sent_at", "pk")
    return list(messages.values_list("member__key", "role", "text__body"))


def test_a_dm_keeps_its_times_and_is_learned_from(bring, bot):
    said = channel(post("1", "sam", "I adopted a gecko yesterday"))
    bring("discord", said, "--persona", "miku")
    bot.post("/process")

    episode = Memory.objects.get(kind="episode")
    assert (episode.origin, episode.privacy) == ("imported", "private")
    assert episode.stated_at == datetime.fromisoformat(THEN)
    assert Memory.objects.derived().get().occurred_on == date(2024, 2, 29)
    assert "gecko" in bot.prompt("what did I adopt?")
    assert bot.member.display_name == "Sam"


def test_the_bot_may_open_a_dm(bring):
    bring("discord", channel(post("1", "mikubot", "Hello there"), post("2", "sam", "Good day")))
    assert transcript() == [("sam", "persona", "Hello there"), ("sam", "user", "Good day")]


@pytest.mark.parametrize(
    ("options", "privacy"), [([], "private"), (["--room-kind=public"], "public")]
)
def test_a_server_channel_is_a_group_unless_said_otherwise(bring, options, privacy):
    output = bring("discord", channel(post("1", "sam", "I live in Leeds"), type=SERVER), *options)
    assert Memory.objects.get().privacy == privacy
    assert ("does not say who can read" in output) == (not options)


def test_a_bots_message_goes_to_those_it_answers_or_mentions(bring):
    said = channel(
        post("1", "sam", "What is a gecko?"),
        post("2", "kit", "Lunch, anyone?"),
        post("3", "mikubot", "A lizard", reference={"messageId": "1"}, mentions=[person("lee")]),
        post("4", "dicebot", "You rolled 4"),
        post("5", "sam", "", type="ChannelPinnedMessage"),
        type=SERVER,
    )
    output = bring("discord", said, "--bot", "mikubot")
    assert sorted(who for who, role, _ in transcript() if role == "persona") == ["lee", "sam"]
    assert "message 4: it is by another bot" in output
    assert "message 5: it is a notice" in output


def test_a_file_does_not_change_what_a_room_is_today(bring, bot):
    bot.but(room={"id": "c1", "kind": "public"}).say("Good morning, all of you")
    bring("discord", channel(post("1", "sam", "I live in Leeds")))
    assert Message.objects.get(external_id="1").episode.privacy == "private"
    assert bot.member.guild.rooms.get().kind == "public"


CONVERSATION = {
    "create_time": 1709251200.5,
    "current_node": "answer",
    "mapping": {
        "root": {"parent": None, "message": None},
        "hidden": node(
            "root", "user", "x", metadata={"is_visually_hidden_from_conversation": True}
        ),
        "typo": node("hidden", "user", "I live in Leds"),
        "question": node("hidden", "user", {"asset_pointer": "file"}, "I live in Leeds"),
        "call": node("question", "assistant", "search('Leeds')", recipient="browser"),
        "answer": node("call", "assistant", "A fine city", create_time=1709251260),
    },
}


@pytest.mark.parametrize("file", [CONVERSATION, [CONVERSATION]])
def test_chatgpt_follows_the_current_branch(bring, file):
    output = bring("chatgpt", file, "--user", "sam")
    assert transcript() == [("sam", "user", "I live in Leeds"), ("sam", "persona", "A fine city")]
    assert Message.objects.earliest("sent_at").sent_at == datetime(2024, 3, 1, 0, 0, 0, 500000, UTC)
    for cause in ("abandoned", "hid it", "to or from a tool"):
        assert cause in output


def test_a_conversation_that_loops_is_skipped_alone(bring):
    loop = {"current_node": "a", "mapping": {"a": node("a", "user", "Round and round")}}
    output = bring("chatgpt", [loop, CONVERSATION], "--user", "sam")
    assert "conversation 1: its messages do not lead back" in output
    assert len(transcript()) == 2


def test_chatgpt_asks_whose_it_is(bring):
    with pytest.raises(CommandError, match="--user: a ChatGPT export does not say whose"):
        bring("chatgpt", CONVERSATION)
