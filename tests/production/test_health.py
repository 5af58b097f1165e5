"""The routes for probes and for Prometheus. test_outages.py shows them during real outages."""

import pytest
from prometheus_client.parser import text_string_to_metric_families

from memories import tasks
from tests.support.model_server import Raw


@pytest.fixture
def scrape(client, settings, database):
    settings.METRICS_TOKEN = "for-prometheus"

    def read(name, **labels):
        text = client.get("/metrics", headers={"Authorization": "Bearer for-prometheus"}).text
        samples = (one for each in text_string_to_metric_families(text) for one in each.samples)
        return sum(s.value for s in samples if (s.name, s.labels) == (f"confidante_{name}", labels))

    return read


def test_being_alive_needs_neither_a_key_nor_the_database(client):
    assert client.get("/healthz").json() == {"status": "ok"}


def test_it_is_ready_when_database_and_broker_answer(client, database):
    assert client.get("/readyz").json() == {"status": "ok"}


def test_a_replica_answers_probes_and_scrapes_by_its_address_and_nothing_else(client, scrape):
    headers = {"Host": "172.18.0.5:8000", "Authorization": "Bearer for-prometheus"}
    for path, status in {"/healthz": 200, "/readyz": 200, "/metrics": 200, "/guilds/": 400}.items():
        assert client.get(path, headers=headers).status_code == status
    assert client.get("/metrics", headers={"Host": headers["Host"]}).status_code == 401


def test_metrics_are_off_without_a_token_and_need_that_token(client, settings, operator):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "for-prometheus"
    for given in ("", "Bearer wrong", f"Bearer {operator.key}", "Bearer é"):
        assert client.get("/metrics", headers={"Authorization": given}).status_code == 401


def test_requests_are_counted_and_timed_by_view(scrape, bot):
    def counts():
        timed = scrape("request_seconds_count", view="api:recall")
        return timed, scrape("responses_total", view="api:recall", status="422")

    timed, refused = counts()
    bot.recall("where do I live?")
    bot.post("/recall", expect=422)

    assert counts() == (timed + 2, refused + 1)
    assert scrape("request_seconds_sum", view="api:recall") > 0


def test_no_address_becomes_a_label(scrape, client):
    client.get("/link/northport/")
    client.get("/northport/")

    text = client.get("/metrics", headers={"Authorization": "Bearer for-prometheus"}).text
    assert 'view="link"' in text
    assert "northport" not in text


def test_the_backlog_rises_and_falls(scrape, bot):
    bot.send("I live in Northport", "I work as a baker")
    assert scrape("backlog_messages", stage="rules") == 2
    assert scrape("backlog_seconds", stage="rules") > 0

    bot.post("/process")
    assert scrape("backlog_messages", stage="rules") == 0
    assert scrape("backlog_seconds", stage="rules") == 0


def test_the_models_calls_failures_and_tokens_are_counted(scrape, bot, model):
    model.answer({"memories": []}, Raw(401))
    for text in ("I live in Northport", "I work as a baker"):
        bot.send(text)
        tasks.write_back(bot.member.pk)
        tasks.ask_model(bot.member.pk, at_once=True)

    assert scrape("model_calls_total") == 2
    assert scrape("model_failures_total") == 1
    assert scrape("failed_messages") == 1
    assert scrape("model_tokens_total", kind="prompt") == 120
    assert scrape("model_tokens_total", kind="completion") == 30
