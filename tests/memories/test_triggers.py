import pytest

from memories.recall.triggers import Matcher, Trigger

NAMES = {"user": "Sam (the 2nd)", "char": "Miku"}


def fires(message, *keywords, **options):
    return Matcher([Trigger(keywords=keywords, **options)]).fired(message, NAMES) == [0]


@pytest.mark.parametrize(
    ("keyword", "message"),
    [
        ("Fleur", "took FLEUR out"),
        ("Fleur", "Fleur’s lead"),
        ("the Farm", "off to The\n  farm!"),
        ("C++", "I write c++."),
        (".NET", "(.net)"),
        ("O'Brien", "o’brien called"),
        ("Málaga", "malaga"),
        ("Straße", "STRASSE"),
        ("Мурка", "где мурка?"),
        ("陶艺", "我去学陶艺了"),
        ("Fleur", "我和Fleur去"),
        ("서울", "서울에서"),
        ("🐸", "look 🐸🐸"),
        ("{{char}}'s hat", "where is miku's hat"),
        ("/colou?r/i", "What COLOR"),
        ("/^{{user}}$/", "Sam (the 2nd)"),
    ],
)
def test_a_keyword_fires(keyword, message):
    assert fires(message, keyword)


@pytest.mark.parametrize(
    ("keyword", "message"),
    [
        ("cat", "concatenate"),
        ("Don", "I don't know"),
        ("кот", "который"),
        ("the farm", "the farmer"),
        ("{{char}}", "mikus"),
        ("/Colour/", "colour"),
    ],
)
def test_a_keyword_does_not_fire(keyword, message):
    assert not fires(message, keyword)


def test_case_and_whole_words_are_options():
    assert not fires("rose", "Rose", case_sensitive=True)
    assert fires("Rose", "Rose", case_sensitive=True)
    assert fires("concatenate", "cat", whole_words=False)


@pytest.mark.parametrize(
    ("logic", "expected"),
    [
        ("any", [False, True, True]),
        ("all", [False, False, True]),
        ("none", [True, False, False]),
        ("not_all", [True, True, False]),
    ],
)
def test_secondary_keywords(logic, expected):
    options = {"secondary_keywords": ["red", "old"], "logic": logic}
    assert [
        fires(text, "barn", **options) for text in ["barn", "red barn", "old red barn"]
    ] == expected


def test_overlapping_keywords_all_fire():
    matcher = Matcher([Trigger(keywords=[keyword]) for keyword in ["new york", "york", "new"]])
    assert matcher.fired("New York", NAMES) == [0, 1, 2]


def test_a_pattern_that_would_backtrack_for_ever_still_answers():
    assert not fires("a" * 16_000 + "!", "/(a+)+$/")


@pytest.mark.parametrize("keywords", [[], [" "], ["/(?<=a)b/"], ["/(a)\\1/"], ["/(/"]])
def test_a_trigger_that_cannot_work_is_refused(keywords):
    with pytest.raises(ValueError, match="keywords"):
        Trigger(keywords=keywords)
