"""The word lists and weights that are otherwise read at their first use."""

from memories.backends.heads import Head
from memories.language import frequency, gazetteer
from memories.recall import synonyms


def load() -> None:
    """Before forking, so that all the processes share one copy."""
    frequency.is_unknown("")
    gazetteer.named_in("Leeds")
    synonyms.of("")
    for head in Head.every:
        head.trained  # noqa: B018
