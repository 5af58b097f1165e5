import re

import pytest

from tests.support.bot import reply
from tests.support.stores import places_holding
from tests.support.visitor import Visitor, words_of


@pytest.fixture
def sam(bot):
    bot.say("My sister Nora lives in Zennor", reply("I promise to bring you a riddle"))
    bot.but(persona="rin").say("I work as a baker")
    return bot.member.pk


@pytest.mark.parametrize("search", ["élo", "@Élodie", " 4711 ", "<@4711>", "(e."])
def test_a_member_is_found_as_a_person_would_type_or_paste_them(bot, owner, sam, search):
    bot.but(user="4711", user_name="Élodie (e.g.)").say("good morning to you")
    for shown in (owner.read("members", q=search), owner.read("pick_member", find=search)):
        assert "Élodie" in shown
        assert "Sam" not in shown


def test_the_page_gathers_what_is_known(owner, sam):
    shown = owner.read("member", sam)
    assert "Works as a baker" in shown
    assert "riddle Promise" in shown
    assert "Zennor: home of Nora" in shown
    assert "History with 💬 Rin Set closeness Clear history Closeness Stranger Trust 32%" in shown
    assert "Message 3 Fact 3 Promise 1" in shown


def test_a_promise_is_closed_and_reopened(bot, owner, sam):
    promise = bot.find("riddle", kind="promise")["id"]
    owner.submit("close_memory", promise)
    assert "Open promises" not in owner.read("member", sam)
    owner.submit("reopen_memory", promise)
    assert "Open promises" in owner.read("member", sam)


def test_closeness_is_set_and_then_left_to_grow(guild, owner, sam):
    address = f"{owner.url('relationship', sam)}?persona={guild.personas.get(key='rin').pk}"
    owner.post(address, {"closeness": 3, "trust": 0.8})
    assert "Closeness Close Set Trust 80% Set" in owner.read("member", sam)
    assert owner.post(address, {"trust": "nan"}).status_code == 422
    owner.post(address)
    assert "Close Set" not in owner.read("member", sam)


def test_nothing_is_stored_between_pausing_and_resuming(bot, owner, sam):
    owner.submit("pause_member", sam)
    bot.say("I live in Hull")
    owner.submit("resume_member", sam)
    bot.say("I have a dog named Fleur")
    assert places_holding("Hull") == []
    assert bot.find("Fleur")


def test_a_link_is_made_only_on_request_and_opens_their_page(owner, sam):
    assert "/link/" not in owner.read("member_link", sam)
    [link] = re.findall(r"http\S+/link/\S+/", words_of(owner.submit("member_link", sam)))
    assert "Works as a baker" in words_of(Visitor().post(link, follow=True))


def test_clearing_one_personas_history_spares_the_others(bot, guild, owner, sam):
    owner.post(f"{owner.url('erase_member', sam)}?persona={guild.personas.get(key='miku').pk}")
    assert bot.texts() == ["Works as a baker"]


@pytest.mark.parametrize("persona", ["", "0", "miku"])
def test_an_unknown_persona_never_means_everything(bot, owner, sam, persona):
    assert owner.post(f"{owner.url('erase_member', sam)}?persona={persona}").status_code == 404
    assert len(bot.texts()) == 3


def test_erasing_a_member_ends_at_the_receipt(bot, administrator, sam):
    assert "4 memories 3 messages" in administrator.read("erase_member", sam)
    receipt = administrator.submit("erase_member", sam, pause="on", reason="Asked to").url
    assert places_holding("Zennor") == []
    assert bot.member.paused
    assert receipt in administrator.get(administrator.url("member", sam)).text


def test_a_member_of_another_guild_and_the_commons_have_no_page(bot, guild, owner):
    other = bot.but(guild="elsewhere")
    other.say("good morning to you")
    for member in (other.member, guild.owner):
        assert owner.get(owner.url("member", member.pk)).status_code == 404
        assert owner.submit("erase_member", member.pk).status_code == 404
