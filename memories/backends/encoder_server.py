"""One copy of the encoder for all of `serve`'s processes, and their way of asking it.

The supervisor makes the socket before it forks, so every child knows the address and the key, and a
request waits while the server starts again.
"""

import hashlib
import json
import secrets
import signal
import socket
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, answer_challenge, deliver_challenge
from pathlib import Path

import numpy as np

from memories.backends.encoder_model import MOST_CHARACTERS, WIDTH, DamagedError, Model, Vectors

LOOPBACK = "127.0.0.1"
TEXTS_PER_REQUEST = 512
ANSWERS_WITHIN_SECONDS = 100
# A turn's sentences are asked for by its recall, its check, its intake and the worker.
KEPT_SECONDS, MOST_KEPT = 30, 4000

_key = secrets.token_bytes()
_port = 0
_of_this_thread = threading.local()


def listen() -> socket.socket:
    """From now on this process and its forks ask whoever serves the socket."""
    global _port
    listener = socket.create_server((LOOPBACK, 0), backlog=256)
    _port = listener.getsockname()[1]
    return listener


def is_used() -> bool:
    return bool(_port)


def ask(folder: Path, version: int, texts: Sequence[str]) -> Vectors:
    """Raises `OSError` or `EOFError` if the server does not answer."""
    answers = []
    for start in range(0, len(texts), TEXTS_PER_REQUEST):
        some = [text[:MOST_CHARACTERS] for text in texts[start : start + TEXTS_PER_REQUEST]]
        request = json.dumps([str(folder), version, some]).encode()
        try:
            answers.append(_exchange(request))
        except (ConnectionError, EOFError):  # it has started again since this thread connected
            answers.append(_exchange(request))
        if not answers[-1]:
            raise DamagedError
    return np.frombuffer(bytearray().join(answers), np.float32).reshape(-1, WIDTH)


def _exchange(request: bytes) -> bytes:
    server = vars(_of_this_thread).pop("server", None)  # and put back only if all goes well
    server = server or Client((LOOPBACK, _port), authkey=_key)
    server.send_bytes(request)
    if not server.poll(ANSWERS_WITHIN_SECONDS):
        raise TimeoutError
    answer: bytes = server.recv_bytes()
    _of_this_thread.server = server
    return answer


class Server:
    def __init__(self) -> None:
        self.loading = threading.Lock()
        self.recent: dict[bytes, Vectors] = {}  # by a digest, so that no words are kept

    def talk_to(self, client: Connection) -> None:
        with client, suppress(OSError, EOFError, AuthenticationError):
            deliver_challenge(client, _key)
            answer_challenge(client, _key)
            while True:
                client.send_bytes(self._answer(*json.loads(client.recv_bytes())))

    def _answer(self, folder: str, version: int, texts: list[str]) -> bytes:
        """Empty if the encoder's files are damaged."""
        try:
            with self.loading:
                model = _loaded(folder, version)
        except DamagedError:
            return b""
        recent = self.recent
        keys = [hashlib.blake2b(text.encode(errors="replace")).digest() for text in texts]
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in recent}
        recent.update(zip(new, model.encode([*new.values()]), strict=True))
        if len(recent) > MOST_KEPT:
            self.recent = {}
        return b"".join(recent[key].tobytes() for key in keys)

    def forget_regularly(self) -> None:
        """A vector tells of its words, which may have been erased since."""
        while True:
            time.sleep(KEPT_SECONDS)
            self.recent = {}


@lru_cache(maxsize=1)
def _loaded(folder: str, _version: int) -> Model:
    return Model(Path(folder))


def serve(listener: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it outlasts the requests that are under way
    server = Server()
    threading.Thread(target=server.forget_regularly, daemon=True).start()
    while True:
        accepted, _ = listener.accept()
        accepted.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client = Connection(accepted.detach())
        threading.Thread(target=server.talk_to, args=[client], daemon=True).start()
