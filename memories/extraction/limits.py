"""The most that one message can give rise to, across all readers."""

from collections import Counter
from collections.abc import Sequence

from memories.ledger.writer import LedgerWriter
from memories.models import Evidence, Memory
from memories.vocabulary import Action
from memories.writeback.proposals import Proposal


def within_limit(ledger: LedgerWriter, proposals: Sequence[Proposal]) -> list[Proposal]:
    """The most important of each message's, in their order. Its history notes any left out."""
    if not proposals:
        return []
    most = ledger.policy.memories_per_message
    cited = Evidence.objects.filter(message__in={one.quotes[0].turn_id for one in proposals})
    counts = Counter(cited.values_list("message_id", flat=True))
    kept, capped = [], set()
    for position, proposal in sorted(enumerate(proposals), key=lambda one: -one[1].importance):
        message_id = proposal.quotes[0].turn_id
        counts[message_id] += 1
        if counts[message_id] <= most:
            kept.append(position)
        else:
            capped.add(message_id)
    unnoted = Memory.objects.filter(message__in=capped).exclude(events__action=Action.CAPPED)
    for episode in unnoted.surviving() if capped else ():
        ledger.change(episode, Action.CAPPED, reason=notice(most))
    return [proposals[position] for position in sorted(kept)]


def notice(most: int) -> str:
    return f"only {most} memories are drawn from one message; its text is still recalled"
