import gc
from unittest.mock import patch

import numpy as np
import pytest
from django.db import connection
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from console.runtime import ratelimits
from governance.access import actors, keys
from memories.backends.encoder import is_available
from memories.backends.encoder_model import Model
from memories.privacy.scrub import scrub
from tests.support.bot import Bot
from tests.support.model_server import ModelServer
from tests.support.tables import empty_the_tables

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
hypothesis_settings.load_profile("seeded")


# Importing makes many objects and few cycles, as it does for the commands.
gc.set_threshold(50_000)


def pytest_sessionstart():
    if not is_available():
        pytest.exit("The tests use the local encoder. Run `confidante models pull`.", returncode=1)


@pytest.fixture(scope="session", autouse=True)
def encode_each_sentence_once():
    """The real encoder's answers, kept as `serve` keeps them. Tests say the same things often."""
    known, encode = {}, Model.encode

    def remembering(model, texts):
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, encode(model, new), strict=True))
        return np.array([known[text] for text in texts])

    with patch.object(Model, "encode", remembering):
        yield


def pytest_collection_finish():
    gc.freeze()  # or every full collection walks all that was imported


@pytest.fixture
def transactional_db(django_db_setup, django_db_blocker):
    """In place of pytest-django's, whose flush runs every `post_migrate` hook after each test."""
    with django_db_blocker.unblock():
        yield
        connection.close_if_unusable_or_obsolete()
        empty_the_tables()


@pytest.fixture
def database(transactional_db, settings):
    """Real commits, as in production. Use this rather than pytest-django's own fixtures."""
    ratelimits.storage.reset()
    scrub(rewrite=True)  # of the last test's words
    yield
    settings.ERASURE_JOURNAL.unlink(missing_ok=True)
    for task in (settings.DATA_DIR / "broker").glob("*.msg"):
        task.unlink()


@pytest.fixture
def bot(database):
    """A bot key, talking to Sam as Miku in a DM."""
    return Bot(keys.create(actors.system(), name="bot", role="bot")[1])


@pytest.fixture
def operator(database):
    """The same scope, with an operator key."""
    return Bot(keys.create(actors.system(), name="operator", role="operator")[1])


@pytest.fixture
def without_encoder(settings, monkeypatch, tmp_path):
    """Call it to take the encoder away, from child processes too. What it returns undoes that."""

    def use(folder):
        settings.MODELS_DIR = folder
        monkeypatch.setenv("MODELS_DIR", str(folder))

    def remove():
        pulled = settings.MODELS_DIR
        use(tmp_path / "no-models")
        return lambda: use(pulled)

    return remove


@pytest.fixture
def model(settings):
    """A stand-in for the language model's server, which the real client is pointed at."""
    with ModelServer() as server:
        settings.OPENAI_BASE_URL, settings.EXTRACTION_MODEL = server.url, "small"
        yield server
