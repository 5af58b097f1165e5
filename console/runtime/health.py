"""Routes for machines: is it alive, can it do its work, and how is it doing."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path, resolve
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from prometheus_client import CONTENT_TYPE_LATEST

from console.celery import app
from console.runtime import disk, metrics
from console.runtime.middleware import Handler
from console.runtime.problems import problem

PATIENCE_SECONDS = 2


@login_not_required
def alive(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"status": "ok"})


@login_not_required
@never_cache
def ready(request: HttpRequest) -> JsonResponse:
    """Without the broker, messages are still stored and recalled, so that is no reason to fail."""
    if not _database_answers():
        fault = {"status": "unavailable", "detail": "The database does not answer."}
        return JsonResponse(fault, status=503)
    if disk.is_full():
        if connection.vendor == "sqlite":
            return JsonResponse({"status": "unavailable", "detail": disk.FULL}, status=503)
        detail = "The disk is full: messages are stored, but erasures and uploads fail."
        return JsonResponse({"status": "degraded", "detail": detail})
    if not _broker_answers():
        return JsonResponse({"status": "degraded", "detail": "The broker does not answer."})
    return JsonResponse({"status": "ok"})


@login_not_required
@never_cache
def measurements(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return problem(404, "Metrics are off until METRICS_TOKEN is set.")
    given = request.headers.get("Authorization", "")
    if not constant_time_compare(given, f"Bearer {settings.METRICS_TOKEN}"):
        return problem(401, "Authorization: send `Bearer` and the METRICS_TOKEN")
    report = metrics.report(database_is_up=_database_answers())
    return HttpResponse(report, content_type=CONTENT_TYPE_LATEST)


def _database_answers() -> bool:
    try:
        if pool := getattr(connection, "pool", None):  # a request would wait far longer for it
            pool.open()
            pool.putconn(pool.getconn(timeout=PATIENCE_SECONDS))
        connection.cursor().execute("SELECT 1")
    except (DatabaseError, connection.Database.Error):  # type: ignore[attr-defined]
        return False
    return True


def _broker_answers() -> bool:
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0, timeout=PATIENCE_SECONDS)
    except Exception:  # each transport fails in its own way
        return False
    return True


urlpatterns = [
    path("healthz", alive, name="healthz"),
    path("readyz", ready, name="readyz"),
    path("metrics", measurements, name="metrics"),
]


def answer_for_any_host(get_response: Handler) -> Handler:
    """A probe or a scrape names a replica by its address, which ALLOWED_HOSTS cannot list.

    That is safe here: these routes build no link, and set and read no cookie.
    """
    paths = {f"/{route.pattern}" for route in urlpatterns}

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info not in paths:
            return get_response(request)
        request.resolver_match = resolve(request.path_info)
        return request.resolver_match.func(request)

    return middleware
