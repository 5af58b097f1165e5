from memories.errors import ConflictError
from memories.ledger import chain
from memories.models import Event

SAMPLE = 5  # one altered event is for `verify` to name, and says nothing about the key


def is_the_ledgers_key() -> bool:
    openings = Event.objects.filter(seq=1).order_by("pk")[:SAMPLE]
    return not openings or any(event.hash == chain.link(event, "") for event in openings)


def require_the_ledgers_key() -> None:
    """Under another key, new events would not verify and no tombstone would match."""
    if not is_the_ledgers_key():
        raise ConflictError(
            "The ledger was written with another key. Set LEDGER_KEY to it, or put the original "
            "ledger.key back in the data folder."
        )
