"""The SQLite backend, on a file of its own, whichever database the other tests use."""

import fcntl
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import OperationalError
from django.db.utils import ConnectionHandler


@pytest.fixture
def connect(tmp_path, django_db_blocker):
    options = {"transaction_mode": "IMMEDIATE", "timeout": 0.1}
    settings = {"ENGINE": "console.runtime.sqlite", "NAME": tmp_path / "db", "OPTIONS": options}
    with django_db_blocker.unblock():
        yield lambda: closing(ConnectionHandler({"default": settings})["default"])


@pytest.fixture
def writer(connect):
    with connect() as connection:
        connection.cursor().execute("CREATE TABLE notes (number)")
        yield connection


def begin(connection):
    connection.set_autocommit(False, force_begin_transaction_with_broken_autocommit=True)


def is_taken(folder):
    with (folder / "db-turn").open("a") as queue:
        try:
            fcntl.flock(queue, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


@pytest.mark.parametrize("ending", ["commit", "rollback", "close"])
def test_a_turn_lasts_as_long_as_its_transaction(writer, tmp_path, ending):
    begin(writer)
    writer.cursor().execute("INSERT INTO notes VALUES (1)")
    assert is_taken(tmp_path)

    getattr(writer, ending)()
    assert not is_taken(tmp_path)


def test_a_lone_write_gives_its_turn_back_even_if_it_fails(writer, tmp_path):
    writer.cursor().execute("INSERT INTO notes VALUES (1)")
    with pytest.raises(OperationalError, match="no such table"):
        writer.cursor().execute("INSERT INTO nowhere VALUES (1)")

    assert not is_taken(tmp_path)


def test_a_writer_waits_only_so_long_and_a_reader_not_at_all(writer, connect):
    def meanwhile():
        with connect() as other:
            assert other.cursor().execute("SELECT count(*) FROM notes").fetchone() == (0,)
            with pytest.raises(OperationalError, match="locked"):
                other.cursor().execute("INSERT INTO notes VALUES (2)")

    begin(writer)
    with ThreadPoolExecutor(1) as thread:
        thread.submit(meanwhile).result()
