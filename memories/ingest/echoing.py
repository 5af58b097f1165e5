"""Noting where a persona's line repeats other members, so that it shares their words' fate."""

from collections.abc import Sequence

from django.db.models import Q

from memories.models import Echo, Memory, Message
from memories.models.memory import new_id
from memories.privacy.other_members import Echoed
from memories.privacy.presend import Finding


def note(reply: Message, echoed: Sequence[Echoed], findings: Sequence[Finding]) -> None:
    """A reply that gives away what another member withholds repeats it too."""
    length = len(reply.text.body)
    given_away = [Echoed(one.memory_id, 0, length) for one in findings if one.memory_id]
    if not (every := [*echoed, *given_away]):
        return
    others = Memory.objects.filter(pk__in=[one.memory_id for one in every])
    others = others.exclude(Q(member=reply.member_id) | Q(member__key=""))
    Echo.objects.bulk_create(
        Echo(
            reply=reply,
            source_id=message_id or quoted_id,
            start=one.start,
            end=one.end,
            erasure=None if salt else new_id(),  # it was erased since the reply was checked
        )
        for memory_id, message_id, quoted_id, salt in others.values_list(
            "pk", "message", "evidence__message", "text__salt"
        )
        for one in every
        if one.memory_id == memory_id and (message_id or quoted_id)
    )
