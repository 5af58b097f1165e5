import pytest

from governance.access import actors, keys
from tests.proxy.upstream import client
from tests.support.model_server import ModelServer


@pytest.fixture
def upstream(settings):
    with ModelServer() as server:
        server.usual = "Lovely to hear."
        settings.PROXY_BASE_URL, settings.PROXY_API_KEY = server.url, "operators-own-key"
        yield server


@pytest.fixture
def connect(database, live_server, upstream):
    """The official client, with a new key for the guild of `bot`."""

    def connect(headers=None, **defaults):
        defaults = {"guilds": ["g"], "default_persona": "miku"} | defaults
        _, token = keys.create(actors.system(), name="front end", role="bot", **defaults)
        return client(live_server.url, token, **headers or {})

    return connect


@pytest.fixture
def dm(connect):
    return connect(default_user="sam", default_room_kind="dm")


@pytest.fixture
def public(connect):
    return connect(default_user="sam", default_room_kind="public")
