"""How recall time grows with one member's memories, and with a guild's fragments.

python -m benchmarks.growth locomo.json
"""

import random
import string
import tempfile
from argparse import ArgumentParser
from datetime import datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any
from uuid import uuid4

from benchmarks import locomo, talking
from benchmarks.locomo import Conversation
from benchmarks.service import Client, Service

MESSAGES = (600, 6000)
FRAGMENTS = (100, 10_000)
MEMBERS_OF_A_SIZE = 5  # each gives one cold recall
ROUNDS = 200


def history(conversations: list[Conversation], count: int) -> list[dict[str, str]]:
    """The conversations end to end, and again a year earlier, until there are enough."""
    said = [message for conversation in conversations for message in conversation.messages]
    messages = []
    for number, message in enumerate(islice(cycle(said), count)):
        sent_at = datetime.fromisoformat(message["sent_at"])
        sent_at -= timedelta(days=365 * (number // len(said)))
        messages.append(message | {"id": str(number), "sent_at": sent_at.isoformat()})
    return messages


def larger_member(service: Service, key: str, conversations: list[Conversation]) -> None:
    first, bot = conversations[0], Client(service.url, key)
    members = {
        size: [first.scope(f"{size}-{number}") for number in range(MEMBERS_OF_A_SIZE)]
        for size in MESSAGES
    }
    for size, scopes in members.items():
        for scope in scopes:
            talking.send(bot, scope, history(conversations, size))
            talking.settle(bot, scope)
    service.stop()  # to empty the caches
    service.serve()
    bot = Client(service.url, key)
    talking.recall(bot, first.scope("warm-up"), "Is loading timed?")
    cold = {
        size: [talking.recall(bot, scope, first.questions[0].text).seconds for scope in scopes]
        for size, scopes in members.items()
    }
    warm: dict[int, list[float]] = {size: [] for size in MESSAGES}
    for question in islice(cycle(first.questions), ROUNDS):
        for size, (scope, *_) in members.items():
            talking.send(bot, scope, [{"id": uuid4().hex, "role": "user", "text": question.text}])
            talking.settle(bot, scope)
            warm[size].append(talking.recall(bot, scope, question.text).seconds)
    report("messages, warm, with a write before each recall", warm)
    report("messages, cold", cold)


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
    conversations = locomo.read(parser.parse_args().data)
    with tempfile.TemporaryDirectory() as folder, Service(folder) as service:
        service.serve()
        key = service.key()
        larger_member(service, key, conversations)
        more_fragments(service, key, conversations[0])


if __name__ == "__main__":
    main()
