"""How recall time grows with one member's memories, and with a guild's fragments.

python -m benchmarks.growth locomo.json
"""

import random
import sqlite3
import string
from argparse import ArgumentParser
from contextlib import closing
from datetime import datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any
from uuid import uuid4

from benchmarks import datasets, talking
from benchmarks.datasets import Conversation
from benchmarks.servers import on_sqlite
from benchmarks.service import Client, Service

MESSAGES = (600, 6000)
FRAGMENTS = (100, 10_000)
ROUNDS, COLD_ROUNDS = 40, 20


def history(conversations: list[Conversation], count: int) -> list[dict[str, str]]:
    """The conversations end to end, and again a year earlier, until there are enough."""
    said = [message for conversation in conversations for message in conversation.messages]
    messages = []
    for number, message in enumerate(islice(cycle(said), count)):
        sent_at = datetime.fromisoformat(message["sent_at"])
        sent_at -= timedelta(days=365 * (number // len(said)))
        messages.append(message | {"id": str(number), "sent_at": sent_at.isoformat()})
    return messages


def larger_member(service: Service, conversations: list[Conversation]) -> dict[int, list[float]]:
    """Prints warm and cold recalls, and returns the seconds of the cold ones."""
    service.serve()
    first, bot = conversations[0], Client(service.url, service.key())
    scopes = {size: first.scope(f"of-{size}") for size in MESSAGES}
    for size, scope in scopes.items():
        talking.send(bot, scope, history(conversations, size))
        talking.settle(bot, scope)
    cold: dict[int, list[float]] = {size: [] for size in MESSAGES}
    for question in first.questions[:COLD_ROUNDS]:
        for size, scope in scopes.items():
            empty_the_caches(service)
            cold[size].append(talking.recall(bot, scope, question.text).seconds)
    warm: dict[int, list[float]] = {size: [] for size in MESSAGES}
    for question in islice(cycle(first.questions), ROUNDS):
        for size, scope in scopes.items():
            talking.send(bot, scope, [{"id": uuid4().hex, "role": "user", "text": question.text}])
            talking.settle(bot, scope)
            warm[size].append(talking.recall(bot, scope, question.text).seconds)
    report("messages, warm, with a write before each recall", warm)
    report("messages, cold", cold)
    return cold


def empty_the_caches(service: Service) -> None:
    """A process drops what it holds of a member whose epoch has changed."""
    [path] = service.log.parent.glob("confidante.sqlite3")
    with closing(sqlite3.connect(path, timeout=30)) as database, database:
        database.execute("UPDATE memories_member SET epoch = epoch + 1")


def more_fragments(service: Service, key: str, conversation: Conversation) -> None:
    bot, chance = Client(service.url, key), random.Random(0)
    keywords = ["".join(chance.choices(string.ascii_lowercase, k=9)) for _ in range(max(FRAGMENTS))]
    scopes: dict[int, dict[str, Any]] = {}
    for count in FRAGMENTS:
        scope = scopes[count] = conversation.scope() | {"guild": f"fragments-{count}"}
        talking.send(bot, scope, conversation.messages)
        talking.settle(bot, scope)
        for word in keywords[:count]:
            fragment = {"keywords": [word, f"old {word}s"], "text": f"{word} is a place."}
            bot.post("/fragments", {"guild": scope["guild"], **fragment})
    times: dict[int, list[float]] = {count: [] for count in FRAGMENTS}
    for question in islice(cycle(conversation.questions), ROUNDS):
        text = f"{question.text} Was it in {chance.choice(keywords[: min(FRAGMENTS)])}?"
        for count, scope in scopes.items():
            answer = talking.recall(bot, scope, text)
            if not answer.json()["fragments"]:
                raise RuntimeError("no fragment fired")
            times[count].append(answer.seconds)
    report("fragments, of which one fires", times)


def report(label: str, times: dict[int, list[float]]) -> None:
    (few, fast), (many, slow) = ((size, 1000 * median(one)) for size, one in times.items())
    print(
        f"{few} and {many} {label}: {fast:.1f} and {slow:.1f} ms "
        f"({slow / fast:.2f} times, {slow - fast:+.2f} ms)"
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    conversations = datasets.locomo(parser.parse_args().data)
    with on_sqlite() as service:
        larger_member(service, conversations)
        more_fragments(service, service.key(), conversations[0])


if __name__ == "__main__":
    main()
