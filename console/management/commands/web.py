import gc
import os
import shutil
import signal
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.core.management import BaseCommand
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from console.management.base import check_database
from console.runtime import heap, logs, supervisor

# For files that every request touches. On a disk that is slow, and on a full one it is a SIGBUS.
IN_MEMORY = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
_metrics_folder = Path(
    os.environ.get("TMPDIR") or IN_MEMORY or tempfile.gettempdir(), f"metrics-{uuid4().hex}"
)


def metrics_folder() -> Path:
    """Where the web processes add up their counts. Call it before the metrics are imported."""
    _metrics_folder.mkdir(mode=0o700, exist_ok=True)
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(_metrics_folder)
    return _metrics_folder


class SharedLog(Logger):
    """Gunicorn's own handler would print addresses and exceptions' messages in full."""

    def setup(self, cfg: Any) -> None:
        super().setup(cfg)
        self.error_log.handlers.clear()
        self.error_log.propagate = True


def after_forking(_server: object, process: Any) -> None:
    supervisor.leave_with(process.ppid)
    heap.keep_trimmed()


def quit_at_once_when_interrupted(_process: object) -> None:
    """Gunicorn's own handler waits on idle connections, and can deadlock if one is just opening.

    A write that is cut short was never acknowledged, and rolls back. SIGTERM lets it finish.
    """
    for number in (signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, lambda *_: os._exit(0))


class Server(BaseApplication):
    def __init__(self, options: dict[str, Any]) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        from console.wsgi import application

        gc.freeze()  # or collecting would write to, and so copy, every page that is shared
        return application


class Command(BaseCommand):
    help = "Run the web server alone."
    requires_system_checks = []  # they import the metrics, which must first be given their folder

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, host: str, port: int, **_: Any) -> None:
        metrics_folder()
        self.check()
        check_database()
        run(host, port)


def run(host: str, port: int) -> None:
    logs.capture_everything()
    counts = metrics_folder()
    options = {
        "bind": f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
        "worker_class": "gthread",
        "workers": settings.WEB_PROCESSES,
        "threads": settings.WEB_THREADS,
        "preload_app": True,  # the processes share one copy of the code
        "keepalive": 75,
        "worker_tmp_dir": IN_MEMORY,
        "timeout": 120,
        "graceful_timeout": 6,  # a connection that a browser opens in advance is held for 5
        "logger_class": SharedLog,
        "loglevel": "warning",  # and no access log, since addresses hold links and searches
        "control_socket_disable": True,
        "post_fork": after_forking,
        "post_worker_init": quit_at_once_when_interrupted,
        "on_exit": lambda _: shutil.rmtree(counts, ignore_errors=True),
    }
    Server(options).run()
