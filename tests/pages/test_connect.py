import re
from html import unescape

import pytest

from console.pages.settings.connect import CLIENTS
from governance.access import actors, keys, request_log
from governance.models import ApiKey, RequestLog
from tests.proxy.upstream import ask, client, streamed, text_of
from tests.support.bot import Bot
from tests.support.model_server import ModelServer, Raw
from tests.support.visitor import MARKUP

FORM = {"name": "My client", "default_user": "sam", "default_room_kind": "dm"}


@pytest.fixture
def upstream(settings, live_server):
    with ModelServer() as server:
        server.usual = lambda request: request["messages"][-1]["content"]
        settings.PROXY_BASE_URL, settings.PUBLIC_URL = server.url, live_server.url
        yield server


def recipe_in(response):
    return unescape(re.search(r'<pre id="recipe">(.+?)</pre>', response.text, re.DOTALL)[1])


def test_each_recipe_gets_a_new_key_that_is_shown_once(owner):
    for slug in CLIENTS:
        assert "YOUR_KEY" in owner.read("connect_client", slug)
        made = owner.submit("connect_client", slug, **FORM, roleplay="on", htmx=True).text
        key = ApiKey.objects.latest("pk")
        assert (made.count(key.hint), "YOUR_KEY" in made) == (2, False)
        assert (key.guilds, key.role) == (["g"], "bot")
        assert (key.default_room_mode == "roleplay") == (slug == "sillytavern")
        assert key.hint not in owner.read("connect_client", slug)


@pytest.mark.parametrize("slug", ["openai"])
def test_a_pasted_recipe_remembers(owner, upstream, capsys, slug):
    exec(recipe_in(owner.submit("connect_client", slug, **FORM)))
    assert "Fleur" in capsys.readouterr().out.split("\n", slug == "openai")[-1]
    assert re.search(r"Recalled \d", owner.read("connect"))


def test_without_the_grant_no_key_is_made(administrator):
    assert "takes that grant" in administrator.read("connect")
    administrator.submit("connect", **FORM)
    assert not ApiKey.objects.exists()


def test_a_request_is_listed_with_its_scope_and_without_its_words(administrator, bot):
    sam = bot.but(user_name=MARKUP)
    sam.say("I have a dog named Fleur")
    sam.recall("what is my dog called?")
    page = administrator.read("last_requests")
    assert "POST /api/v1/messages Stored 1" in page
    assert "POST /api/v1/recall Recalled" in page
    assert f"with {MARKUP} in" in page
    assert "dog" not in page + str(list(RequestLog.objects.values()))


def test_the_page_says_why_nothing_was_remembered(owner, bot):
    def reasons():
        return owner.read("last_requests").partition("Key bot")[0]

    bot.recall("what is my dog called?")
    assert "Nothing that is remembered" in reasons()
    bot.say("I have a dog named Fleur")
    bot.public.recall("what is my dog called?")
    assert "2 memories were withheld: too private for this room" in reasons()
    bot.but(room={"id": "somewhere"}).send("I live in Leeds")
    assert "kind is unknown" in reasons()
    bot.post("/members/pause", paused=True)
    bot.send("I live in York")
    assert "Stored nothing The member is paused" in reasons()
    keys.revoke(actors.system(), ApiKey.objects.get().pk)
    bot.post("/recall", text="hi", expect=401)
    assert "The key is revoked" in reasons()


def test_the_proxy_says_what_it_made_of_each_request(owner, bot, upstream, live_server):
    proxy = client(live_server.url, bot.key, Guild="g").with_options(timeout=30)
    upstream.answer(streamed("Noted."), "Noted again.", "A title", Raw(500))
    text_of(ask(proxy, "I live in Leeds", user="sam", stream=True))
    ask(proxy, "I live in Leeds", user="sam")
    ask(proxy, "### Task:\nGenerate a title.")
    for options in ({}, {"user": "sam"}):
        with pytest.raises(Exception, match="Error code"):
            ask(proxy, "I live in York", **options)
    page = owner.read("last_requests")
    for words in ("Stored 2", "another reply", "for a title", "who was talking", "endpoint failed"):
        assert words in page


def test_staff_see_only_the_requests_that_concern_their_guild(owner, administrator, bot):
    bot.but(guild="another").say("I live in Leeds")
    Bot("cfd_wrong").post("/recall", text="hi", expect=401)
    assert "No requests yet" in administrator.read("last_requests")
    assert "not one of this installation’s" in owner.read("last_requests")
    assert "Stored" not in owner.read("last_requests")


def test_a_busy_key_does_not_push_out_anothers_requests(bot, operator, monkeypatch):
    monkeypatch.setattr(request_log, "KEPT_PER_KEY", 2)
    operator.recall("hello")
    for _ in range(6):
        bot.recall("hello")
    names = list(RequestLog.objects.values_list("key__name", flat=True))
    assert names.count("operator") == 1
    assert names.count("bot") in (2, 3)
