"""The language model hangs or talks nonsense, under the real worker."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from tests.production.crowd import Crowd
from tests.support.model_server import ModelServer, Raw, completion
from tests.support.service import Service, eventually

pytestmark = pytest.mark.services


@pytest.fixture(scope="module")
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture(scope="module")
def service(model, tmp_path_factory):
    asking = {"OPENAI_BASE_URL": model.url, "EXTRACTION_MODEL": "small"}
    with Service(tmp_path_factory.mktemp("model"), **asking) as installation:
        installation.serve()
        installation.a_bot = installation.bot("operator")
        yield installation


def test_a_hanging_model_holds_up_neither_messages_nor_rules_nor_erasure(service, model):
    asked, released = Event(), Event()

    def hang(request):
        asked.set()
        released.wait()
        return {"memories": []}

    with Crowd(service, service.a_bot) as crowd:
        model.answer(hang)
        eventually(asked.is_set)
        crowd.keep_talking()
        crowd.bot.forget(crowd.bot.add("Works as a baker"))

    crowd.assert_nothing_was_lost()
    released.set()
    eventually(lambda: crowd.bot.post("/process") == {"done": True, "failed": 0})
    assert "baker" not in crowd.bot.prompt("am I a baker?")


def test_nonsense_is_neither_remembered_nor_logged_and_can_be_retried(service, model):
    invented = {"kind": "fact", "text": "Likes Atlantis", "message": 1, "quote": "I like Atlantis"}
    with Crowd(service, service.a_bot) as crowd:
        model.answer(
            "Atlantis, as you ask",
            completion('{"memories": [{"text": "Atlantis', finish_reason="length"),
            {"memories": [invented, None, 7]},
            Raw(body=[{"Atlantis": None}]),
            Raw(body=iter([b"<html>Atlantis\xff"])),
            lambda request: Raw(401, {"error": {"message": str(request)}}),
        )
        eventually(lambda: not model.answers)

    crowd.assert_nothing_was_lost()
    assert eventually(lambda: crowd.bot.post("/process")["failed"])
    crowd.bot.post("/extraction/retry")
    eventually(lambda: crowd.bot.post("/process") == {"done": True, "failed": 0})
    assert "Atlantis" not in crowd.bot.prompt("Atlantis")
    assert not any(word in service.log.read_text() for word in ("Atlantis", "ferry"))


def test_requests_that_wait_for_the_model_hold_no_connection(tmp_path):
    """On PostgreSQL, more requests wait here than the pool has connections."""
    released = Event()
    with (
        ModelServer() as model,
        Service(
            tmp_path, OPENAI_BASE_URL=model.url, EXTRACTION_MODEL="small", DATABASE_POOL_SIZE="2"
        ) as service,
        ThreadPoolExecutor(4) as pool,
    ):
        model.usual = lambda _: released.wait(60) and {"memories": []}
        service.serve()
        bot = service.bot()
        members = [bot.but(user=f"member-{number}") for number in range(4)]
        for member in members:
            member.send("I live in Leeds")
        waiting = pool.map(lambda member: member.post("/process"), members)
        try:
            eventually(lambda: model.requests)
            for member in members * 5:
                assert "Leeds" in member.prompt("where do I live?")
        finally:
            released.set()
        assert list(waiting) == [{"done": True, "failed": 0}] * 4
