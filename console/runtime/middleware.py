from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse

from memories.inputs import MAX_BODY_BYTES, MAX_UPLOAD_BYTES

Handler = Callable[[HttpRequest], HttpResponse]
MEGABYTE = 1024 * 1024


def refuse_large_bodies(get_response: Handler) -> Handler:
    """By the declared length, before any of it is read."""

    def middleware(request: HttpRequest) -> HttpResponse:
        is_upload = request.content_type == "multipart/form-data"
        limit = (
            MAX_UPLOAD_BYTES
            if is_upload and not request.path.startswith("/api/")
            else MAX_BODY_BYTES
        )
        length = str(request.META.get("CONTENT_LENGTH") or 0)
        if length.isdecimal() and int(length) > limit:
            detail = f"body: is larger than the limit of {limit // MEGABYTE} MB"
            return JsonResponse({"detail": detail}, status=413)
        return get_response(request)

    return middleware
