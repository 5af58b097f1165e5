"""A room that changes kind, and names that were given in one place only."""

import pytest

from tests.community.rooms import line
from tests.support.bot import DM, GROUP, PUBLIC
from tests.support.stores import places_holding


@pytest.mark.parametrize("reach", ["off", "guild"])
@pytest.mark.parametrize(
    ("was", "now"), [("dm", "public"), ("group", "public"), ("unknown", "public"), ("dm", "group")]
)
def test_opening_a_room_leaves_what_was_said_there_with_its_privacy(community, reach, was, now):
    community.share(reach, private_in_public="where_said")
    ann, bob = (one.but(room={"id": "den", "kind": was}) for one in (community.ann, community.bob))
    ann.say("I grow quinces", "I have diabetes", "lol")
    assert "quinces" in ann.prompt("quinces")
    bob.recall("quinces")

    community.mark(ann.room, now)
    for member in (ann, bob):
        result = member.recall("quinces and diabetes")
        assert (result["items"], result["window"]) == ([], [])
    ann.say("The fair is on Sunday")
    assert [said["text"] for said in ann.recall("")["window"]] == ["The fair is on Sunday"]
    assert ("fair" in bob.prompt("fair")) == (reach != "off")
    assert "quinces" in ann.but(room=DM).prompt("quinces")


def test_closing_a_public_room_keeps_its_talk_inside_it(community):
    community.share("guild").talk("Ann: I like quinces")
    elsewhere = community.bob.but(room=DM)
    assert "quinces" in elsewhere.prompt("quinces")
    community.mark(PUBLIC, "group")
    assert "quinces" in community.bob.prompt("quinces")
    assert "quinces" not in elsewhere.prompt("quinces")
    community.mark(PUBLIC, "dm")
    assert "quinces" not in community.bob.prompt("quinces")


@pytest.mark.parametrize("room", [DM, GROUP])
def test_a_name_given_only_in_private_stays_out_of_public_rooms(community, room):
    unnamed = community.ann.but(user_name=None)
    unnamed.say("I live in Leeds")
    community.ann.but(room=room, user_name="Annabel Quill").say("Good evening to you")
    assert "[Known facts about Annabel Quill]" in unnamed.but(room=room).prompt("Leeds")
    assert "[Known facts about the user]" in unnamed.prompt("Leeds")
    assert "Annabel" not in str(community.bob.recall("Leeds"))

    community.ann.say("Hello again, everyone")
    community.ann.but(room=room, user_name="Annabel Quill").say("Good night to you")
    assert "[Known facts about Ann]" in unnamed.prompt("Leeds")


def test_a_member_is_shown_by_her_newest_name_and_erasure_takes_them_all(community):
    for name in ("Quillon", "Zephyrine", "Quillon"):
        community.talk(line("Ann: The raid is at eight", user_name=name))
        assert f"[@{name}]" in community.bob.recall("raid")["context"]
    community.ann.post("/members/erase", persona=...)
    assert places_holding("Quillon") + places_holding("Zephyrine") == []
