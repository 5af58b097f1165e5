"""The JSON error that the API, the proxy and the health routes all answer with."""

from django.http import JsonResponse

RETRY_AFTER_SECONDS = {429: 60, 503: 2}


def problem(status: int, detail: str) -> JsonResponse:
    return JsonResponse({"detail": detail}, status=status, headers=headers_for(status))


def headers_for(status: int) -> dict[str, str]:
    if status in RETRY_AFTER_SECONDS:
        return {"Retry-After": str(RETRY_AFTER_SECONDS[status])}
    return {"WWW-Authenticate": "Bearer"} if status == 401 else {}
