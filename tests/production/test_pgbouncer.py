"""Behind the real PgBouncer, in transaction mode."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest

from tests.support.service import Service, eventually, free_port

pytestmark = pytest.mark.services

# Resetting after every transaction makes certain what a busy pool does by chance.
CONFIGURATION = """
[databases]
* = host={server.hostname} port={server.port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = trust
auth_file = {folder}/users
pool_mode = transaction
server_reset_query = DISCARD ALL
server_reset_query_always = 1
"""


@contextmanager
def pgbouncer(url):
    server, port = urlsplit(url), free_port()
    pooled = server._replace(netloc=f"{server.username}@127.0.0.1:{port}").geturl()

    def answers():
        with suppress(psycopg.OperationalError), psycopg.connect(pooled):
            return True

    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        Path(folder, "users").write_text(f'"{server.username}" "{server.password or ""}"')
        Path(folder, "ini").write_text(
            CONFIGURATION.format(server=server, port=port, folder=folder)
        )
        program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
        user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        with subprocess.Popen([program, "-q", f"{folder}/ini"], user=user) as process:
            try:
                eventually(answers)
                yield pooled
            finally:
                process.terminate()


def test_serving_erasing_verifying_exporting_and_restoring_all_work(tmp_path):
    with Service(tmp_path) as service, pgbouncer(service.environment["DATABASE_URL"]) as pooled:
        service.environment["DATABASE_URL"] = pooled
        service.serve()
        bot = service.bot()
        bot.send("I live in Northport", "I have a cat called Fleur")
        eventually(lambda: len(bot.texts()) == 2)
        assert bot.forget(bot.find("Fleur"))["verified"]
        service.stop()

        exported = service.run("export", "confidante", "--guild", "g").stdout
        assert "Northport" in exported
        assert all(map(json.loads, exported.splitlines()))
        service.run("backup", tmp_path / "backup.zip")
        service.run("restore", tmp_path / "backup.zip", "--replace")
        service.run("rebuild")
        assert "intact" in service.run("verify").stdout
        assert "Traceback" not in service.log.read_text()
