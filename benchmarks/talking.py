"""What the recall benchmarks do as a bot."""

import time
from collections.abc import Sequence
from typing import Any

from benchmarks.service import Answer, Client

BATCH = 500  # the most that one request takes


def send(
    bot: Client, scope: dict[str, Any], messages: Sequence[dict[str, str]], batch: int = BATCH
) -> float:
    """The seconds until every message can be recalled. Those that name a `user` are a room's."""
    path = "/messages"
    if "user" in messages[0]:
        path, scope = "/rooms/messages", {key: scope[key] for key in ("guild", "persona", "room")}
    started = time.perf_counter()
    for first in range(0, len(messages), batch):
        bot.post(path, scope | {"messages": messages[first : first + batch]})
    return time.perf_counter() - started


def settle(bot: Client, scope: dict[str, Any]) -> None:
    """Wait for extraction, so that the worker is idle while a recall is timed."""
    while not bot.post("/process", {"guild": scope["guild"], "user": scope["user"]})["done"]:
        pass


def recall(bot: Client, scope: dict[str, Any], text: str, **options: Any) -> Answer:
    answer = bot.send("POST", "/api/v1/recall", scope | {"text": text} | options)
    answer.json()  # raises unless it succeeded
    return answer


class Reconnecting(Client):
    """A bot that opens a new connection for each request."""

    def send(self, *arguments: Any, **options: Any) -> Answer:
        self.connection.close()
        return super().send(*arguments, **options)
