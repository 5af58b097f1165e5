"""Logs that hold no remembered text, keys or links."""

import logging
import re
import sys
import threading
import traceback
from typing import Any

logger = logging.getLogger(__name__)

SECRETS = re.compile(
    r"""
      (?<=/link/) [\w-]+
    | cfd_ [\w-]+
    | (?<=Bearer\ ) \S+
    | (?<=://) [^\s/@]+ (?=@)             # the password in a URL
    | (?<=\S\?) \S+                       # a query string, which may be a search
    | (?<=Invalid\ request\ from\ ) (?s:.*)  # gunicorn goes on to quote the request
    """,
    re.VERBOSE,
)


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None  # another formatter may have left the full message there
        record.msg = _unquoted(record.msg)
        if isinstance(record.args, dict):  # Celery passes a failed task's exception like this
            record.args = record.args | {"exc": "an exception", "traceback": ""}
        elif record.args:
            record.args = tuple(map(_unquoted, record.args))
        return super().format(record)

    def formatMessage(self, record: logging.LogRecord) -> str:
        if record.name == "py.warnings":  # "place: category: words", and those may quote data
            record.message = ": ".join(record.message.split(": ")[:2])
        return SECRETS.sub("…", super().formatMessage(record))

    def formatException(self, ei: Any) -> str:
        """Where it happened and its type. Its message may quote the data that caused it."""
        kind, _, frames = ei
        name = f"{kind.__module__}.{kind.__qualname__}" if kind else ""
        return "".join(["Traceback:\n", *traceback.format_tb(frames), name])


def capture_everything() -> None:
    """Send through the formatter what Python would print by itself. For long-running processes."""

    def uncaught(*exc_info: Any) -> None:
        if not issubclass(exc_info[0], KeyboardInterrupt | SystemExit):
            logger.error("Uncaught exception", exc_info=exc_info)

    sys.excepthook = uncaught
    sys.unraisablehook = lambda it: uncaught(it.exc_type, it.exc_value, it.exc_traceback)
    threading.excepthook = lambda it: uncaught(it.exc_type, it.exc_value, it.exc_traceback)
    logging.captureWarnings(True)


def _unquoted(argument: object) -> object:
    return type(argument).__name__ if isinstance(argument, BaseException) else argument
