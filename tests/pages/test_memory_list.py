import re
from datetime import timedelta
from html import unescape

import pytest
from django.utils import timezone

from governance.queries import listing
from tests.support.bot import said

TODAY = timezone.localdate


def listed(visitor, **query):
    """Every text of the list, following it to its end, and how many requests that took."""
    texts, requests, address = [], 0, visitor.url("memories")
    html = visitor.get(address, query).text
    while True:
        requests += 1
        texts += map(unescape, re.findall(r'<a class="words"[^>]*>(.*?)</a>', html))
        if not (more := re.search(r'class="row more" href="(.*?)"', html)):
            return texts, requests
        html = visitor.get(address + unescape(more[1]), headers={"HX-Request": "true"}).text


def texts(visitor, **query):
    return listed(visitor, **query)[0]


@pytest.fixture
def two_members(bot):
    bot.say(said("I live in Leeds", timezone.now() - timedelta(days=3)))
    bot.public.but(user="kim", user_name="Kim", persona="rin").say("I work as a baker")


@pytest.mark.usefixtures("two_members")
def test_each_filter_narrows_the_list(bot, guild, owner):
    leeds, baker = ["Lives in Leeds"], ["Works as a baker"]
    then = TODAY() - timedelta(days=3)
    assert texts(owner) == baker + leeds
    assert texts(owner, q="LEEDS") == texts(owner, q="lee") == leeds
    assert texts(owner, member=bot.member.pk) == leeds
    assert texts(owner, persona=guild.personas.get(key="rin").pk) == baker
    assert texts(owner, privacy="public") == baker
    assert texts(owner, kind="episode") == ["I work as a baker", "I live in Leeds"]
    assert texts(owner, kind="any", layer="semantic") == baker + leeds
    assert texts(owner, since=then, until=then) == leeds
    assert texts(owner, since=TODAY()) == baker
    assert texts(owner, status="hidden") == []


def test_as_of_shows_what_was_believed_then(bot, owner, monkeypatch):
    earlier = timezone.now() - timedelta(days=2)
    with monkeypatch.context() as patch:
        patch.setattr(timezone, "now", lambda: earlier)
        bot.say("I live in York")
    bot.say("I moved to Leeds")
    assert texts(owner) == ["Lives in Leeds"]
    assert texts(owner, as_of=TODAY() - timedelta(days=1)) == ["Lives in York"]
    assert "Superseded since" in owner.read("memories", as_of=TODAY() - timedelta(days=1))


def test_a_long_list_gives_each_row_once_even_when_many_share_a_time(bot, owner, monkeypatch):
    monkeypatch.setattr(listing, "SHOWN", 3)
    monkeypatch.setattr(listing, "MOST_EXAMINED", 4)
    now = timezone.now()
    lines = [f"this is line number {n}" for n in range(14)]
    bot.send(*(said(line, now - timedelta(hours=n // 5)) for n, line in enumerate(lines)))
    assert sorted(texts(owner, kind="any")) == sorted(lines)


def test_a_rare_match_is_found_in_steps_of_bounded_work(bot, owner, monkeypatch):
    monkeypatch.setattr(listing, "MOST_EXAMINED", 3)
    now, lines = timezone.now(), ["just some ordinary talk"] * 10 + ["the heron came back"]
    bot.send(*(said(line, now - timedelta(hours=n)) for n, line in enumerate(lines)))
    assert listed(owner, kind="any", privacy="secret") == ([], 3)
    assert texts(owner, kind="any", q="herons") == ["the heron came back"]


@pytest.mark.parametrize(
    ("query", "complaint"),
    [
        ({"as_of": "2024-02-30"}, "As believed on: Enter a valid date"),
        ({"until": "9999-12-31"}, "Said until: Ensure this value is less"),
        ({"member": "9" * 30}, "Member: Select a valid choice"),
        ({"kind": "nonsense"}, "Kind: Select a valid choice"),
        ({"q": "a\x00b"}, "Search: Null characters"),
    ],
)
def test_a_bad_filter_is_named(owner, query, complaint):
    assert complaint in owner.read("memories", **query)


def test_a_bad_place_in_a_list_is_refused(owner):
    assert owner.get(owner.url("memories"), {"before": "0001-01-01"}).status_code == 422
    assert owner.get(owner.url("members"), {"page": "9" * 5000}).status_code == 422


def test_a_layer_of_several_kinds_is_listed_in_one_order(operator, owner, monkeypatch):
    monkeypatch.setattr(listing, "SHOWN", 2)
    entered = {"Miku is kind": "core", "Never tease Sam": "commitment", "Miku sings": "core"}
    for text, kind in entered.items():
        operator.add(text, kind=kind)
    assert texts(owner, layer="identity") == [*reversed(entered)]
