"""Logs that hold no remembered text, keys or links."""

import logging
import re
import traceback
from typing import Any

SECRETS = re.compile(r"(?<=/link/)[\w-]+|cfd_[\w-]+")


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None  # another formatter may have left the full message there
        if isinstance(record.args, dict):  # Celery passes a failed task's exception like this
            record.args = record.args | {"exc": "an exception", "traceback": ""}
        elif record.args:
            record.args = tuple(map(_unquoted, record.args))
        return SECRETS.sub("…", super().format(record))

    def formatException(self, ei: Any) -> str:
        """Where it happened and its type. Its message may quote the data that caused it."""
        kind, _, frames = ei
        return "".join(["Traceback:\n", *traceback.format_tb(frames), kind.__qualname__])


def _unquoted(argument: object) -> object:
    return type(argument).__name__ if isinstance(argument, BaseException) else argument
