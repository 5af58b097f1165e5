from datetime import UTC

from memories import signing
from memories.models import Event


def link(event: Event, previous: str) -> str:
    """The hash that ties an event to its member, its place and all that came before it."""
    return signing.sign(
        previous,
        event.member_id,
        event.seq,
        str(event.memory_id),
        event.action,
        event.status,
        event.actor,
        event.at.astimezone(UTC).isoformat(),
        event.data,
        event.reason_id,
        event.batch and str(event.batch),
    )
