"""Messages as the extractors read them, and their proposals on the way back."""

from collections.abc import Iterable, Sequence

from django.db.models import Q, QuerySet

from memories.extraction import limits, overheard
from memories.models import Memory, Message
from memories.vocabulary import Role, Status
from memories.writeback.admission import Admission
from memories.writeback.proposals import Proposal, Turn
from memories.writeback.sources import Source, status_of

CONTEXT_TURNS = 6
# A message that was corrected or triaged away may still state other things.
QUOTABLE = frozenset({Status.ACTIVE, Status.PENDING, Status.SUPERSEDED, Status.PRUNED})


def readable_messages() -> QuerySet[Message]:
    messages = Message.objects.outside_erasures().order_by("sent_at", "pk")
    return messages.select_related("text", "episode", "persona", "room", "member")


def is_quotable(message: Message) -> bool:
    is_hidden_for_another = status_of(message) == Status.HIDDEN and message.episode.veiled_by_id
    return not message.text.erased and bool(status_of(message) in QUOTABLE or is_hidden_for_another)


def turn_of(message: Message) -> Turn:
    zone = message.member.zone
    sent_at = message.sent_at.astimezone(zone) if zone else message.local_time
    return Turn(message.pk, message.role, message.text.body, sent_at)


def before(message: Message) -> list[Message]:
    """What the same two said just before, in the same room; oldest first."""
    earlier = readable_messages().filter(
        Q(sent_at__lt=message.sent_at) | Q(sent_at=message.sent_at, pk__lt=message.pk),
        member_id=message.member_id,
        room_id=message.room_id,
        sent_at__lte=message.sent_at,
    )
    return [
        other
        for other in reversed(earlier.reverse()[:CONTEXT_TURNS])
        if other.persona_id == message.persona_id and is_quotable(other)
    ]


def answers_a_question(message: Message, earlier: Sequence[Message]) -> bool:
    if message.role != Role.USER or not earlier:
        return False
    return earlier[-1].role == Role.PERSONA and "?" in earlier[-1].text.body


def admit_quoted(
    admission: Admission, proposals: Sequence[Proposal], origin: str, read: Iterable[Message]
) -> list[Memory]:
    """Admit those whose quoted messages still have the text that was `read` before the lock."""
    as_read = {message.pk: message.text_id for message in read}
    admitted = []
    for proposal in limits.within_limit(admission.ledger, proposals):
        now = readable_messages().in_bulk([quote.turn_id for quote in proposal.quotes])
        if any(quote.turn_id not in now for quote in proposal.quotes):
            continue
        quoted = [now[quote.turn_id] for quote in proposal.quotes]
        if not all(is_quotable(one) and as_read[one.pk] == one.text_id for one in quoted):
            continue
        words = " ".join(now[q.turn_id].text.body[q.start : q.end] for q in proposal.quotes)
        source = Source.of_messages(quoted, origin, admission.policy)
        meant = overheard.as_meant(proposal, quoted[0])
        if meant and (memory := admission.admit(meant, source, words).stored):
            admitted.append(memory)
    return admitted
