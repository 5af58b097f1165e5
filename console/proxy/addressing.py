"""Who is talking with whom, and where: from the headers and the `user` field."""

from dataclasses import replace

from django.http import HttpRequest

from console.proxy.prompt import Prompt
from governance.access.key_scope import Named
from memories.inputs import ExternalId, checked


def named_by(request: HttpRequest, prompt: Prompt) -> Named:
    named = Named.in_headers(request.headers)
    for field in ("user", "safety_identifier"):  # OpenAI's newer name for it
        if not named.user and prompt.body.get(field) not in (None, ""):
            return replace(named, user=checked(ExternalId, prompt.body[field], field))
    return named
