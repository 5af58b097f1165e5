"""Readers take "you" and "we" to mean the persona. In talk that it only overheard, they do not."""

from dataclasses import replace

from memories.language.terms import words
from memories.ledger.writer import Quote
from memories.models import Message
from memories.privacy.exposure import ROOMS_THAT_SHARE
from memories.vocabulary import SHARED_HISTORY, Kind, Role
from memories.writeback.proposals import Proposal

ONLY_WITH_THE_PERSONA = frozenset({Kind.LESSON, Kind.RELATIONSHIP_PROGRESSION})


def is_overheard(message: Message) -> bool:
    if message.addressed or message.role != Role.USER or message.room_kind not in ROOMS_THAT_SHARE:
        return False
    return not set(words(message.persona.name)) <= set(words(message.text.body))


def as_meant(proposal: Proposal, message: Message) -> Proposal | None:
    """`message` is the first that it quotes. Shared history is then the room's, in its words."""
    if proposal.kind not in SHARED_HISTORY | ONLY_WITH_THE_PERSONA or not is_overheard(message):
        return proposal
    if proposal.kind in ONLY_WITH_THE_PERSONA:
        return None
    return replace(proposal, text=in_quotes(message, proposal.quotes[0]))


def in_quotes(message: Message, quote: Quote) -> str:
    return f'"{message.text.body[quote.start : quote.end]}"'
