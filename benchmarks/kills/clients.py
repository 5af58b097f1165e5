"""Bots that write, share a room, correct and erase, and note what was acknowledged."""

import time
from collections import Counter
from dataclasses import dataclass, field
from http.client import HTTPException
from itertools import count
from random import Random
from threading import Event
from typing import Any
from urllib.parse import urlencode

from benchmarks.scale.chatter import RARE
from benchmarks.service import Client

GUILD = "harbour"
PATIENCE_SECONDS = 300
ACTS_PER_PAIR = 40
LONG_HISTORY = 300  # enough that reading it, and erasing it, take several transactions


class BrokenPromiseError(Exception):
    pass


@dataclass
class Member:
    """What the service has acknowledged. Each name is one made-up word, used once."""

    user: str
    room: str
    likes: set[str] = field(default_factory=set)
    shared: set[str] = field(default_factory=set)
    corrected: set[str] = field(default_factory=set)
    erased: set[str] = field(default_factory=set)
    small_talk: set[str] = field(default_factory=set)  # the ids of messages that hold no name
    deliveries: dict[str, tuple[str, dict[str, Any]]] = field(default_factory=dict)  # by name

    @property
    def who(self) -> dict[str, Any]:
        return {"guild": GUILD, "user": self.user}

    def scope(self, *, public: bool = False) -> dict[str, Any]:
        room = {"id": self.room, "kind": "public"} if public else {"id": self.user, "kind": "dm"}
        return self.who | {"persona": "miku", "room": room}


class Bot:
    """It speaks for two members at a time, who share a room. Its acts come one after another, and
    each is repeated until it is answered, so that what must be stored is known exactly.
    """

    def __init__(self, url: str, key: str, number: int, seed: int) -> None:
        self.client, self.random = Client(url, key), Random(f"{seed}:{number}")
        self.ids = (f"{number}-{n}" for n in count())
        self.names = (f"{word.title()}{'aeiou'[number]}x" for word in RARE)
        self.pairs: list[tuple[Member, Member]] = []
        self.acts: Counter[str] = Counter()
        self.done = self.retries = 0

    def run(self, stop: Event) -> None:
        weights = {self.write: 8, self.share: 4, self.correct: 3, self.erase: 3, self.recall: 2}
        while not stop.is_set():
            room = f"room-{next(self.ids)}"
            pair = Member(f"{room}-a", room), Member(f"{room}-b", room)
            self.pairs.append(pair)
            for member in pair:
                self.write(member)
            for act in self.random.choices([*weights], [*weights.values()], k=ACTS_PER_PAIR):
                if stop.wait(0.05):
                    return
                act(self.random.choice(pair))
                self.done += 1
            self.erase_member(pair[0])

    def write(self, member: Member, small_talk: int = 3) -> None:
        name = next(self.names)
        talk = [self._message(f"The ferry was late on day {day}") for day in range(small_talk)]
        body = member.scope() | {"messages": [*talk, self._message(f"I like {name}")]}
        self.post("/messages", body)
        member.small_talk |= {message["id"] for message in talk}
        member.likes.add(name)
        member.deliveries[name] = ("/messages", body)
        self.acts["writes"] += 1

    def share(self, member: Member) -> None:
        names = {speaker.user: next(self.names) for speaker in self.pairs[-1]}
        body = member.scope(public=True)
        del body["user"]
        body["messages"] = [
            self._message(f"I like {name}") | {"user": user} for user, name in names.items()
        ]
        self.post("/rooms/messages", body)
        for speaker in self.pairs[-1]:
            speaker.likes.add(name := names[speaker.user])
            speaker.shared.add(name)
            speaker.deliveries[name] = ("/rooms/messages", body)
        self.acts["writes to a shared room"] += 1

    def correct(self, member: Member) -> None:
        if learned := self._a_fact(member):
            (name, memory_id), new = learned, next(self.names)
            body = member.who | {"text": f"Likes {new}", "reason": "misheard"}
            self.post(f"/memories/{memory_id}/correct", body)
            member.likes ^= {name, new}
            member.corrected.add(name)
            self.acts["corrections"] += 1

    def erase(self, member: Member) -> None:
        if learned := self._a_fact(member):
            name, memory_id = learned
            self.post(f"/memories/{memory_id}/forget", member.who | {"mode": "erase"})
            member.likes.remove(name)
            member.erased.add(name)
            self.acts["erasures of a fact"] += 1
            if name in member.deliveries:
                self.post(*member.deliveries[name])  # as a bot would that lost the first answer
            self.recall(member)

    def erase_member(self, member: Member) -> None:
        if self.random.random() < 0.2:
            self.write(member, LONG_HISTORY)
        self.post("/members/erase", member.who)
        member.erased |= member.likes | member.corrected
        member.likes, member.corrected, member.small_talk = set(), set(), set()
        self.acts["erasures of a member"] += 1
        for listener in self.pairs[-1]:
            self.recall(listener)

    def recall(self, member: Member) -> None:
        """From the moment that it is acknowledged, nothing erased is recalled."""
        erased = sorted(self.pairs[-1][0].erased | self.pairs[-1][1].erased)
        for public in (False, True):
            heard = self.heard(member, f"Who likes {' or '.join(erased) or 'what'}?", public=public)
            if back := [name for name in erased if name in heard]:
                raise BrokenPromiseError(f"{member.user} recalled the erased {back}")
        self.acts["recalls"] += 2

    def heard(self, member: Member, question: str, *, public: bool) -> str:
        recalled = self.post("/recall", member.scope(public=public) | {"text": question})
        texts = [one["text"] for one in recalled["items"] + recalled["window"]]
        return "\n".join([recalled["context"], *texts])

    def memories(self, member: Member, kind: str) -> list[dict[str, Any]]:
        query = urlencode(member.who | {"kind": kind, "limit": 1000})
        return self._ask("GET", f"/memories?{query}")["items"]

    def post(self, path: str, body: dict[str, Any]) -> Any:
        return self._ask("POST", path, body)

    def _a_fact(self, member: Member) -> tuple[str, str] | None:
        """One that the worker has learned by now: its name and its id."""
        facts = {fact["text"]: fact["id"] for fact in self.memories(member, "fact")}
        names = [name for name in sorted(member.likes) if f"Likes {name}" in facts]
        return (name := self.random.choice(names), facts[f"Likes {name}"]) if names else None

    def _message(self, text: str) -> dict[str, Any]:
        return {"id": next(self.ids), "role": "user", "text": text}

    def _ask(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        deadline, is_repeat = time.monotonic() + PATIENCE_SECONDS, False
        while time.monotonic() < deadline:
            try:
                answer = self.client.send(method, f"/api/v1{path}", body)
                if answer.status == 409 and is_repeat:
                    return None  # the try whose answer was lost did it
                if answer.status != 503:
                    return answer.json()  # any other failure, a 500 included, ends the run
            except (OSError, HTTPException):
                pass
            is_repeat, self.retries = True, self.retries + 1
            time.sleep(0.1)
        raise BrokenPromiseError(f"{path} was never answered")
