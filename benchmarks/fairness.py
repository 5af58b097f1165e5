"""What one member's backlog, and then their erasure, costs a newcomer in another guild.

    python -m benchmarks.fairness [--messages 2000 20000] [--servers]

Each figure is a ratio to the same request on the same service, a moment before and at rest.
"""

import sys
import time
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from random import Random
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from benchmarks.scale import chatter, footprint, report
from benchmarks.servers import Postgres, Redis
from benchmarks.service import Client, Service, eventually, processes_of

BATCH = 500
TRIALS_AT_REST = 40
MOST_TRIALS = 100
LIMITS = {"A fact is there": 3, "A write": 5, "A newcomer's recall": 5}
Timings = dict[str, list[float]]


class Bystander:
    """In a guild of their own. Every trial is a member's first contact."""

    def __init__(self, service: Service, key: str) -> None:
        self.bot, self.random = Client(service.url, key), Random(0)

    def fact(self) -> dict[str, float]:
        scope, started = self._newcomer(), time.perf_counter()
        self._say(scope)
        while not self.bot.get("/memories", guild="quiet", user=scope["user"], kind="fact")[
            "items"
        ]:
            time.sleep(0.02)
        return {"A fact is there": time.perf_counter() - started}

    def requests(self) -> dict[str, float]:
        started = time.perf_counter()
        self.bot.post("/recall", self._newcomer() | {"text": "where do I live?"})
        recalled = time.perf_counter()
        self._say(self._newcomer())
        return {
            "A newcomer's recall": recalled - started,
            "A write": time.perf_counter() - recalled,
        }

    def repeat(
        self, trial: Callable[[], dict[str, float]], goes_on: Callable[[int], bool]
    ) -> Timings:
        """At least once, and with uneven pauses, so as not to fall into step with the worker."""
        timings, count = defaultdict(list), 0
        while not count or goes_on(count):
            for name, seconds in trial().items():
                timings[name].append(seconds)
            count += 1
            time.sleep(self.random.uniform(0.05, 0.2))
        return timings

    def _newcomer(self) -> dict[str, Any]:
        room = {"id": "lounge", "kind": "public"}
        return {"guild": "quiet", "user": uuid4().hex, "persona": "miku", "room": room}

    def _say(self, scope: dict[str, Any]) -> None:
        message = {"id": uuid4().hex, "role": "user", "text": "I live in Leeds"}
        self.bot.post("/messages", scope | {"messages": [message]})


def post_history(bot: Client, scope: dict[str, Any], count: int) -> None:
    random = Random(count)
    texts = [
        chatter.sentence(random) if number % 10 else f"I like {chatter.name(random)}"
        for number in range(count)
    ]
    messages = [{"id": str(n), "role": "user", "text": text} for n, text in enumerate(texts)]
    for start in range(0, count, BATCH):
        bot.post("/messages", scope | {"messages": messages[start : start + BATCH]})


def erase(bot: Client, scope: dict[str, Any]) -> None:
    receipt = bot.post("/members/erase", {"guild": scope["guild"], "user": scope["user"]})
    assert not bot.post("/recall", scope | {"text": "what do I like?"})["items"], receipt


def measure(service: Service, key: str, count: int) -> list[list[Any]]:
    other, busy, scope = Bystander(service, key), Client(service.url, key), chatter.scope(count)

    def at_rest(trial: Callable[[], dict[str, float]]) -> Timings:
        eventually(lambda: not service.backlog(), seconds=3600)
        return other.repeat(trial, lambda done: done < TRIALS_AT_REST)

    other.repeat(lambda: other.requests() | other.fact(), lambda done: done < 3)  # warms it up
    usual = at_rest(other.fact)
    report.progress(f"posting {count:,} messages")
    post_history(busy, scope, count)
    loaded = other.repeat(other.fact, lambda done: done < MOST_TRIALS and service.backlog() > 5)

    usual |= at_rest(other.requests)
    report.progress("erasing them")
    with ThreadPoolExecutor(1) as thread:
        erasing = thread.submit(erase, busy, scope)
        loaded |= other.repeat(
            other.requests,
            lambda _: not erasing.done() or service.backlog("erasures") > 0,
        )
        erasing.result()

    rows = []
    for name, seconds in loaded.items():
        base, figures = report.median_ms(usual[name]), [report.median_ms, report.p95_ms]
        ratios = [figure(seconds) / figure(usual[name]) for figure in figures]
        rows.append([name, count, len(seconds), base, *ratios, max(seconds) * 1000])
    return rows


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, nargs="+", default=[2000, 20_000])
    parser.add_argument("--servers", action="store_true", help="on PostgreSQL and Redis")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder, servers = stack.enter_context(TemporaryDirectory()), {}
        if options.servers:
            servers["postgres"] = stack.enter_context(Postgres()).url
            servers["redis"] = stack.enter_context(Redis()).url
        service = stack.enter_context(Service(folder, **servers, METRICS_TOKEN="token"))
        service.run("models", "pull")
        server, key = service.serve(), service.key()
        rows = [row for count in options.messages for row in measure(service, key, count)]
        held = sum(map(footprint.share_of, processes_of(server)))
    heading = ["Beside a backlog or an erasure", "Messages", "Trials", "Usual median, ms"]
    heading += ["Median, × usual", "95th percentile, × usual", "Slowest, ms"]
    report.table("Fairness, with the encoder on", heading, rows)
    for name, count, _, _, median, p95, _ in rows:
        claim = f"{name.lower()} within {LIMITS[name]} times the usual, at {count:,} messages"
        report.target(claim, is_met=max(median, p95) <= LIMITS[name])
    report.target(f"the service under 1.5 GB: {held:,.0f} MB (PSS)", is_met=held < 1500)
    sys.exit(bool(report.missed))


if __name__ == "__main__":
    main()
