"""Nothing slow is done under a lock, since on SQLite the lock is everyone's."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import re2
from django.db import connection

from console.celery import app
from memories.backends import encoder
from memories.extraction import forgetting, readers, rule_pass
from memories.ingest import intake
from memories.privacy import reach
from memories.recall.triggers import Matcher, Trigger
from memories.writeback import pruning
from tests.support.bot import reply
from tests.support.sittings import sitting


@pytest.fixture
def locked_during(monkeypatch):
    """For each call of a function from now on, whether a transaction was open."""

    def watch(module, name):
        calls, function = [], getattr(module, name)

        def watched(*arguments, **options):
            calls.append(connection.in_atomic_block)
            return function(*arguments, **options)

        monkeypatch.setattr(module, name, watched)
        return calls

    return watch


def test_the_encoder_is_never_called_under_a_lock(operator, locked_during):
    encoded = locked_during(encoder, "encode")
    sitting(operator, 3, "I live in Leeds", "> Lovely!", "I keep newts", "I am afraid of heights")
    recalled = operator.recall("where do I live?")
    operator.say("where do I live?", reply("In Leeds", recall_id=recalled["recall_id"]))
    operator.act(operator.find("Leeds"), "correct", text="Lives in York")
    operator.forget(operator.add("Collects antique thimbles"), "block")
    operator.say("I collect antique thimbles", "I moved to Hull", "Forget what I said about newts")
    assert encoded
    assert not any(encoded)


def test_a_request_to_forget_is_planned_outside_the_lock(bot, locked_during):
    bot.say("I keep newts in a tank", reply("Newts are lovely"), "My newts ate a worm")
    planned = locked_during(reach, "of_memories")
    bot.say("Forget what I said about newts")
    assert planned == [False]
    assert "tank" not in bot.recall("newts", limit=9)["context"]


def test_a_long_batch_is_stored_in_steps(bot, locked_during):
    steps = locked_during(intake, "open_ledger")
    assert bot.send(*(f"{number} " + "long tale " * 790 for number in range(20)))["accepted"] == 20
    assert steps == [False] * 3


def test_no_pattern_is_compiled_for_a_message(locked_during):
    matcher = Matcher([Trigger(keywords=[rf"/\bitem{number}s?\b/"]) for number in range(200)])
    compiled = locked_during(re2, "compile")
    assert matcher.fired("two item150s", {"user": "Sam", "char": "Miku"}) == [150]
    assert compiled == []


def test_two_readers_of_one_member_do_not_read_a_message_twice(bot, locked_during):
    bot.send(*(f"tale number {number} of the harbour" for number in range(120)))
    read = locked_during(readers, "read")

    def process(member):
        rule_pass.run(member)
        connection.close()

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(process, [bot.member, bot.member]))
    assert len(read) == 120


@pytest.mark.skipif(connection.vendor != "sqlite", reason="it counts SQLite's instructions")
class TestAsHistoryGrows:
    """Counted, and not timed: a search of the history would take four times the instructions."""

    @staticmethod
    def growth(bot, work, *, only_locked):
        def cost_after(messages):
            for _ in range(messages // 80):
                bot.say(*["the harbour was quiet", reply("It often is.")] * 40)
            counted = []
            sqlite = connection.connection
            sqlite.set_progress_handler(lambda: counted.append(sqlite.in_transaction), 20)
            try:
                work()
            finally:
                sqlite.set_progress_handler(None, 0)
            return sum(counted) if only_locked else len(counted)

        cost_after(240)  # more than any search under a lock looks back
        few, many = cost_after(0), cost_after(800)
        assert few
        return many / few

    def test_a_turn_does_no_more_under_the_lock(self, bot):
        bot.forget(bot.add("Keeps axolotls"), "hide")

        def turn():
            recall_id = bot.recall("what about the harbour?")["recall_id"]
            bot.say("we walked past the harbour", reply("Lovely.", recall_id=recall_id))
            bot.say(reply("How are your axolotls?"))

        assert self.growth(bot, turn, only_locked=True) < 1.5

    def test_the_sweeps_do_no_more(self, bot, settings):
        app.loader.import_default_modules()
        often = [
            app.tasks[name]
            for name, entry in settings.CELERY_BEAT_SCHEDULE.items()
            if entry["options"]["expires"] <= 30
        ]
        assert self.growth(bot, lambda: [task() for task in often], only_locked=False) < 1.5


def test_a_request_to_forget_much_is_done_in_steps_and_undone_in_one(bot, locked_during):
    bot.say("I keep newts", *(f"newts, part {number} of the tale" for number in range(60)))
    steps = locked_during(forgetting, "open_ledger")
    bot.say("Forget what I said about newts")
    assert steps == [False] * 2
    assert bot.texts("episode") == bot.texts() == []
    bot.act(bot.find("newts", status="hidden"), "unhide")
    assert len(bot.texts("episode")) == 62


def test_a_request_that_is_edited_between_its_steps_hides_nothing(bot, monkeypatch):
    bot.say("I keep newts", *(f"newts, part {number} of the tale" for number in range(40)))
    prepare = forgetting.prepare

    def prepare_and_edit(*arguments):
        prepared = prepare(*arguments)
        assert bot.memories(status="hidden", kind="episode")
        bot.post("/messages/edit", id="asking", text="lovely weather today")
        return prepared

    monkeypatch.setattr(forgetting, "prepare", prepare_and_edit)
    bot.say({"id": "asking", "text": "Forget what I said about newts"})
    assert bot.memories(status="hidden", kind="episode") == []


def test_history_over_a_lowered_limit_is_pruned_in_steps(operator, locked_during, monkeypatch):
    monkeypatch.setattr(pruning, "MOST_IN_A_STEP", 3)
    for place in range(17):
        operator.add(f"We climbed hill number {place}", "shared_experience")
    operator.post("/settings", settings={"character_memory_max_memories": 10})
    steps = locked_during(pruning, "prune")
    operator.post("/process", consolidate=True)
    assert (len(steps), len(operator.texts("shared_experience"))) == (3, 10)
