"""Routes for machines: is it alive, can it do its work, and how is it doing."""

import psycopg
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from prometheus_client import CONTENT_TYPE_LATEST

from console.celery import app
from console.runtime import metrics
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
    except (DatabaseError, psycopg.Error):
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
