import pytest
from hypothesis import given
from hypothesis import strategies as st

from console.pages.memories.fragment_forms import join_keywords, split_keywords
from tests.support.visitor import words_of

JAM = {"keywords": "game jam, the jam", "text": "The jam lasts nine days", "whole_words": "on"}


@pytest.mark.parametrize(
    ("typed", "keywords"),
    [
        ("jam,  the jam ,\n,jam", ["jam", "the jam"]),
        ("/ha{2,}/i, /b/", ["/ha{2,}/i", "/b/"]),
        ('"Hello, world", 12" single', ["Hello, world", '12" single']),
        ("AC/DC, /me waves", ["AC/DC", "/me waves"]),
        ("初音，ミク、葱", ["初音", "ミク", "葱"]),
    ],
)
def test_keywords_are_read_as_people_type_them(typed, keywords):
    assert split_keywords(typed) == keywords


@given(st.lists(st.text('ab ,"/\\、').map(str.strip).filter(bool), unique=True))
def test_keywords_come_back_from_the_form_as_they_were(keywords):
    assert split_keywords(join_keywords(keywords)) == keywords


def test_a_fragment_written_here_fires_for_the_bot_and_can_be_revised(administrator, bot):
    administrator.submit("new_fragment", **JAM)
    assert bot.public.recall("is the jam on?")["fragments"] == "[CONTEXT: The jam lasts nine days]"

    [fragment] = bot.get("/fragments", user=...)["items"]
    assert "game jam, the jam" in administrator.read("edit_fragment", fragment["id"])
    administrator.submit("edit_fragment", fragment["id"], **JAM | {"keywords": "hackathon"})
    assert bot.recall("is the jam on?")["fragments"] == ""
    assert "nine days" in bot.recall("is the hackathon on?")["fragments"]


@pytest.mark.parametrize(("keywords", "cause"), [("", "Give at least one"), ("/(?=a)/", "linear")])
def test_a_trigger_that_cannot_fire_is_refused_with_the_cause(owner, keywords, cause):
    response = owner.submit("new_fragment", **JAM | {"keywords": keywords})
    assert response.status_code == 422
    assert cause in words_of(response)
    assert JAM["text"] in words_of(response)


def test_a_trigger_can_be_tried_before_it_is_saved(owner):
    def verdict(sample):
        return words_of(owner.submit("try_trigger", **JAM, sample=sample)).strip()

    assert verdict("The JAM's theme") == "It fires"
    assert verdict("the jamboree") == "It does not fire"


def test_the_live_test_shows_what_fires_and_only_with_the_grant_what_is_withheld(
    owner, administrator, bot
):
    owner.submit("new_fragment", **JAM)
    bot.post("/fragments", keywords=["jam"], text="Sam makes damson jam")
    message = {"text": "the jam", "member": bot.member.pk}

    assert words_of(owner.submit("try_fragments", text="the jam")).strip() == JAM["text"]
    assert "this room: Sam makes damson" in words_of(owner.submit("try_fragments", **message))
    assert words_of(administrator.submit("try_fragments", **message)).strip() == JAM["text"]


def test_fragments_are_found_by_their_words_their_keywords_and_their_owner(owner, bot):
    owner.submit("new_fragment", **JAM | {"keywords": "hackathon"})
    bot.post("/fragments", keywords=["Beast"], text="A second-hand kiln")
    for query in ({"q": "kiln"}, {"q": "beast"}, {"member": bot.member.pk}):
        page = owner.read("fragments", **query)
        assert ("second-hand" in page, "nine days" in page) == (True, False), query


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [("/tea(/", "missing )"), ("/tea(?=pot)/", "look-around"), ("/*tea/", "nothing before it")],
)
def test_a_bad_pattern_is_refused_with_its_reason(owner, pattern, reason):
    assert reason in words_of(owner.submit("new_fragment", keywords=pattern, text="A drink"))
