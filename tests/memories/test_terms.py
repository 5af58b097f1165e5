"""Stored terms give no word back, and the analyser's rules can change under what it stored."""

import zlib

import pytest
from django.core.management import call_command

from memories.language.terms import term_ids, terms
from memories.models import Memory, SearchEntry, Tombstone
from memories.privacy import tombstones
from memories.privacy.fingerprints import stems_in
from tests.support.bot import reply, said
from tests.support.stores import ledger_breaks, places_holding

LONG_AGO = "2024-01-01T10:00Z"


def test_terms_depend_on_the_installations_key(settings):
    [first] = term_ids(["newt"])
    settings.LEDGER_KEY = "another"
    assert first not in (*term_ids(["newt"]), zlib.crc32(b"newt"))


@pytest.mark.parametrize(
    ("one", "other"),
    [("thé", "the"), ("má", "ma"), ("año", "ano"), ("мой", "мои"), ("がき", "かき")],
)
def test_an_accent_that_makes_another_word_counts(one, other):
    assert stems_in(one) != stems_in(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("café", "cafe"),
        ("Zürich", "zurich"),
        ("Málaga", "malaga"),
        ("ёлка", "елка"),
        ("مُحَمَّد", "محمد"),
    ],
)
def test_an_accent_that_people_leave_off_does_not(one, other):
    assert terms(one) == terms(other)


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        ("São Paulo", "Sao Paulo"),
        ("Hà Nội", "ha noi"),
        ("Côte d'Or", "cote"),
        ("Sao Paulo", "São Paulo"),
    ],
)
def test_a_search_finds_a_name_with_or_without_its_accents(
    operator, without_encoder, stored, typed
):
    without_encoder()
    operator.say(said(f"greetings from {stored}", LONG_AGO), said("the train was late", LONG_AGO))
    found = operator.memories(kind="episode", q=typed, user=...)
    assert [one["text"] for one in found] == [f"greetings from {stored}"]
    assert stored in operator.recall(typed)["items"][0]["text"]


@pytest.mark.parametrize(
    ("fact", "typed"), [("São Paulo", "sao paulo"), ("Sao Paulo", "São Paulo")]
)
def test_erasing_a_name_reaches_its_other_spelling(bot, fact, typed):
    bot.say(f"I live in {fact}", reply("Nice"), "what is new?", reply(f"How is {typed} today?"))
    bot.forget(bot.find("Lives in"))
    assert places_holding("aulo") == []


def test_tea_in_french_is_found_and_blocked_without_touching_english(bot):
    bot.say(said("j'adore le thé", LONG_AGO), said("the train was late", LONG_AGO))
    assert bot.recall("thé")["items"][0]["text"] == "j'adore le thé"
    bot.forget(bot.find("thé", "episode"), "block")
    bot.say("the bus was late too")
    assert bot.texts("episode") == ["the bus was late too", "the train was late"]


@pytest.mark.parametrize("form", ["개를", "개가", "개는", "개에게"])
def test_a_korean_particle_hides_no_word(form):
    assert stems_in("개") <= stems_in(f"우리 {form} 좋아해요")


def test_a_tombstone_of_the_first_analyser_still_blocks(bot):
    bot.say("hello there, how are things")
    key = tombstones.key_of(bot.member)
    digests = sorted(tombstones._digests(key, stems_in("thé matcha", analyser=1)))
    Tombstone.objects.create(member=bot.member, tell=[digests, digests, []])

    bot.say("un thé matcha")

    assert places_holding("matcha") == []


def test_a_tombstone_of_the_second_analyser_still_blocks(bot):
    bot.say("hello there, how are things")
    digests = sorted(tombstones._digests(tombstones.key_of(bot.member), ["чаика"]))
    sealed = {"analyser": 2, "core": digests, "rare": digests, "cues": []}
    Tombstone.objects.create(member=bot.member, tell=sealed)

    bot.say("вчера прилетела чайка")

    assert places_holding("чайка") == []


def test_terms_of_an_earlier_analyser_are_made_again_on_upgrade(bot):
    bot.say(said("I keep newts", LONG_AGO))
    current = list(SearchEntry.objects.order_by("pk").values_list("terms", "analyser"))
    SearchEntry.objects.update(terms=str(zlib.crc32(b"newt")), analyser=1)

    call_command("migrate", verbosity=0)

    assert list(SearchEntry.objects.order_by("pk").values_list("terms", "analyser")) == current
    assert ledger_breaks() == []


def test_a_memory_is_found_by_any_of_thousands_of_terms(bot):
    bot.send("the heron came back", "the train was late")
    wanted = [*range(3000), *term_ids(["heron"])]
    found = Memory.objects.filter(search__terms__has_any=wanted)
    assert [one.body for one in found] == ["the heron came back"]
