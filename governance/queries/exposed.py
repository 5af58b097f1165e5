"""A member's memories as one room may hear them, for callers that put a listing in a prompt."""

from collections.abc import Callable
from uuid import UUID

from django.utils import timezone

from governance.access import lookup
from governance.access.actors import Actor
from governance.queries import browsing, filtering
from memories.errors import NotFoundError
from memories.models import Memory
from memories.models.memory import Traits
from memories.privacy.exposure import Audience, withheld_because
from memories.scope import Scope
from memories.vocabulary import Status


def memories(
    actor: Actor,
    scope: Scope,
    wanted: filtering.Filter,
    test: filtering.Test | None = None,
    *,
    kind: str | None = None,
) -> list[Memory]:
    """Newest first, without the messages themselves."""
    active = browsing.memories(actor, scope.guild, member=scope.member, kind=kind)
    derived = active.filter(member=scope.member, message=None)
    found = filtering.matching(actor, scope.guild, derived, wanted, test)
    return list(filter(judge(actor, scope), found))


def memory(actor: Actor, scope: Scope, memory_id: UUID | str) -> Memory:
    """What the room may not hear is not found, so that its id confirms nothing."""
    found = lookup.memory(actor, scope.guild, memory_id, scope.member)
    if found.member_id != scope.member.pk or not judge(actor, scope)(found):
        raise NotFoundError("id: no such memory")
    return found


def judge(actor: Actor, scope: Scope, *, with_superseded: bool = False) -> Callable[[Memory], bool]:
    """A test of whether the room may hear one of the member's own memories."""
    audience, now = Audience.of(actor.narrow(scope)), timezone.now()

    def is_exposed(memory: Memory) -> bool:
        traits = Traits.of(memory)
        if with_superseded and memory.status == Status.SUPERSEDED:
            traits = traits._replace(status=Status.ACTIVE)
        is_expired = memory.expires_at is not None and memory.expires_at <= now
        return not is_expired and withheld_because(traits, audience) is None

    return is_exposed
