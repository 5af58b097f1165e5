"""Recall and the console, while more chats wait on the proxy's model than there are threads."""

import json
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random

from benchmarks.browser import Browser
from benchmarks.scale import chatter, community, report
from benchmarks.service import Client, Service, eventually

CHATS = 100
REPEATS = 100
MEMORIES = 500
REPLY = {"choices": [{"index": 0, "message": {"role": "assistant", "content": "At last."}}]}


class Model(ThreadingHTTPServer):
    """It answers nobody until it is released."""

    request_queue_size = CHATS

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Stalling)
        self.released = threading.Event()
        self.waiting: list[Stalling] = []


class Stalling(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.waiting.append(self)
        self.server.released.wait()
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(REPLY).encode())


def measure(service: Service) -> None:
    model = Model()
    threading.Thread(target=model.serve_forever, daemon=True).start()
    service.environment["PROXY_BASE_URL"] = f"http://127.0.0.1:{model.server_port}/v1"
    community.grow(service, members=1, held=0, wanted=MEMORIES)
    service.serve()
    key, owner = service.key(), Browser.of_first_owner(service)

    def chat(number: int) -> int:
        messages = [{"role": "user", "content": "Hello there"}]
        body = {"model": "slow", "user": f"waiting-{number}", "messages": messages}
        return Client(service.url, key).send("POST", "/v1/chat/completions", body).status

    idle = _time(Client(service.url, key), owner)
    with ThreadPoolExecutor(CHATS) as clients:
        chats = [clients.submit(chat, number) for number in range(CHATS)]
        try:
            eventually(lambda: len(model.waiting) + sum(one.done() for one in chats) == CHATS)
            busy = _time(Client(service.url, key), owner)
        finally:
            model.released.set()
    model.shutdown()

    report.table(
        f"Median milliseconds, while {len(model.waiting)} of {CHATS} chats wait on the model",
        ["", "Before", "Meanwhile"],
        [[what, idle[what], busy[what]] for what in idle],
    )
    statuses = Counter(one.result() for one in chats)
    report.target(
        f"chats answered or told to retry {dict(statuses)}", is_met={*statuses} <= {200, 429}
    )
    is_unharmed = all(busy[what] <= 2 * idle[what] for what in idle)
    report.target("recall and the console within 2 times meanwhile", is_met=is_unharmed)


def _time(bot: Client, owner: Browser) -> dict[str, float]:
    asked = chatter.scope(0) | {"text": chatter.question(Random(0))}
    answers = {
        "Recall": [bot.send("POST", "/api/v1/recall", asked) for _ in range(REPEATS)],
        "The home page": [owner.open("/g/1/") for _ in range(REPEATS)],
    }
    if any(answer.status != 200 for each in answers.values() for answer in each):
        raise RuntimeError("a request failed")
    return {what: report.median_ms([one.seconds for one in each]) for what, each in answers.items()}
