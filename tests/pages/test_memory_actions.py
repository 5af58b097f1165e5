import re
from html import unescape

import pytest

from console.pages.memories import bulk
from memories.models import Memory
from tests.support.stores import ledger_breaks, places_holding
from tests.support.visitor import words_of


@pytest.fixture
def leeds(bot):
    bot.say("I live in Leeds and I play the oboe")
    return bot.find("Leeds")["id"]


def undo(visitor, response):
    [address] = re.findall(r'<form[^>]* action="([^"]*(?:unhide|reopen|undo)[^"]*)"', response.text)
    return visitor.post(unescape(address))


def test_what_staff_add_is_recalled(bot, owner, leeds):
    form = {"member": bot.member.pk, "kind": "fact", "privacy": "private", "text": "Keeps bees"}
    owner.submit("add_memory", **form)
    assert "Keeps bees" in bot.prompt("do I keep bees?")


def test_a_refusal_shows_beside_its_field_and_keeps_what_was_typed(bot, owner, leeds):
    form = {"member": bot.member.pk, "kind": "promise", "privacy": "private", "text": "A riddle"}
    answer = owner.submit("add_memory", **form)
    assert answer.status_code == 422
    assert answer.context["form"].errors == {
        "persona": ["This kind of memory belongs to a persona."]
    }
    assert "A riddle" in answer.text


def test_correcting_in_a_list_answers_with_the_new_row(bot, owner, leeds):
    answer = owner.submit("correct_memory", leeds, htmx=True, text="Lives in Hull")
    assert words_of(answer).strip().startswith("Lives in Hull Sam")
    assert "Leeds" not in bot.prompt("where do I live?")


def test_a_second_correction_from_a_stale_page_is_refused(bot, owner, leeds):
    owner.submit("correct_memory", leeds, text="Lives in Hull")
    assert "is superseded" in words_of(owner.submit("correct_memory", leeds, text="Lives in Bath"))
    assert bot.find("Lives")["text"] == "Lives in Hull"


def test_a_browsers_line_endings_are_no_correction(bot, owner):
    memory = bot.add("Keeps bees\nand hens")
    answer = owner.submit("correct_memory", memory["id"], text="Keeps bees\r\nand hens")
    assert "same as before" in words_of(answer)


def test_privacy_and_protection_are_changed_together(owner, leeds):
    settings = {"min_closeness": 0, "min_trust": 0, "importance": 0.9, "protected": "on"}
    owner.submit("adjust_memory", leeds, privacy="secret", **settings)
    changed = Memory.objects.values_list("privacy", "protected", "importance").get(pk=leeds)
    assert changed == ("secret", True, 0.9)


def test_hiding_can_be_undone_from_its_notice(bot, owner, leeds):
    page = owner.post(owner.url("forget_memory", leeds), {"mode": "hide"}, follow=True)
    assert "Leeds" not in bot.prompt("where do I live?")
    undo(owner, page)
    assert "Lives in Leeds" in bot.prompt("where do I live?")


def test_erasure_is_previewed_first_and_leaves_nothing(bot, owner, leeds):
    assert "[erased] and I play the oboe" in owner.read("forget_memory", leeds)
    assert places_holding("Leeds")
    owner.submit("forget_memory", leeds, mode="erase")
    assert places_holding("Leeds") == []
    assert ledger_breaks() == []


def test_what_is_blocked_is_not_learned_again(bot, owner, leeds):
    owner.submit("forget_memory", leeds, mode="block")
    bot.say("I live in Leeds")
    assert "Lives in Leeds" not in bot.texts()


def test_an_action_returns_to_the_list_with_its_filters(owner, leeds):
    here = owner.url("memories") + "?q=leeds"
    headers = {"HX-Request": "true", "HX-Current-URL": f"http://testserver{here}"}
    answer = owner.post(owner.url("forget_memory", leeds), {"mode": "hide"}, headers=headers)
    assert answer["HX-Redirect"] == here


def test_a_bulk_action_reports_what_it_skipped_and_undoes_only_what_it_did(bot, owner, leeds):
    hidden, wrong = bot.add("Keeps bees"), bot.add("Drives a tram")
    bot.forget(hidden, "hide")
    bot.forget(wrong)
    answer = owner.submit(
        "bulk_memories", action="hide", selected=[leeds, hidden["id"], wrong["id"]]
    )
    report = words_of(answer)
    assert "1 memory hidden, along with 1 message. 2 skipped." in report
    assert "Keeps bees It needed no change. Erased This memory is erased." in report

    undo(owner, answer)
    assert bot.texts(status="hidden") == ["Keeps bees"]


def test_more_rows_than_an_address_holds_are_hidden_and_given_back(bot, owner):
    bot.send(*(f"the heron on post {number} was back" for number in range(120)))
    selected = [one["id"] for one in bot.memories(kind="episode")]
    form = {"action": "hide", "selected": selected}
    page = owner.post(owner.url("bulk_memories"), form, follow=True)
    assert "120 messages hidden." in words_of(page)
    assert bot.texts("episode") == []
    undo(owner, page)
    assert len(bot.texts("episode")) == 120


def test_only_the_last_few_bulk_actions_can_be_undone(bot, owner, leeds, monkeypatch):
    monkeypatch.setattr(bulk, "MOST_UNDOABLE", 1)
    first, _ = (
        owner.post(owner.url("bulk_memories"), {"action": one, "selected": leeds}, follow=True)
        for one in ("protect", "hide")
    )
    assert "too late to undo" in words_of(undo(owner, first))


def test_a_ticked_mention_is_reworded_only_as_it_was_shown(bot, owner):
    home, trip = bot.add("Lives in Leeds"), bot.add("Cycles around Leeds on Sundays")
    offered = owner.open_form("correct_memory", home["id"]).send(text="Lives in Hull")
    assert "Nothing is saved yet" in offered.words
    shown = offered.tick("plan_also").send(preview=1)
    refused = shown.send(text="Lives in Bath")
    assert "no longer what was shown" in refused.words
    assert bot.texts() == [trip["text"], home["text"]]
    assert refused.send().status == 302
    assert bot.texts() == ["Cycles around Bath on Sundays", "Lives in Bath"]


def test_bulk_erasure_waits_for_confirmation_and_counts_overlaps_once(bot, owner):
    bot.say("I live in Zennor")
    both = [bot.find("Zennor", kind=kind)["id"] for kind in ("episode", "fact")]
    assert "1 memory 1 message" in words_of(
        owner.submit("bulk_memories", action="erase", selected=both)
    )
    assert bot.texts() == ["Lives in Zennor"]

    form = {"action": "erase", "selected": both, "confirmed": "yes"}
    assert "1 memory and 1 message erased" in words_of(
        owner.post(owner.url("bulk_memories"), form, follow=True)
    )
    assert places_holding("Zennor") == []


def test_a_bulk_action_with_a_memory_of_another_guild_does_nothing(bot, owner, leeds):
    foreign = bot.but(guild="elsewhere").add("Keeps bees")["id"]
    assert (
        owner.submit("bulk_memories", action="hide", selected=[leeds, foreign]).status_code == 404
    )
    assert not Memory.objects.filter(status="hidden")


@pytest.mark.parametrize("form", [{}, {"action": "hide"}, {"action": "hide", "selected": "x"}])
def test_a_malformed_bulk_action_is_refused(owner, form):
    assert owner.submit("bulk_memories", **form).status_code == 422
