from datetime import timedelta

from django.utils import timezone

from console.pages.memories.history import difference
from governance.models import AuditEntry
from memories.models import RecallLog
from tests.support.bot import reply, said


def test_the_summary_names_the_source_and_quotes_no_message(bot, owner):
    bot.say("by the way, I live in Leeds")
    summary = owner.read("memory", bot.find("Leeds")["id"])
    assert "learned as Miku" in summary
    assert "Learned from 1 message" in summary
    assert "by the way" not in summary


def test_the_timeline_shows_what_changed_who_changed_it_and_why(bot, owner):
    bot.say("I live in York")
    owner.submit("correct_memory", bot.find("York")["id"], text="Lives in Leeds", reason="Moved")
    current = bot.find("Leeds")["id"]
    owner.submit("bulk_memories", action="secret", selected=current)

    html = owner.get(owner.url("memory_timeline", current)).text
    assert "<del>York</del><ins>Leeds</ins>" in html
    assert "<del>Only in private</del> <ins>Never said</ins>" in html
    assert "Corrected owner just now Lives in York Leeds Moved" in owner.read(
        "memory_timeline", current
    )


def test_a_correction_lists_the_replies_that_were_given_the_wrong_fact(bot, owner):
    bot.say("I live in York")
    recall_id = bot.recall("where do I live?")["recall_id"]
    bot.say(reply("Try the city walls", recall_id=recall_id), reply("Something else entirely"))
    wrong = bot.find("York")
    right = bot.act(wrong, "correct", text="Lives in Leeds", reason="")
    for version in (wrong, right):
        timeline = owner.read("memory_timeline", version["id"])
        assert "Try the city walls" in timeline
        assert "Something else" not in timeline


def test_the_timeline_lists_recalls_back_to_when_it_was_said(bot, owner):
    bot.say(said("I live in York", timezone.now() - timedelta(days=2)))
    recall_id = bot.recall("where do I live?")["recall_id"]
    RecallLog.objects.update(at=timezone.now() - timedelta(days=1))
    html = owner.get(owner.url("memory_timeline", bot.find("York")["id"])).text
    assert owner.url("receipt", recall_id) in html


def test_full_evidence_marks_the_quote_in_its_conversation_and_is_audited(bot, owner):
    bot.say(reply("Where are you based?"), "oh, I live in Leeds", reply("What a fine city"))
    memory_id = bot.find("Leeds")["id"]
    assert (
        "oh, <mark>I live in Leeds</mark>"
        in owner.get(owner.url("memory_evidence", memory_id)).text
    )
    opened = AuditEntry.objects.get(action="evidence.opened")
    assert (opened.actor, opened.details) == (f"user:{owner.user.pk}", {"memory": memory_id})
    assert "Miku just now Where are you based? Sam" in owner.read("memory_evidence", memory_id)


def test_an_erased_memory_keeps_its_lineage_without_its_text(bot, owner):
    bot.say("I live in York")
    successor = bot.act(bot.find("York"), "correct", text="Lives in Leeds", reason="not York")
    bot.forget(successor)
    for view in ("memory", "memory_evidence", "memory_timeline"):
        shown = owner.read(view, successor["id"])
        assert "See the receipt" in shown
        assert "York" not in shown
        assert "Leeds" not in shown
    assert "Lineage" in shown
    assert "Superseded" in shown


def test_long_versions_are_shown_whole_rather_than_compared():
    before, after = "a b " * 4000, "b a " * 4000
    assert difference(before, after) == f"<del>{before}</del><ins>{after}</ins>"
