import pytest

from memories.language.lists import read_words
from memories.language.triage import Tier, is_trivial, tier


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "k",
        "?!...",
        "👍🏽",
        "🇬🇧",
        "😂 😂",
        "<:pog:123456789>",
        "<a:wave:1> <:pog:2>",
        ":D",
        "lol",
        "OK!",
        "loooool",
        "hahahaha",
        "thanks 🙏",
        "[User]: ok",
    ],
)
def test_what_says_nothing_is_trivial(text):
    assert is_trivial(text)
    assert tier(text) is Tier.TRIVIAL


@pytest.mark.parametrize(
    "text",
    [
        "ok ok",
        "no thanks",
        "Leeds",
        "24",
        "off",
        "col",
        "陶艺",
        "我每周六去学陶艺",
        "ฉันชอบแมว",
        "<@123>",
        "https://example.com",
    ],
)
def test_several_words_or_one_that_may_matter_are_kept(text):
    assert not is_trivial(text)


def test_each_of_at_least_fifty_fillers_is_trivial():
    fillers = read_words("fillers")
    assert len(fillers) >= 50
    assert [word for word in fillers if not is_trivial(word)] == []


@pytest.mark.parametrize(
    "text",
    [
        "the weather up north has been dreadful lately",
        "where is Leeds?",
        "I failed my exam",
        "im back",
        "room 12",
        "see you Friday",
        "https://example.com",
        "ask <@123>",
        "我每周六都去城里学陶艺和书法",
    ],
)
def test_a_mark_of_substance_is_important(text):
    assert tier(text) is Tier.IMPORTANT


@pytest.mark.parametrize(
    "text",
    [
        "nice weather",
        "you sure?",
        "that was a good one",
        "nice one <:pog:123456789>",
    ],
)
def test_the_rest_is_borderline(text):
    assert tier(text) is Tier.BORDERLINE


def test_a_speaker_label_does_not_count_as_words():
    assert tier("[Evil Miku]: the weather up north has been dreadful") is Tier.BORDERLINE
