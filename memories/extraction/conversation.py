"""Messages as the extractors read them, and their proposals on the way back."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from django.db.models import Q, QuerySet

from memories import sql
from memories.extraction import limits, overheard
from memories.models import Memory, Message
from memories.vocabulary import Role, Status
from memories.writeback.admission import Admission
from memories.writeback.proposals import Proposal, Turn
from memories.writeback.sources import Source, status_of

CONTEXT_TURNS = 6
CHUNK = 50  # on SQLite the lock is everyone's, so it is never held for long
# A message that was corrected or triaged away may still state other things.
QUOTABLE = frozenset({Status.ACTIVE, Status.PENDING, Status.SUPERSEDED, Status.PRUNED})


def readable_messages() -> QuerySet[Message]:
    return _in_order(Message.objects.outside_erasures())


@sql.compiled
def first_unread(member_id: int) -> QuerySet[Message]:
    """As many as are read in one step."""
    unread = Message.objects.uncovered().filter(member=member_id, stage=Message.Stage.RULES)
    return _in_order(unread)[:CHUNK]


def _in_order(messages: QuerySet[Message]) -> QuerySet[Message]:
    messages = messages.order_by("sent_at", "pk")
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
    earlier = _latest_before(message.member_id, message.room_id, message.sent_at, message.pk)
    return [
        other
        for other in reversed(earlier)
        if other.persona_id == message.persona_id and is_quotable(other)
    ]


@sql.compiled
def _latest_before(member_id: int, room_id: int, at: datetime, pk: int) -> QuerySet[Message]:
    talk = Message.objects.uncovered().filter(member=member_id, room=room_id, sent_at__lte=at)
    return _in_order(talk.filter(Q(sent_at__lt=at) | Q(pk__lt=pk))).reverse()[:CONTEXT_TURNS]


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
