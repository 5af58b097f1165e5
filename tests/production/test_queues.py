"""Which work goes first, and that no queue, guild or member can hold up another."""

import threading
from queue import SimpleQueue

import pytest
from django.conf import settings

from console.celery import app
from console.runtime import pool as pools
from memories import tasks
from memories.extraction.conversation import CHUNK
from tests.support.worker import take, work_off


class Pool:
    """The worker's real pool, given jobs that note when they start and can be held up."""

    def __init__(self):
        self.pool, self.started, self.free = (
            pools.QueuePool(app=app),
            SimpleQueue(),
            threading.Event(),
        )
        self.acknowledged = []

    def send(self, queue, name, guild=None, *, held=False):
        def job(*_):
            self.started.put(name)
            if held:
                self.free.wait(30)

        routing = {"routing_key": settings.QUEUE_NAMES[queue]}
        request = {"delivery_info": routing, "args": [name], "guild": guild}
        self.pool.apply_async(
            job,
            ("task", "id", request),
            callback=lambda _: None,
            accept_callback=lambda *_: self.acknowledged.append(name),
        )

    def next(self, count=1):
        return [self.started.get(timeout=30) for _ in range(count)]


@pytest.fixture
def pool():
    pool = Pool()
    yield pool
    pool.free.set()
    pool.pool.stop()


def test_hanging_model_calls_and_bulk_work_hold_up_neither_talk_nor_erasure(pool):
    for queue in ("bulk", "model"):
        for number in range(20):
            pool.send(queue, f"{queue} {number}", held=True)
        pool.next(settings.QUEUE_THREADS[queue])

    pool.send("live", "talk", held=True)
    pool.send("erasure", "erasure")
    assert sorted(pool.next(2)) == ["erasure", "talk"]


def test_guilds_take_turns_and_so_do_the_members_of_one(pool):
    pool.send("bulk", "first", held=True)
    pool.next()
    for member in ["ann"] * 50 + ["bob", "cy"]:
        pool.send("bulk", member, "busy")
    pool.send("bulk", "dee", "quiet")
    pool.free.set()

    assert pool.next(4) == ["ann", "dee", "bob", "cy"]
    assert pool.started.empty()
    assert pool.acknowledged.count("ann") == 50


def test_one_member_takes_one_thread_and_what_they_say_meanwhile_is_not_missed(pool):
    pool.send("live", "ann", held=True)
    pool.next()
    pool.send("live", "ann", held=True)
    pool.send("live", "bob")
    assert pool.next() == ["bob"]

    pool.free.set()
    assert pool.next() == ["ann"]


@pytest.mark.parametrize("ahead", ["live", "erasure"])
def test_bulk_work_gives_way(pool, monkeypatch, ahead):
    monkeypatch.setattr(pools, "LONGEST_WAIT_SECONDS", 30)
    pool.send(ahead, "first", held=True)
    pool.send("bulk", "import")
    pool.send("model", "call")
    assert sorted(pool.next(2)) == ["call", "first"]
    assert pool.started.empty()

    pool.free.set()
    assert pool.next() == ["import"]


def test_bulk_work_does_not_wait_for_ever(pool, monkeypatch):
    monkeypatch.setattr(pools, "LONGEST_WAIT_SECONDS", 0.01)
    pool.send("live", "talk", held=True)
    pool.send("bulk", "import")
    assert sorted(pool.next(2)) == ["import", "talk"]


def test_a_backlog_leaves_the_live_queue_and_is_read_in_steps(bot):
    other = bot.but(guild="other")
    bot.send(
        *["lol"] * 2 * CHUNK, *(f"I love {it}" for it in ["tea", "jam", "figs", "kale", "rice"])
    )
    other.send("I live in Leeds")

    work_off("live")
    assert (bot.texts(), other.texts()) == ([], ["Lives in Leeds"])

    assert work_off("bulk").count("catch_up") >= 3
    assert len(bot.texts()) == 5


def test_the_model_is_called_from_its_own_queue_alone(bot, model, operator):
    operator.post("/settings", settings={"extraction_quiet_seconds": 0})
    bot.send("Out on the farm the goats keep me busy")
    work_off("erasure", "live", "bulk")
    assert model.requests == []

    work_off("model")
    assert len(model.requests) == 1


def test_a_sweep_reaches_a_small_guild_beside_a_large_one(bot, monkeypatch):
    monkeypatch.setattr(tasks, "MEMBERS_PER_SWEEP", 2)
    monkeypatch.setattr(tasks, "GRACE", tasks.GRACE * 0)
    small = bot.but(guild="small")
    for one in [*(bot.but(user=f"user-{number}") for number in range(8)), small]:
        one.send("I live in Leeds")
    while take("live"):  # the broker loses them
        pass

    tasks.sweep()
    work_off()
    assert small.texts() == ["Lives in Leeds"]


@pytest.mark.parametrize(
    ("task", "queue"),
    [
        ("governance.tasks.finish_erasures", "erasure"),
        ("governance.tasks.enforce_retention", "bulk"),
        ("governance.transfer.tasks.run_import", "bulk"),
        ("memories.tasks.consolidate", "bulk"),
        ("memories.tasks.embed", "bulk"),
        ("memories.tasks.ask_model_for_each", "model"),
    ],
)
def test_each_task_goes_to_its_queue(task, queue):
    assert app.amqp.router.route({}, task)["queue"].name == settings.QUEUE_NAMES[queue]
