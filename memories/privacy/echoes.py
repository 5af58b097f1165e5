"""The persona's repeats of one member's words in another member's turn, which share their fate."""

from collections.abc import Mapping, Sequence

from memories import sql
from memories.batching import batched
from memories.language.terms import terms
from memories.models import Echo, Message
from memories.models.memory import Traits
from memories.policy import Policy
from memories.privacy.disclosures import disclosure_of
from memories.privacy.exposure import Withheld, kept_from_others
from memories.privacy.fingerprints import distinctive
from memories.sql import statements

DISCLOSURE, TRAITS = 2, 6


def withheld(reply_ids: Sequence[int], policy: Policy) -> set[int]:
    """Those of the messages that repeat what its member now keeps from the others."""
    found = set()
    for some in batched(reply_ids if policy.community_memory != "off" else ()):
        for row in sql.fetch(statements.ECHOED.format(", ".join(["%s"] * len(some))), some):
            disclosure = disclosure_of(row[DISCLOSURE:TRAITS], shared=True)
            reason = kept_from_others(Traits(*row[TRAITS:]), disclosure)
            if row[1] or reason not in (None, Withheld.INSTRUCTION):
                found.add(row[0])
    return found


def of_lost_words(left: Mapping[Message, str]) -> list[Echo]:
    """The echoes of what these messages lose, when each is left with only this text."""
    standing = Echo.objects.filter(erasure=None).exclude(reply__text__salt="")
    by_id = {message.pk: message for message in left}
    found = []
    for ids in batched(list(by_id)):
        for echo in standing.filter(source__in=ids).select_related("reply__text"):
            source = by_id[echo.source_id]
            lost = distinctive(terms(source.text.body), source.text.body) - set(terms(left[source]))
            if not left[source] or lost & set(terms(echo.reply.text.body[echo.start : echo.end])):
                found.append(echo)
    return found
