"""The few ways in which a page answers."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRedirect

from console.pages.errors import sentence
from console.pages.guards import PageRequest
from memories.errors import InvalidError, RefusedError


def show(request: PageRequest, template: str, **context: Any) -> HttpResponse:
    """With "page.html#part", htmx gets that partial and a browser the whole page."""
    form = context.get("form")
    is_refused = request.method == "POST" and form is not None and form.errors
    name = template if request.htmx else template.partition("#")[0]
    return render(request, name, context, status=422 if is_refused else 200)


def posted(request: PageRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Show a refusal beside the field that it names, and keep what was typed."""
    try:
        yield
    except RefusedError as refusal:
        field = refusal.field.partition(".")[0] if isinstance(refusal, InvalidError) else ""
        if isinstance(refusal, InvalidError) and field in form.fields:
            form.add_error(field, sentence(refusal.cause))
        else:
            form.add_error(None, sentence(str(refusal)))


def in_guild(request: PageRequest, name: str, *arguments: Any) -> str:
    return reverse(name, args=[request.guild.pk, *arguments])


def whence(request: PageRequest, otherwise: str) -> str:
    """The page on which the person asked, so that they keep their place and their filters."""
    address = request.htmx.current_url_abs_path or request.POST.get("next", "")
    is_ours = address.startswith("/") and url_has_allowed_host_and_scheme(address, None)
    return address if is_ours and address != request.path else otherwise


def done(request: PageRequest, notice: str, address: str, *, undo: str = "") -> HttpResponse:
    """`notice` travels in a cookie, so it never quotes remembered text or a member's name."""
    if notice:
        messages.success(request, notice, extra_tags=undo)
    return HttpResponseClientRedirect(address) if request.htmx else redirect(address)
