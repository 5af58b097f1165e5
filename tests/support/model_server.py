"""An OpenAI-compatible server on loopback that answers as a test tells it to."""

import json
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """An answer as it goes on the wire. A body that is not JSON is an iterable of bytes."""

    status: int = 200
    body: object = field(default_factory=dict)
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", **message):
    choice = {"role": "assistant", "content": content, **message}
    return Raw(
        body={
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 1,
            "model": "small",
            "choices": [{"index": 0, "message": choice, "finish_reason": finish_reason}],
            "usage": {"prompt_tokens": 120, "completion_tokens": 30, "total_tokens": 150},
        }
    )


class ModelServer(ThreadingHTTPServer):
    """An answer is a `Raw`, the reply's text, JSON for it, or a function of the request's body."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.answers = deque()
        self.usual = {"memories": []}

    def answer(self, *answers):
        self.answers.extend(answers)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that gave up waiting is what some tests are about."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        self.server.requests.append(request)
        answer = self.server.answers.popleft() if self.server.answers else self.server.usual
        answer = answer(request) if callable(answer) else answer
        if not isinstance(answer, Raw):
            answer = completion(answer if isinstance(answer, str) else json.dumps(answer))
        self.send_response(answer.status)
        for name, value in ({"Content-Type": "application/json"} | answer.headers).items():
            self.send_header(name, value)
        self.end_headers()
        is_json = isinstance(answer.body, dict | list)
        for chunk in [json.dumps(answer.body).encode()] if is_json else answer.body:
            self.wfile.write(chunk)

    do_GET = do_POST

    def log_message(self, *_):
        pass
