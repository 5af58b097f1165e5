"""What the embedded service costs in memory and processor time, beside another checkout.

python -m benchmarks.small_server DATA_FOLDER [--beside CHECKOUT]
"""

import time
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any
from uuid import uuid4

from benchmarks import datasets, talking
from benchmarks.scale import chatter, community, footprint, report
from benchmarks.servers import on_sqlite
from benchmarks.service import ROOT, Service, processes_of

TURNS, IDLE_SECONDS, LONG_MESSAGE = 200, 20, 4000
HISTORIES = (600, 30_000)

Lines = Sequence[dict[str, str]]


class Running:
    def __init__(self, service: Service) -> None:
        started = time.monotonic()
        self.server = service.serve()
        self.seconds_to_start = time.monotonic() - started
        self.bot = talking.Reconnecting(service.url, service.key("operator"))

    def megabytes(self) -> float:
        return sum(map(footprint.share_of, processes_of(self.server)))

    def milliseconds(self, work: Callable[[], object]) -> float:
        """Of processor time, in all its processes."""
        before = sum(map(footprint.seconds_used_by, processes_of(self.server)))
        work()
        return 1000 * (sum(map(footprint.seconds_used_by, processes_of(self.server))) - before)

    def store(self, scope: dict[str, Any], lines: Lines) -> None:
        talking.send(self.bot, scope, lines)
        talking.settle(self.bot, scope)

    def store_singly(self, scope: dict[str, Any], lines: Lines) -> None:
        for line in _as_new(lines):
            talking.send(self.bot, scope, [line])
            time.sleep(0.1)  # so that the worker reads each alone
        talking.settle(self.bot, scope)

    def talk(self, scope: dict[str, Any], lines: Lines) -> None:
        asking, answering = (
            [one for one in _as_new(lines) if one["role"] == role] for role in ("user", "persona")
        )
        for said, reply in zip(asking[:TURNS], answering[:TURNS], strict=True):
            reply["recall_id"] = self.bot.post("/recall", scope | {"text": said["text"]})[
                "recall_id"
            ]
            self.bot.post("/verify", scope | {"draft": reply["text"]})
            self.bot.post("/messages", scope | {"messages": [said, reply]})
        talking.settle(self.bot, scope)


def _as_new(lines: Lines) -> list[dict[str, str]]:
    return [{"id": uuid4().hex, "role": one["role"], "text": one["text"]} for one in lines]


def of_talk(service: Service, chats: Sequence[datasets.Conversation]) -> dict[str, float]:
    """The last chat is not stored: it gives the live turns."""
    running, (*stored, live) = Running(service), chats
    running.store(live.scope("warm"), live.messages[-20:])
    backlog = sum(
        running.milliseconds(partial(running.store, c.scope(), c.messages)) for c in stored
    )
    turns = running.milliseconds(partial(running.talk, stored[-1].scope(), live.messages))
    figures = {
        "Megabytes (summed PSS)": running.megabytes(),
        "CPU ms for a live turn": turns / TURNS,
        "CPU ms for a message of a backlog": backlog / sum(len(one.messages) for one in stored),
        "Seconds for the first start": running.seconds_to_start,
        "Storing long messages, with a block against none": _cost_of_a_block(running, live),
    }
    service.stop()
    again = Running(service)
    time.sleep(IDLE_SECONDS / 2)
    idle = again.milliseconds(partial(time.sleep, IDLE_SECONDS))
    return figures | {
        "Seconds for a later start": again.seconds_to_start,
        "CPU seconds in an idle minute": idle / 1000 * 60 / IDLE_SECONDS,
    }


def _cost_of_a_block(running: Running, chat: datasets.Conversation) -> float:
    bot, plain, blocking = running.bot, chat.scope("plain"), chat.scope("blocking")
    fact = bot.post("/memories", blocking | {"kind": "fact", "text": "Collects antique thimbles"})
    talking.settle(bot, blocking)  # so that the block has its meaning
    bot.post(f"/memories/{fact['id']}/forget", blocking | {"mode": "block"})
    whole = " ".join(one["text"] for one in chat.messages)
    pieces = (whole[at : at + LONG_MESSAGE] for at in range(0, len(whole), LONG_MESSAGE))
    seconds: list[float] = []
    for scope in [plain, blocking] * 2:
        five = [{"role": "user", "text": f"{uuid4().hex} {next(pieces)}"} for _ in range(5)]
        seconds.append(talking.send(bot, scope, _as_new(five)))
        talking.settle(bot, scope)
    return median(seconds[1::2]) / median(seconds[::2])


def of_a_new_message(service: Service, history: int, lines: Lines) -> float:
    """CPU ms. The history is generated talk, and the new messages are real."""
    community.grow(service, members=1, held=0, wanted=history * chatter.SITTING // chatter.MESSAGES)
    running, scope = Running(service), chatter.scope(0)
    running.store_singly(scope, lines[-20:])
    return running.milliseconds(partial(running.store_singly, scope, lines[:TURNS])) / TURNS


def main() -> None:
    parser = ArgumentParser("python -m benchmarks.small_server", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds real-chats.json")
    parser.add_argument("--beside", type=Path, help="a checkout of another version")
    parser.add_argument("--only", choices=["talk", "growth"])
    asked = parser.parse_args()
    chats = datasets.read_all(asked.data)["Real chats"]
    if asked.only != "growth":
        checkouts, measured = [ROOT, *filter(None, [asked.beside])], []
        for checkout in checkouts:
            with on_sqlite(checkout) as service:
                measured.append(of_talk(service, chats))
        rows = ([what, *(one[what] for one in measured)] for what in measured[0])
        report.table("The embedded service", ["", *(one.name for one in checkouts)], rows)
    if asked.only != "talk":
        costs = []
        for history in HISTORIES:
            with on_sqlite() as service:
                costs.append(of_a_new_message(service, history, chats[-1].messages))
        heading, row = [*HISTORIES, "Ratio"], [*costs, costs[1] / costs[0]]
        report.table("CPU ms for a new message, by history", heading, [row])


if __name__ == "__main__":
    main()
