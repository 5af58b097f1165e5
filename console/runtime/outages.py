"""Failures that are nobody's mistake and will pass. Every page and door answers them with 503."""

import logging

from django.db import InterfaceError, OperationalError

from console.runtime import disk

logger = logging.getLogger(__name__)

DATABASE_ERRORS = (OperationalError, InterfaceError)
NO_DATABASE = "The database is busy or unreachable. It is safe to try again."


def is_outage(error: BaseException) -> bool:
    return isinstance(error, DATABASE_ERRORS) or disk.caused(error)


def explain(error: BaseException) -> str:
    """What to tell the caller. It is logged by name, since its message may quote data."""
    cause = error.__cause__ or error
    name = getattr(cause, "sqlite_errorname", type(cause).__name__)
    if disk.caused(error):
        logger.error("The disk is full: %s", name)
        return disk.FULL
    logger.error("The database failed: %s", name)
    return NO_DATABASE
