"""Recall in a room of many speakers against a lone member's, with a write before each.

python -m benchmarks.large_room one-room.json
"""

from argparse import ArgumentParser
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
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

LONE_MESSAGES, ROUNDS = 600, 200
PRESENT = 5  # how many members talk at a time
BETWEEN_MESSAGES = timedelta(seconds=30)
GUILD = {"guild": "large", "persona": "bot"}
ROOM = GUILD | {"room": {"id": "lounge", "kind": "public"}}
LONE = GUILD | {"room": {"id": "dm", "kind": "dm"}, "user": "lone", "user_name": "Lone"}


def talk(source: Conversation, count: int, members: int) -> Iterator[dict[str, Any]]:
    """Its lines over and over, among members who each take the name of one of its speakers."""
    chance, start = Random(0), datetime.now(UTC) - count * BETWEEN_MESSAGES
    names = sorted({message["user"] for message in source.messages})
    for number, message in enumerate(islice(cycle(source.messages), count)):
        member = (number // talking.BATCH * PRESENT + chance.randrange(PRESENT)) % members
        yield {
            "id": str(number),
            "role": "user",
            "user": f"member-{member}",
            "user_name": names[member] if member < len(names) else f"Guest{member}",
            "text": message["text"],
            "sent_at": (start + number * BETWEEN_MESSAGES).isoformat(),
        }


def measure(bot: Client, source: Conversation, count: int, members: int) -> None:
    bot.post("/settings", {"guild": GUILD["guild"], "settings": {"community_memory": "room"}})
    said = list(talk(source, count, members))
    talking.send(bot, ROOM, said)
    own = [{key: one[key] for key in ("id", "role", "text", "sent_at")} for one in said]
    talking.send(bot, LONE, own[-LONE_MESSAGES:])
    speakers = sorted({one["user"] for one in said})
    for user in (*speakers, LONE["user"]):
        talking.settle(bot, GUILD | {"user": user})

    chance, lone, shared = Random(0), [], []
    for question in islice(cycle(source.questions), ROUNDS):
        line = {"id": uuid4().hex, "role": "user", "text": chance.choice(said)["text"]}
        talking.send(bot, LONE, [line])
        talking.settle(bot, LONE)
        lone.append(talking.recall(bot, LONE, question.text).seconds)
        writer, asker = chance.sample(speakers, 2)
        talking.send(bot, ROOM, [line | {"user": writer}])
        talking.settle(bot, GUILD | {"user": writer})
        shared.append(talking.recall(bot, ROOM | {"user": asker}, question.text).seconds)
    alone, together = 1000 * median(lone), 1000 * median(shared)
    print(f"A lone member with {LONE_MESSAGES:,} messages: {alone:.1f} ms")
    print(
        f"A room of {count:,} messages by {len(speakers):,} members: {together:.1f} ms "
        f"({together / alone:.2f} times); its first recall: {shared[0]:.1f} s"
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--members", type=int, default=1000)
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args()
    [source] = datasets.one_room(options.data)
    with on_postgresql() if options.postgresql else on_sqlite() as service:
        service.serve()
        bot = Client(service.url, service.key())
        measure(bot, source, options.messages, options.members)


if __name__ == "__main__":
    main()
