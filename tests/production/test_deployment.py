"""What docs/deployment.md tells an operator to do."""

import secrets
import subprocess
import sys

import pytest
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.service import Client
from tests.production.compose import SERVICES
from tests.production.crowd import Crowd
from tests.production.probes import get
from tests.support.service import ROOT, Service, eventually

SITE = "memory.example.org"


def test_djangos_deployment_checks_pass_behind_a_tls_proxy_and_not_without(tmp_path):
    check = ["check", "--deploy", "--fail-level", "WARNING"]
    with Service(tmp_path, embedded=True) as service:
        assert "SECURE_SSL_REDIRECT" in service.run(*check, check=False).stderr
        service.environment["PUBLIC_URL"] = f"https://{SITE}"
        assert "no issues (0 silenced)" in service.run(*check).stdout


@pytest.mark.services
def test_behind_a_tls_proxy_pages_need_https_and_probes_and_local_bots_do_not(tmp_path):
    with Service(tmp_path, PUBLIC_URL=f"https://{SITE}") as service:
        service.serve()

        def sign_in_page(host, scheme):
            headers = {"Host": host, "X-Forwarded-Proto": scheme}
            return Client(service.url).send("GET", "/sign-in/", headers=headers)

        secure = sign_in_page(SITE, "https")
        assert secure.status == 200
        assert "max-age=31536000" in secure.headers["Strict-Transport-Security"]
        assert "Secure" in secure.headers["Set-Cookie"]
        assert sign_in_page(SITE, "http").headers["Location"] == f"https://{SITE}/sign-in/"
        assert sign_in_page("other.example.org", "https").status == 400
        assert service.owner_link.startswith(f"https://{SITE}/link/")
        assert get(f"{service.url}/readyz")[0] == 200
        assert service.bot().send("I live in Northport")["accepted"] == 1


def test_compose_has_no_default_secret_and_checks_whatever_keeps_running():
    example = (ROOT / ".env.example").read_text().splitlines()
    written = (ROOT / "docker-compose.yml").read_text()
    for secret in ("SECRET_KEY", "LEDGER_KEY", "POSTGRES_PASSWORD"):
        assert f"{secret}=" in example
        assert written.count(f"${{{secret}:?") == written.count(f"${{{secret}") > 0
    assert [name for name, one in SERVICES.items() if "healthcheck" not in one] == ["migrate"]
    assert [name for name, one in SERVICES.items() if "ports" in one] == ["balancer"]


@pytest.mark.services
def test_composes_commands_and_health_checks_work_as_plain_processes(tmp_path):
    given = {name: secrets.token_hex(32) for name in ("SECRET_KEY", "LEDGER_KEY", "METRICS_TOKEN")}
    with Service(tmp_path, WEB_PROCESSES="2", **given) as service:

        def outside_a_container(name, words):
            for there, here in [
                ("0.0.0.0", "127.0.0.1"),
                ("8000", str(service.port)),
                ("/tmp/heartbeat", str(tmp_path / name)),
            ]:
                words = [word.replace(there, here) for word in words]
            return words

        def is_healthy(name):
            how, *check = outside_a_container(name, SERVICES[name]["healthcheck"]["test"])
            command = ["sh", "-c", *check] if how == "CMD-SHELL" else [sys.executable, *check[1:]]
            return subprocess.run(command, capture_output=True).returncode == 0

        running = ["web", "worker", "scheduler"]
        service.run(*SERVICES["migrate"]["command"][1:])
        assert not any(map(is_healthy, running))
        processes = [
            service.start(*outside_a_container(name, SERVICES[name]["command"][1:]))
            for name in running
        ]
        eventually(lambda: all(map(is_healthy, running)), seconds=180)

        bot = service.bot()
        with Crowd(service, bot, bot) as crowd:
            crowd.keep_talking()
        crowd.assert_nothing_was_lost()
        assert "/link/" in service.run("loginlink").stdout
        assert not list((tmp_path / "data").glob("*.key"))

        # Whichever of the two web processes answers, it counts what both have served.
        _, text = get(f"{service.url}/metrics", Authorization=f"Bearer {given['METRICS_TOKEN']}")
        batches = [
            sample.value
            for family in text_string_to_metric_families(text)
            for sample in family.samples
            if sample.labels == {"view": "api:post_messages", "status": "202"}
        ]
        assert batches == [len(crowd.liked) + 1]

        for process in processes:
            process.terminate()
        assert [process.wait(60) for process in processes] == [0, 0, 0]
        assert "Traceback" not in service.log.read_text()
