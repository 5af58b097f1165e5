from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import re_path
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI

from console.api import (
    conversation,
    errors,
    fragments,
    members,
    memories,
    operations,
    reviews,
    transfer,
)
from console.api.auth import KeyAuth

api = NinjaAPI(
    title="Confidante",
    version="1",
    description="Memory for chat bots: send messages, and ask what to remember for the next reply.",
    auth=KeyAuth(),
    urls_namespace="api",
)
errors.handle_with(api)
for module in (conversation, memories, members, transfer, fragments, reviews, operations):
    api.add_router("", module.router)


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    return errors.problem(404, "path: there is no such route; see /api/v1/docs")


def urls() -> tuple[list[Any], str, str]:
    patterns, app_name, namespace = api.urls
    every: list[Any] = [*patterns, re_path("", no_such_route, name="no_such_route")]
    for pattern in every:
        login_not_required(pattern.callback)  # keys, not sessions
    return every, app_name, namespace
