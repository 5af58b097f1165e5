"""Telling people that the disk is full or the database away."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from console.pages import errors
from console.runtime import disk, outages


class OutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return errors.unavailable(request, error) if outages.is_outage(error) else None


def disk_notice(request: HttpRequest) -> dict[str, Any]:
    """A function, so that only a template that shows the notice looks at the disk."""
    return {"disk_is_full": disk.is_full}
