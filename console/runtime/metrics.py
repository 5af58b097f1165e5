"""What Prometheus reads: requests as the web processes count them, the rest from the database."""

import math
import os
import time
from collections.abc import Iterator

from django.db.models import Count, Min, Sum
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector

from console.runtime import disk
from console.runtime.middleware import Handler
from governance.erasure import service as erasure
from governance.models import Delivery
from governance.watching import backups
from memories.extraction.encoder import backfill
from memories.models import Message, Run

Stage = Message.Stage

_counted_here = CollectorRegistry()
SECONDS = Histogram(
    "confidante_request_seconds",
    "Time until a response starts.",
    ["view"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60),
    registry=_counted_here,
)
RESPONSES = Counter(
    "confidante_responses", "Responses sent.", ["view", "status"], registry=_counted_here
)


def measure(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = get_response(request)
        # The view's name, since a path holds ids and links, and anyone can invent more paths.
        view = request.resolver_match.view_name if request.resolver_match else "none"
        SECONDS.labels(view).observe(time.perf_counter() - started)
        RESPONSES.labels(view, response.status_code).inc()
        return response

    return middleware


class Work:
    """Read when asked, so it is right however many workers there are, and after they restart."""

    def __init__(self, *, database_is_up: bool) -> None:
        self.database_is_up = database_is_up

    def collect(self) -> Iterator[Metric]:
        yield _gauge("database_up", "Whether the database answers.", self.database_is_up)
        yield from _disk()
        if self.database_is_up:
            yield from _backlog()
            yield from _model_calls()
            yield from _backups()


def report(*, database_is_up: bool) -> bytes:
    registry = CollectorRegistry()
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:  # `web` sets it, to add up all its processes
        MultiProcessCollector(registry)
    else:
        registry.register(_counted_here)
    registry.register(Work(database_is_up=database_is_up))
    return generate_latest(registry)


def _disk() -> Iterator[Metric]:
    yield _gauge("disk_full", "Whether writes fail for want of room.", disk.is_full())
    free = GaugeMetricFamily("confidante_disk_free_bytes", "Room left.", labels=["folder"])
    for name, folder in disk.folders().items():
        free.add_metric([name], disk.free_bytes(folder))
    yield free


def _backlog() -> Iterator[Metric]:
    waiting = GaugeMetricFamily("confidante_backlog_messages", "Waiting.", labels=["stage"])
    age = GaugeMetricFamily("confidante_backlog_seconds", "The longest wait.", labels=["stage"])
    for stage in (Stage.RULES, Stage.MODEL):
        found = Message.objects.filter(stage=stage).aggregate(n=Count("pk"), at=Min("received_at"))
        waiting.add_metric([stage], found["n"])
        age.add_metric([stage], (timezone.now() - found["at"]).total_seconds() if found["n"] else 0)
    yield from (waiting, age)
    failed = Message.objects.filter(stage=Stage.FAILED)
    yield _gauge("failed_messages", "Messages whose extraction failed.", failed.count())
    yield _gauge("backlog_vectors", "Vectors still to be made.", backfill.count_waiting())
    yield _gauge("backlog_erasures", "Erasures not yet complete.", erasure.unfinished().count())
    undelivered = Delivery.objects.exclude(due_at=None)
    yield _gauge("backlog_deliveries", "Events still to be delivered.", undelivered.count())


def _model_calls() -> Iterator[Metric]:
    ended = Run.objects.exclude(state=Run.State.RUNNING)
    totals = ended.aggregate(
        calls=Count("pk"),
        prompt=Sum("prompt_tokens", default=0),
        completion=Sum("completion_tokens", default=0),
    )
    failures = Run.objects.filter(state=Run.State.FAILED).count()
    yield CounterMetricFamily("confidante_model_calls", "Calls that ended.", totals["calls"])
    yield CounterMetricFamily("confidante_model_failures", "Calls that failed.", failures)
    tokens = CounterMetricFamily("confidante_model_tokens", "As the model counts.", labels=["kind"])
    for kind in ("prompt", "completion"):
        tokens.add_metric([kind], totals[kind])
    yield tokens


def _backups() -> Iterator[Metric]:
    made_at = backups.status().made_at
    age = (timezone.now() - made_at).total_seconds() if made_at else math.inf
    yield _gauge("backup_age_seconds", "Since the last backup; +Inf before the first.", age)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"confidante_{name}", meaning, value)
