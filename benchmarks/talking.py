"""What the recall benchmarks do as a bot."""

import time
from collections.abc import Sequence
from typing import Any

from benchmarks.service import Answer, Client

BATCH = 500  # the most that one request takes


def send(bot: Client, scope: dict[str, Any], messages: Sequence[dict[str, str]]) -> float:
    """The seconds until every message can be recalled."""
    started = time.perf_counter()
    for first in range(0, len(messages), BATCH):
        bot.post("/messages", scope | {"messages": messages[first : first + BATCH]})
    return time.perf_counter() - started


def settle(bot: Client, scope: dict[str, Any]) -> None:
    """Wait for extraction, so that the worker is idle while a recall is timed."""
    while not bot.post("/process", {"guild": scope["guild"], "user": scope["user"]})["done"]:
        pass


def recall(bot: Client, scope: dict[str, Any], text: str) -> Answer:
    answer = bot.send("POST", "/api/v1/recall", scope | {"text": text})
    answer.json()  # raises unless it succeeded
    return answer
