"""Recall in a room of many speakers against a lone member's, with a write before each.

python -m benchmarks.scale.room one-room.json [--postgresql]
"""

import subprocess
import sys
from argparse import ArgumentParser
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median
from typing import Any
from uuid import uuid4

from benchmarks import datasets, talking
from benchmarks.datasets import Conversation
from benchmarks.servers import on_postgresql, on_sqlite
from benchmarks.service import Client

LONE_MESSAGES, ROUNDS = 600, 100
GUILD = {"guild": "large", "persona": "bot"}
ROOM = GUILD | {"room": {"id": "lounge", "kind": "public"}}
LONE = GUILD | {"room": {"id": "dm", "kind": "dm"}, "user": "lone"}
FILL = "import django; django.setup(); from benchmarks.scale.room_filling import main; main()"


def measure(bot: Client, source: Conversation, members: int) -> None:
    def recall_after_a_write(writer: dict[str, Any], asker: dict[str, Any], asked: str) -> float:
        line = {"id": uuid4().hex, "role": "user", "text": chance.choice(source.messages)["text"]}
        talking.send(bot, writer | {"user_name": writer["user"]}, [line])
        talking.settle(bot, writer)
        return talking.recall(bot, asker | {"user_name": asker["user"]}, asked).seconds

    chance, lone, shared = Random(0), [], []
    for question in islice(cycle(source.questions), 0, 9 * ROUNDS, 9):
        lone.append(recall_after_a_write(LONE, LONE, question.text))
        writer, asker = (ROOM | {"user": f"member-{n}"} for n in chance.sample(range(members), 2))
        shared.append(recall_after_a_write(writer, asker, question.text))
    alone, together = 1000 * median(lone), 1000 * median(shared)
    print(f"A lone member with {LONE_MESSAGES:,} messages: {alone:.1f} ms")
    print(f"The room: {together:.1f} ms, or {together / alone:.2f} times that")
    print(f"The room's first recall: {shared[0]:.1f} s")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--members", type=int, default=1000)
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args()
    [source] = datasets.one_room(options.data)
    with on_postgresql() if options.postgresql else on_sqlite() as service:
        service.run("migrate")
        sizes = map(str, [options.data.resolve(), options.messages, options.members])
        subprocess.run([sys.executable, "-c", FILL, *sizes], env=service.environment, check=True)
        service.serve()
        measure(Client(service.url, service.key()), source, options.members)


if __name__ == "__main__":
    main()
