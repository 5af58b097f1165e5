import threading
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from tests.proxy.upstream import ask, client, streamed, text_of
from tests.support.model_server import ModelServer
from tests.support.service import Service, eventually

WAITING = 4


def test_a_slow_model_holds_neither_every_thread_nor_any_connection(tmp_path):
    """On PostgreSQL, more calls wait here than the pool has connections."""
    go_on = threading.Event()
    limits = {"WEB_THREADS": "6", "PROXY_CALLS_AT_ONCE": str(WAITING), "DATABASE_POOL_SIZE": "2"}
    with (
        ModelServer() as model,
        Service(tmp_path, PROXY_BASE_URL=model.url, **limits) as service,
        ThreadPoolExecutor(WAITING) as pool,
    ):
        model.usual = lambda _: streamed("Wait", lambda: go_on.wait(60), " for it")
        service.serve()
        bot = service.bot()
        proxy = client(service.url, bot.key, Guild="g", Persona="miku", Room_Kind="dm")

        def chat(member):
            return text_of(ask(proxy, "I live in Leeds", user=member, stream=True))

        chats = pool.map(chat, [f"member-{number}" for number in range(WAITING)])
        try:
            eventually(lambda: len(model.requests) == WAITING)
            with pytest.raises(openai.RateLimitError):
                chat("one too many")
            bot.say("I have a dog named Fleur")
            assert "Fleur" in bot.prompt("my dog?")
        finally:
            go_on.set()
        assert list(chats) == ["Wait for it"] * WAITING
        assert eventually(lambda: bot.but(user="member-0").texts()) == ["Lives in Leeds"]
