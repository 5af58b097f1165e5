"""Logs hold no remembered text, no key, and no link but the first owner's."""

import logging
import re
import socket
import sqlite3
import sys
import warnings
from contextlib import closing

import pytest

from benchmarks.browser import PASSWORD, Browser
from benchmarks.service import Client
from console.runtime.logs import Formatter
from tests.support.model_server import ModelServer, Raw
from tests.support.service import Service, eventually


def logged(message, *arguments, exc_info=None, name="any"):
    record = logging.LogRecord(name, logging.ERROR, "", 0, message, arguments, exc_info)
    return Formatter().format(record)


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("Forbidden: /link/Zan-zi_bar/", "Forbidden: /link/…/"),
        ("the key cfd_Zanzibar is wrong", "the key … is wrong"),
        ("Authorization: Bearer Zanzibar", "Authorization: Bearer …"),
        ("cannot reach redis://:Zanzibar@redis:6379/0", "cannot reach redis://…@redis:6379/0"),
        ("Error handling /g/1/memories/?q=Zanzibar", "Error handling /g/1/memories/?…"),
    ],
)
def test_links_keys_passwords_and_searches_are_blanked(said, kept):
    assert logged("%s", said) == kept


def test_an_exception_is_logged_by_its_type_and_place_and_never_by_its_message():
    words = "Zanzibar"
    try:
        raise ValueError(words) from KeyError(words)
    except ValueError as error:
        lines = logged("It failed with %r", error, exc_info=sys.exc_info())

    assert words not in lines
    assert "test_logs.py" in lines
    assert lines.endswith("builtins.ValueError")


def test_a_warning_is_logged_by_its_place_and_category():
    warning = warnings.formatwarning("unexpected: Zanzibar", UserWarning, "shapes.py", 7)

    assert logged("%s", warning, name="py.warnings") == "shapes.py:7: UserWarning"


@pytest.mark.services
def test_a_day_of_use_mistakes_and_failures_leaves_nothing_private_in_the_log(tmp_path):
    with ModelServer() as model:
        model.usual = lambda request: Raw(401, {"error": {"message": str(request)}})
        asking = {"OPENAI_BASE_URL": model.url, "EXTRACTION_MODEL": "small"}
        with Service(tmp_path, embedded=True, OPENAI_API_KEY="sk-Zanzibar", **asking) as service:
            service.serve()
            bot = service.bot().but(user_name="Zanzibar")
            owner, member_link = Browser.of_first_owner(service), bot.post("/members/link")["url"]
            recovery_link = service.run("loginlink").stdout.strip()

            use(bot, owner)
            make_mistakes(service, bot, recovery_link)
            fail(service, bot, owner, member_link)

    log = service.log.read_text()
    for sign in ("Invalid request", "Forbidden", "Internal Server Error", "The rules failed"):
        assert sign in log
    assert re.findall(r"http\S+/link/[\w-]+/", log) == [service.owner_link]
    tokens = [link.split("/")[-2] for link in (member_link, recovery_link)]
    keys = [path.read_text() for path in (tmp_path / "data").glob("*.key")]
    for private in [
        "Zanzibar",
        bot.key,
        PASSWORD,
        owner.cookies["sessionid"].value,
        *tokens,
        *keys,
    ]:
        assert private not in log


def use(bot, owner):
    bot.say("I live in Zanzibar")
    assert "Zanzibar" in bot.prompt("is Zanzibar home?")
    assert owner.open("/g/1/members/pick/?q=Zanzibar").status == 200
    corrected = bot.act(bot.find("Zanzibar"), "correct", text="Likes Zanzibar", reason="Zanzibar")
    bot.forget(corrected, reason="Zanzibar")
    chat = {"model": "small", "user": "sam", "messages": [{"role": "user", "content": "Zanzibar"}]}
    assert Client(bot.url, bot.key).send("POST", "/v1/chat/completions", chat).status >= 400


def make_mistakes(service, bot, link):
    bot.post(
        "/messages", expect=422, messages=[{"id": "1", "role": "Zanzibar", "text": "Zanzibar"}]
    )
    bot.but(key="cfd_Zanzibar").post("/recall", expect=401, text="Zanzibar")
    assert Client(service.url, bot.key).send("POST", "/api/v1/recall", b"{Zanzibar").status == 400
    assert Browser(service.url).send("POST", link.removeprefix(service.url)).status == 403
    with socket.create_connection(("127.0.0.1", service.port)) as unescaped:
        unescaped.sendall(b"GET /api/v1/memories?q=off to Zanzibar HTTP/1.1\r\n\r\n")
        assert b" 400 " in unescaped.recv(100)


def fail(service, bot, owner, link):
    """The database refuses in words that quote the text, in the worker and in the web server."""
    refuse = "BEGIN SELECT RAISE(ABORT, 'not Zanzibar'); END"
    path = service.folder / "data" / "confidante.sqlite3"
    with closing(sqlite3.connect(path, timeout=60)) as database:
        database.executescript(
            f"CREATE TRIGGER a BEFORE INSERT ON memories_text WHEN new.body LIKE 'Likes%' {refuse};"
            f"CREATE TRIGGER b BEFORE UPDATE ON governance_link {refuse};"
        )
    bot.but(user="kit").send("I like Zanzibar")
    eventually(lambda: "The rules failed" in service.log.read_text())
    bot.add("Likes Zanzibar a lot", expect=500)
    with pytest.raises(RuntimeError, match="status 500"):
        owner.submit(link)
