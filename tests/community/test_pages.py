"""A room's page, the inspector, and what members see and do on their own pages."""

import re

import pytest
from django.contrib.auth.models import User

from memories.models import Review, Room
from memories.scope import guild_for
from tests.community.rooms import line
from tests.support.bot import DM, GROUP, reply
from tests.support.stores import ledger_breaks, places_holding
from tests.support.visitor import MARKUP, Visitor, as_member, on_staff, words_of


@pytest.fixture
def owner(community):
    return Visitor(guild_for("g"), User.objects.create_superuser("owner"))


def lounge():
    return Room.objects.get(key="lounge").pk


def test_a_rooms_page_shows_its_talk_its_history_and_who_takes_part(community, owner):
    community.talk(line("Ann: lets always start with a toast", user_name="Annie"))
    community.talk("Ann: The raid is at eight", "Bob: I have diabetes")
    talk = owner.read("room", lounge())
    assert "The raid is at eight" in talk
    assert "Kept from others: sensitive I have diabetes" in talk
    assert "start with a toast" in owner.read("room_history", lounge())
    assert "Ann Also known here as Annie 2 messages" in owner.read("room_people", lounge())


def test_staff_without_the_grant_read_no_private_talk_there(community):
    community.talk("Ann: lets always start with a toast", room=GROUP)
    reviewer, room = on_staff(guild_for("g"), "reviewer"), Room.objects.get(key=GROUP["id"])
    assert "toast" not in reviewer.read("room", room.pk) + reviewer.read("room_history", room.pk)


@pytest.mark.parametrize("page", ["room", "room_history", "room_people"])
def test_a_rooms_page_keeps_markup_as_text_and_its_queries_do_not_grow(community, owner, page):
    def queries_after(speakers):
        for n in speakers:
            said = line(f"M{n}: lets always play {MARKUP} {n}", user_name=MARKUP)
            community.talk(said, "Miku: So we shall, then")
        return [owner.queries(page, lounge()) for _ in ("to fill the caches", "to count")][-1]

    assert queries_after([0]) == queries_after([1, 2, 3])
    html = owner.get(owner.url(page, lounge())).text
    assert ("&lt;img src=x" in html, "<img src=x" in html) == (True, False)


def test_the_inspector_says_whose_each_memory_is_and_why_one_is_withheld(community, owner):
    community.talk("Ann: The raid is at eight", "Cy: The raid needs potions", "Bob: Hello all")
    community.cy.post("/members/withdraw", withdrawn=True)
    asked = {"member": community.bob.member.pk, "room": lounge()}
    shown = owner.open_form("inspector", **asked).send(text="when is the raid?").words
    assert "Whose Ann : said in this room" in shown
    assert "The raid needs potions Cy Message Its member has paused or opted out" in shown


def test_a_members_page_says_who_can_hear_each_memory(community):
    community.talk("Ann: I keep newts", "Ann: I have diabetes")
    community.ann.but(room=DM).say("I play the oboe")
    ann = as_member(community.ann.member)

    def heard(words):
        return ann.read("own_memory", community.ann.find(words, "episode")["id"])

    assert "Other members can be told it in #lounge" in heard("newts")
    assert "since it is sensitive" in heard("diabetes")
    assert "never recalls it for another member" in heard("oboe")
    community.share("guild")
    assert "Any member can be told it" in heard("newts")


def test_one_switch_keeps_their_words_from_others(community):
    community.talk("Ann: I keep newts")
    ann = as_member(community.ann.member)
    ann.submit("own_withdraw")
    assert "newts" not in community.bob.prompt("newts")
    assert "This is on" in ann.read("own_controls")
    ann.submit("own_share")
    assert "newts" in community.bob.prompt("newts")


def test_they_see_and_report_what_others_said_of_them_where_they_could_hear_it(community):
    community.talk("Ann: Good evening all", "Bob: Ann cheats at chess", "Bob: Cy cheats at darts")
    community.bob.but(room=DM).say("Ann snores loudly")
    community.talk("Bob: Ann was late again", room=GROUP)
    ann, bob = as_member(community.ann.member), as_member(community.bob.member)
    shown = ann.read("own_from_others")
    assert [word in shown for word in ("chess", "darts", "snores", "late")] == [1, 0, 0, 0]

    chess, snores = (community.bob.find(word, "episode")["id"] for word in ("chess", "snores"))
    assert ann.submit("own_report_mention", snores, note="No").status_code == 404
    ann.submit("own_report_mention", chess, note="A wicked fabrication")
    assert ann.submit("own_report_mention", chess, note="Again").status_code == 422
    assert str(Review.objects.get().memory_id) == chess
    assert "Reported" in ann.read("own_from_others")
    assert "waiting for a moderator" not in bob.read("own_memory", chess)
    community.ann.post("/members/erase", persona=...)
    assert places_holding("fabrication") == []


@pytest.mark.parametrize(("form", "said"), [({}, "not paused"), ({"pause": "on"}, "are paused")])
def test_a_receipt_outlasts_the_visit_and_says_whether_they_are_paused(community, form, said):
    community.talk("Ann: I keep newts")
    ann = as_member(community.ann.member)
    link = re.search(r"http\S+", words_of(ann.post("/me/erase/", form, follow=True)))[0]
    receipt = words_of(Visitor().get(link))
    assert "It is erased" in receipt
    assert said in receipt
    assert "Ann" not in receipt
    assert Visitor().get(f"{link[:-3]}zz/").status_code == 404


def test_a_recall_of_anothers_words_can_be_explained_and_rated(community, owner):
    community.talk("Ann: The picnic is at noon")
    recall_id = community.bob.recall("when is the picnic?")["recall_id"]
    community.bob.say(reply("At noon.", recall_id=recall_id))
    assert "The picnic is at noon" in owner.read("receipt", recall_id)
    community.bob.post(f"/recalls/{recall_id}/feedback", helpful=False)
    assert ledger_breaks() == []
    community.ann.post("/members/erase", persona=...)
    assert "picnic" not in owner.read("receipt", recall_id)
