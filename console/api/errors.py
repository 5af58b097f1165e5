"""Every error is `{"detail": "field: cause"}`."""

import logging
from typing import Any

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI, Schema
from ninja.errors import AuthenticationError, HttpError, ValidationError

from console.runtime.problems import problem
from memories.errors import RefusedError

logger = logging.getLogger(__name__)

FAULTS_NAMED = 5
NO_KEY = "Authorization: send `Bearer KEY`, with a key that is still valid"
PLAINER = {
    "model_type": "must be a JSON object",
    "missing": "is required",
    "string_unicode": "must not contain a lone surrogate",
}
OUTAGE = "The database is busy or unreachable. It is safe to try again."


class Problem(Schema):
    detail: str


PROBLEMS = {frozenset({400, 401, 403, 404, 409, 413, 422, 429, 503}): Problem}


def log_outage(error: Exception) -> None:
    """By the driver's name for it, since its message may quote data."""
    cause = error.__cause__ or error
    name = getattr(cause, "sqlite_errorname", type(cause).__name__)
    logger.error("The database failed: %s", name)


def _unavailable(_: HttpRequest, error: Exception) -> HttpResponse:
    log_outage(error)
    return problem(503, OUTAGE)


def _invalid(_: HttpRequest, error: ValidationError) -> HttpResponse:
    return problem(422, "; ".join(map(_described, error.errors[:FAULTS_NAMED])))


def _described(fault: dict[str, Any]) -> str:
    place, *path = fault["loc"]
    field = ".".join(str(part)[:80] for part in (path[1:] if place == "body" else path))
    cause = PLAINER.get(fault["type"]) or fault["msg"].removeprefix("Value error, ")
    names_its_field = not field and fault["type"] == "value_error"
    return cause if names_its_field else f"{field or place}: {cause}"


def _unreadable(_: HttpRequest, error: HttpError) -> HttpResponse:
    is_about_body = error.status_code == 400
    return problem(error.status_code, "body: is not JSON in UTF-8" if is_about_body else str(error))


def handle_with(api: NinjaAPI) -> None:
    api.exception_handler(ValidationError)(_invalid)
    api.exception_handler(HttpError)(_unreadable)
    api.exception_handler(RefusedError)(lambda _, refusal: problem(refusal.status, str(refusal)))
    api.exception_handler(AuthenticationError)(lambda *_: problem(401, NO_KEY))
    for outage in (OperationalError, InterfaceError):
        api.exception_handler(outage)(_unavailable)
