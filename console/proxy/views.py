from collections.abc import Callable
from contextlib import ExitStack
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponseBase, JsonResponse, StreamingHttpResponse
from django.views.decorators.csrf import csrf_exempt

from console.api.auth import KeyAuth
from console.api.errors import NO_KEY
from console.proxy import errors, streaming, upstream
from console.proxy.errors import ProxyError
from console.proxy.exchange import Exchange
from governance.models import ApiKey

View = Callable[..., HttpResponseBase]


def endpoint(method: str) -> Callable[[View], View]:
    """The view is given the caller's key, and its refusals become OpenAI's errors."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **parameters: Any) -> HttpResponseBase:
            try:
                if request.method != method:
                    raise ProxyError(405, f"method: this route takes {method}", {"Allow": method})
                if (key := KeyAuth()(request)) is None:
                    raise ProxyError(401, NO_KEY, code="invalid_api_key")
                return view(request, key, **parameters)
            except errors.FAILURES as failure:
                return errors.response(failure)

        return csrf_exempt(login_not_required(guarded))

    return decorate


@endpoint("POST")
def complete_chat(request: HttpRequest, key: ApiKey) -> HttpResponseBase:
    with ExitStack() as held:
        held.enter_context(upstream.slot())
        exchange = Exchange(request, key)
        headers = {"X-Confidante-Recall-Id": str(exchange.recall.id)}
        if not exchange.prompt.body.get("stream"):
            [completion] = exchange.checked(lambda body: [upstream.complete(body)])
            return JsonResponse(completion, headers=headers)
        return StreamingHttpResponse(
            streaming.Relay(exchange, held)
            if exchange.can_flow
            else streaming.events(exchange.checked(upstream.stream)),
            content_type="text/event-stream",
            headers=headers | streaming.HEADERS,
        )


@endpoint("GET")
def list_models(request: HttpRequest, key: ApiKey) -> JsonResponse:
    with upstream.slot():
        return JsonResponse(upstream.models())


@endpoint("GET")
def get_model(request: HttpRequest, key: ApiKey, model: str) -> JsonResponse:
    """From the list, so that no caller chooses which path the operator's key is sent to."""
    with upstream.slot():
        for listed in upstream.models()["data"]:
            if isinstance(listed, dict) and listed.get("id") == model:
                return JsonResponse(listed)
    raise ProxyError(404, "model: the endpoint lists no such model", code="model_not_found")


@csrf_exempt
@login_not_required
def no_such_route(request: HttpRequest) -> JsonResponse:
    return errors.response(ProxyError(404, "path: only /v1/chat/completions and /v1/models exist"))
