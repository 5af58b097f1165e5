"""Naming, in a reply's `warnings`, each field of the request that no route reads."""

import difflib
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from itertools import islice
from typing import Any

from django.http import HttpRequest
from ninja.parser import Parser
from pydantic import BaseModel

from memories.errors import InvalidError
from memories.inputs import ScopeRef

MOST_WARNINGS = 20


class KeepingParser(Parser):
    """Validation drops unknown fields, so the body is kept as it was sent."""

    def parse_body(self, request: HttpRequest) -> Any:
        request.sent = super().parse_body(request)  # type: ignore[attr-defined]
        return request.sent  # type: ignore[attr-defined]


def noting(view: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(view)
    def wrapped(request: HttpRequest, **parameters: Any) -> Any:
        _refuse_a_lost_dry_run(request, parameters.get("body"))
        found = _in_request(request, parameters.get("query"), parameters.get("body"))
        request.warnings = list(islice(found, MOST_WARNINGS))  # type: ignore[attr-defined]
        return view(request, **parameters)

    return wrapped


def with_warnings(request: HttpRequest, reply: Any) -> Any:
    warnings = getattr(request, "warnings", None)
    return reply | {"warnings": warnings} if warnings and isinstance(reply, dict) else reply


def _refuse_a_lost_dry_run(request: HttpRequest, body: Any) -> None:
    """Misspelt, or put in the address, it would be ignored and the act done for real."""
    known = type(body).model_fields if body else {}
    if "dry_run" in known:
        unread = [*request.GET, *(name for name in request.sent if name not in known)]  # type: ignore[attr-defined]
        if difflib.get_close_matches("dry_run", [name[:80].lower() for name in unread], cutoff=0.8):
            raise InvalidError("dry_run", "must be spelt just so, and be in the JSON body")


def _in_request(request: HttpRequest, query: Any, body: Any) -> Iterator[str]:
    known = type(query).model_fields if query else {}
    for name in request.GET:
        if name not in known:
            yield _warning(name, known) + (" This route reads a JSON body." if body else "")
    if body:
        # Bots send one scope with every request, whichever parts of it the route needs.
        yield from _in_model(body, getattr(request, "sent", {}), "", ScopeRef.model_fields)


def _in_model(model: Any, sent: Any, path: str, harmless: Iterable[str] = ()) -> Iterator[str]:
    if isinstance(model, list) and isinstance(sent, list):
        for position, pair in enumerate(zip(model, sent, strict=False)):
            yield from _in_model(*pair, f"{path}{position}.")
    elif isinstance(model, BaseModel) and isinstance(sent, dict):
        known = type(model).model_fields
        for name, value in sent.items():
            if name not in known and name not in harmless:
                yield path + _warning(name, known)
            elif name in known and isinstance(value, dict | list):
                yield from _in_model(getattr(model, name), value, f"{path}{name}.")


def _warning(name: str, known: Iterable[str]) -> str:
    name = ascii(name[:80])[1:-1]
    near = difflib.get_close_matches(name, known, n=1, cutoff=0.7)
    hint = f" Did you mean `{near[0]}`?" if near else ""
    return f"{name}: is not a field of this route, and was ignored.{hint}"
