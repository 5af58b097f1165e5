"""Many clients at once, two to a member, each sending its next request as soon as it may."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from random import Random
from typing import Any

from benchmarks.scale import chatter, community, report
from benchmarks.scale.community import CLIENTS
from benchmarks.service import Client, Service, eventually

MEMBERS = CLIENTS // 2
MEMORIES_EACH = 500
PAGE = 1000


class Talker:
    def __init__(self, bot: Client, number: int) -> None:
        self.bot, self.number, self.random = bot, number, Random(number)
        self.scope = chatter.scope(number % MEMBERS)
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.refused: Counter[int] = Counter()
        self.sent: list[str] = []
        self.liked: set[str] = set()
        self.fact = bot.post("/memories", self.scope | {"kind": "fact", "text": self._claim()})

    def warm_up(self) -> None:
        """So that no process loads a model while it is timed."""
        self._messages()
        self.settle()
        self._recall()
        self.seconds.clear()

    def settle(self) -> None:
        eventually(lambda: self.bot.post("/process", self.scope)["done"], 600)

    def talk(self, until: float) -> None:
        while time.monotonic() < until:
            self.random.choices([self._recall, self._messages, self._correct], [5, 4, 1])[0]()

    def lost(self) -> int:
        """Acknowledged messages not there exactly once, and facts or corrections not in force."""
        stored = Counter(one["message_ids"][0] for one in self._listed("episode", "all"))
        facts = Counter(one["text"] for one in self._listed("fact", "active"))
        expected = [self.fact["text"], *(f"Likes {name}" for name in self.liked)]
        return sum(stored[id] != 1 for id in self.sent) + sum(facts[one] != 1 for one in expected)

    def _recall(self) -> None:
        self._timed("Recall", "/recall", text=chatter.question(self.random))

    def _messages(self) -> None:
        ids = [f"client-{self.number}-{len(self.sent) + turn}" for turn in range(2)]
        liked = [f"{chatter.name(self.random)}ia"] if self.random.random() < 0.25 else []
        said = f"I like {liked[0]}" if liked else chatter.sentence(self.random)
        messages = [
            {"id": ids[0], "role": "user", "text": said},
            {"id": ids[1], "role": "persona", "text": chatter.sentence(self.random)},
        ]
        if self._timed("Two messages", "/messages", messages=messages):
            self.sent += ids
            self.liked.update(liked)

    def _correct(self) -> None:
        path = f"/memories/{self.fact['id']}/correct"
        self.fact = self._timed("Correction", path, text=self._claim(), reason="no") or self.fact

    def _claim(self) -> str:
        return f"Moors at {chatter.name(self.random)}wick"

    def _timed(self, what: str, path: str, **body: Any) -> Any:
        answer = self.bot.send("POST", f"/api/v1{path}", self.scope | body)
        self.seconds[what].append(answer.seconds)
        if answer.status < 300:
            return answer.json()
        self.refused[answer.status] += 1
        return None

    def _listed(self, kind: str, status: str) -> Iterator[Any]:
        query = {"guild": chatter.GUILD, "user": self.scope["user"], "kind": kind, "status": status}
        for offset in count(step=PAGE):
            page = self.bot.get("/memories", limit=PAGE, offset=offset, **query)["items"]
            yield from page
            if len(page) < PAGE:
                return


def measure(service: Service, *, seconds: float) -> tuple[float, float]:
    """Requests a second, and a correction's p95."""
    database = "PostgreSQL" if service.database else "SQLite"
    community.grow(service, members=MEMBERS, held=0, wanted=MEMBERS * MEMORIES_EACH)
    service.serve()
    key = service.key()
    talkers = [Talker(Client(service.url, key), number) for number in range(CLIENTS)]
    report.progress(f"{CLIENTS} clients on {database}")
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(Talker.warm_up, talkers))
        started = time.monotonic()
        list(clients.map(lambda talker: talker.talk(started + seconds), talkers))
        took = time.monotonic() - started
        list(clients.map(Talker.settle, talkers))
        behind = time.monotonic() - started - took
        lost = sum(clients.map(Talker.lost, talkers))

    kinds = sorted({kind for talker in talkers for kind in talker.seconds})
    times = {kind: [s for talker in talkers for s in talker.seconds[kind]] for kind in kinds}
    times["All"] = [s for each in times.values() for s in each]
    report.table(
        f"{CLIENTS} clients for {seconds:.0f} seconds, on {database}, in {service.checkout.name}/",
        ["", "Requests", "A second", "Median ms", "p95 ms"],
        [
            [kind, len(each), len(each) / took, report.median_ms(each), report.p95_ms(each)]
            for kind, each in times.items()
        ],
    )
    print(f"Everything had been read {behind:.1f} seconds later.")
    refused = dict(sum((talker.refused for talker in talkers), Counter()))
    report.target(f"no request failed on {database} {refused or ''}", is_met=not refused)
    report.target(f"nothing lost or doubled on {database} {lost or ''}", is_met=not lost)
    is_intact = service.run("verify", check=False).returncode == 0
    report.target(f"verify passes on {database}", is_met=is_intact)
    return len(times["All"]) / took, report.p95_ms(times["Correction"])
