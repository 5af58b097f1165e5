"""Errors as OpenAI words them, so that its clients raise what they always do."""

from collections.abc import Mapping
from typing import Any

from django.http import JsonResponse

from console.runtime import outages
from console.runtime.problems import headers_for
from memories.errors import InvalidError, RefusedError

FAILURES = (RefusedError, *outages.DATABASE_ERRORS)
TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class ProxyError(RefusedError):
    def __init__(
        self,
        status: int,
        message: str,
        headers: Mapping[str, str] | None = None,
        **fields: Any,
    ) -> None:
        super().__init__(message)
        self.status, self.headers, self.fields = status, dict(headers or {}), fields


def described(failure: Exception) -> dict[str, Any]:
    error = _as_proxy_error(failure)
    usual = "api_error" if error.status >= 500 else "invalid_request_error"
    blank = {"type": TYPES.get(error.status, usual), "param": None, "code": None}
    return {"error": {"message": str(error)} | blank | error.fields}


def response(failure: Exception) -> JsonResponse:
    error = _as_proxy_error(failure)
    headers = headers_for(error.status) | error.headers
    return JsonResponse(described(error), status=error.status, headers=headers)


def _as_proxy_error(failure: Exception) -> ProxyError:
    match failure:
        case ProxyError():
            return failure
        case InvalidError():
            return ProxyError(400, str(failure), param=failure.field)
        case RefusedError():
            return ProxyError(failure.status, str(failure))
    return ProxyError(503, outages.explain(failure))
