"""Redis and PostgreSQL go away under a running service, and come back."""

import json
import os
import signal
from contextlib import suppress

import psycopg
import pytest
import redis
from django.db import DatabaseError, connection, transaction

from benchmarks.servers import Postgres, Redis
from benchmarks.service import processes_of
from console.runtime import outages
from tests.production.compose import SERVICES
from tests.production.crowd import Crowd
from tests.production.probes import get
from tests.support.service import POSTGRES, Service

pytestmark = pytest.mark.services


@pytest.fixture(scope="module")
def postgres():
    with Postgres(*SERVICES["postgres"]["command"][1:], "--fsync=off") as server:
        yield server


@pytest.fixture(scope="module")
def broker():
    with Redis() as server:
        yield server


@pytest.fixture(scope="module")
def service(postgres, broker, tmp_path_factory):
    servers = {"DATABASE_URL": postgres.url, "CELERY_BROKER_URL": broker.url}
    folder = tmp_path_factory.mktemp("outages")
    with Service(folder, embedded=True, METRICS_TOKEN="token", **servers) as installation:
        installation.server, installation.a_bot = installation.serve(), installation.bot()
        yield installation


def readiness(service):
    status, body = get(f"{service.url}/readyz")
    return status, json.loads(body)["status"]


def test_messages_are_taken_while_redis_is_down_and_processed_once_it_is_back(service, broker):
    with Crowd(service, service.a_bot) as crowd:
        broker.crash()
        crowd.keep_talking(batches=10)
        assert readiness(service) == (200, "degraded")
        assert "Eastvale" in crowd.bot.prompt("where do I live?")
    broker.start()

    crowd.assert_nothing_was_lost()
    assert not crowd.failures
    assert readiness(service) == (200, "ok")


def test_tasks_flushed_from_redis_are_made_up_for(service, broker):
    [worker] = processes_of(service.server, "worker")
    queues = redis.Redis.from_url(broker.url)
    os.kill(worker, signal.SIGSTOP)  # any later, it might be holding this member's lock
    try:
        with Crowd(service, service.a_bot) as crowd:
            crowd.keep_talking()
        assert queues.llen("confidante")
        queues.flushall()
    finally:
        os.kill(worker, signal.SIGCONT)

    crowd.assert_nothing_was_lost()


def test_the_service_outlasts_a_crash_of_postgresql(service, postgres):
    before = processes_of(service.server)
    with Crowd(service, service.a_bot, service.a_bot) as crowd:
        postgres.crash()
        assert readiness(service) == (503, "unavailable")
        assert get(f"{service.url}/healthz")[0] == 200
        _, metrics = get(f"{service.url}/metrics", Authorization="Bearer token")
        assert "confidante_database_up 0.0" in metrics
        postgres.start()
        crowd.keep_talking()

    crowd.assert_nothing_was_lost()
    assert readiness(service) == (200, "ok")
    assert processes_of(service.server) == before


def test_a_poisonous_message_holds_up_no_other_and_its_words_reach_no_log(service, postgres):
    """PostgreSQL's refusal quotes the row, so the worker's exception holds the words."""
    with psycopg.connect(postgres.url) as database:
        database.execute("ALTER TABLE memories_text ADD CHECK (body <> 'Likes Zanzibar')")
        database.execute("ALTER TABLE memories_text ADD CHECK (body <> 'Off to Zanzibar today')")

    with Crowd(service, service.a_bot) as crowd:
        crowd.bot.send("I like Zanzibar", "I work as a baker")
        crowd.keep_talking()
    refused = {"id": "refused", "role": "user", "text": "Off to Zanzibar today"}
    crowd.bot.post("/messages", expect=500, messages=[refused])  # the web server meets the same

    crowd.assert_nothing_was_lost()
    assert crowd.bot.find("baker")
    assert crowd.bot.post("/process") == {"done": True, "failed": 1}
    log = service.log.read_text() + postgres.log.read_text()
    assert "violates check constraint" in log
    assert "The rules failed on message" in log
    assert "Internal Server Error: /api/v1/messages" in log
    for private in ("Zanzibar", "Northport", "ferry", service.a_bot.key):
        assert private not in log


def test_losing_the_server_while_rows_are_streamed_is_an_outage(database):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has no server")
    with suppress(DatabaseError), transaction.atomic():
        cursor = connection.chunked_cursor()
        cursor.execute("SELECT 1")
        with psycopg.connect(POSTGRES) as other:
            other.execute(
                "SELECT pg_terminate_backend(%s, 60000)", [connection.connection.info.backend_pid]
            )
        with pytest.raises(outages.DATABASE_ERRORS):
            cursor.close()
