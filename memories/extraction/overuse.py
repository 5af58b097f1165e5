"""Noticing a persona that keeps bringing up one detail which the member has not."""

from collections import Counter
from datetime import datetime, timedelta

from django.db.models import QuerySet, TextField, Value
from django.db.models.functions import Coalesce

from memories import sql
from memories.incidents import open_incident
from memories.language.terms import STOPWORDS, term_ids
from memories.models import Incident, Member, Memory, Message
from memories.privacy import traces
from memories.privacy.fingerprints import distinctive, stems_in
from memories.vocabulary import Kind, Role

DETAILS = (Kind.FACT, Kind.RECURRING_JOKE, Kind.SHARED_EXPERIENCE)
USES_THAT_ARE_TOO_MANY = 3
WITHIN = timedelta(days=1)
MOST_MESSAGES = 60


def flag(member: Member, replies: list[Message]) -> None:
    for reply in replies:
        heard = stems_in(reply.text.body)
        span = (reply.member_id, reply.room_id, reply.sent_at - WITHIN, reply.sent_at)
        said = _lately(*span)
        by_persona = Counter(
            term for role, _, terms in said if role == Role.PERSONA for term in {*terms.split()}
        )
        telling = term_ids(distinctive(heard) - STOPWORDS)
        repeated = [one for one in telling if by_persona[str(one)] >= USES_THAT_ARE_TOO_MANY]
        details = _details_with(member.pk, repeated) if repeated else []
        for memory in details:
            fingerprint = traces.fingerprint_of(memory, member)
            if not (fingerprint.rare and fingerprint.is_stated_in(heard)):
                continue
            tellers = [role for role, body, _ in said if fingerprint.is_stated_in(stems_in(body))]
            if tellers[:USES_THAT_ARE_TOO_MANY] == [Role.PERSONA] * USES_THAT_ARE_TOO_MANY:
                open_incident(
                    Incident.Kind.REPLY_FLAGGED,
                    reply,
                    message=reply,
                    memory_id=memory.pk,
                    reason=Incident.Reason.OVERUSED,
                    at=reply.sent_at,
                )


@sql.compiled
def _details_with(member_id: int, term_keys: list[int]) -> QuerySet[Memory]:
    details = Memory.objects.filter(member=member_id, kind__in=DETAILS).active().derived()
    return details.filter(search__terms__has_any=term_keys).select_related("text", "persona")


@sql.compiled
def _lately(
    member_id: int, room_id: int, since: datetime, until: datetime
) -> QuerySet[Message, tuple[str, str, str]]:
    """Each message's role, text and search terms. Newest first, the reply included."""
    talk = Message.objects.filter(member=member_id, room=room_id, sent_at__range=(since, until))
    terms = Coalesce("episode__search__terms", Value(""), output_field=TextField())
    latest = talk.order_by("-sent_at", "-pk")
    return latest.values_list("role", "text__body", terms)[:MOST_MESSAGES]
