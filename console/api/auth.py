from django.conf import settings
from django.http import HttpRequest
from ninja.security import HttpBearer

from console.runtime import ratelimits
from governance.access import actors, keys
from governance.access.actors import Actor
from governance.models import ApiKey


class KeyAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> ApiKey | None:
        key = keys.authenticate(token.strip())
        caller = f"key:{key.pk}" if key else request.META.get("REMOTE_ADDR", "")
        ratelimits.count(settings.API_RATE_LIMIT, "api", caller)
        return key


def key_of(request: HttpRequest) -> ApiKey:
    return request.auth  # type: ignore[attr-defined]


def actor_of(request: HttpRequest, user: str | None = None, asker: str | None = None) -> Actor:
    """The key acts for the member `user`, unless `asker` is someone else."""
    actor = actors.of_key(key_of(request))
    return actor.on_behalf_of(asker) if asker and asker != user else actor
