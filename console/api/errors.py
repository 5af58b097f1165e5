"""Every error is `{"detail": "field: cause"}`."""

from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from ninja import NinjaAPI, Schema
from ninja.errors import AuthenticationError, HttpError, ValidationError

from console.api.plans import PlanOut
from console.runtime import outages
from console.runtime.problems import problem
from governance.editing.plans import StalePlanError
from memories.errors import RefusedError

FAULTS_NAMED = 5
NO_KEY = "Authorization: send `Bearer KEY`, with a key that is still valid"
PLAINER = {
    "model_type": "must be a JSON object",
    "missing": "is required",
    "string_unicode": "must not contain a lone surrogate",
}


class Problem(Schema):
    detail: str


PROBLEMS = {frozenset({400, 401, 403, 404, 409, 413, 422, 429, 503}): Problem}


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


def _stale(_: HttpRequest, error: StalePlanError) -> HttpResponse:
    return JsonResponse(
        {"detail": str(error), **PlanOut.of_plan(error.plan).model_dump()}, status=409
    )


def handle_with(api: NinjaAPI) -> None:
    api.exception_handler(ValidationError)(_invalid)
    api.exception_handler(HttpError)(_unreadable)
    api.exception_handler(RefusedError)(lambda _, refusal: problem(refusal.status, str(refusal)))
    api.exception_handler(StalePlanError)(_stale)
    api.exception_handler(AuthenticationError)(lambda *_: problem(401, NO_KEY))
    for outage in outages.DATABASE_ERRORS:
        api.exception_handler(outage)(lambda _, error: problem(503, outages.explain(error)))
