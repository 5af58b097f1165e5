"""The persona's repeats of one member's words in another member's turn, which share their fate."""

from collections.abc import Mapping, Sequence

from memories import sql
from memories.batching import batched
from memories.index import TRAIT_COLUMNS
from memories.language.terms import terms
from memories.models import Echo, Message
from memories.models.erasing import MEMORY_OUTSIDE_ERASURES
from memories.models.memory import Traits
from memories.policy import Policy
from memories.privacy.disclosures import DISCLOSURE_COLUMNS, disclosure_of
from memories.privacy.exposure import Withheld, kept_from_others
from memories.privacy.fingerprints import distinctive

SELECT_SOURCES = f"""
    SELECT x.reply_id, x.erasure IS NOT NULL OR NOT ({MEMORY_OUTSIDE_ERASURES}),
           {DISCLOSURE_COLUMNS}, {TRAIT_COLUMNS}
    FROM memories_echo x
    JOIN memories_message g ON g.id = x.source_id
    JOIN memories_memory m ON m.message_id = g.id
    JOIN memories_member u ON u.id = g.member_id
    WHERE x.reply_id IN ({{}})
"""
DISCLOSURE, TRAITS = 2, 6


def withheld(reply_ids: Sequence[int], policy: Policy) -> set[int]:
    """Those of the messages that repeat what its member now keeps from the others."""
    found = set()
    for some in batched(reply_ids if policy.community_memory != "off" else ()):
        for row in sql.fetch(SELECT_SOURCES.format(", ".join(["%s"] * len(some))), some):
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
