"""Keeping a hidden, corrected or restricted memory from returning by way of its messages."""

from datetime import datetime

from django.db.models import Q

from memories.ledger.writer import LedgerWriter
from memories.models import Member, Memory
from memories.privacy import traces
from memories.privacy.protection import Protection
from memories.vocabulary import SHARED_HISTORY, Action, Kind, Role, Status

NEVER_SAID = (Kind.FRAGMENT, Kind.CORE)  # no message states them


def covered_by(member: Member, memory: Memory) -> list[Memory]:
    """What else hiding the memory takes out of recall."""
    found = traces.trace(memory, traces.fingerprint_of(memory, member))
    # A rejection cannot be undone, so it takes only messages with it.
    covered = found.messages() if memory.status == Status.REJECTED else found.all()
    if memory.message_id:
        citing = member.memories.active().filter(evidence__message_id=memory.message_id)
        covered = [*found.replies, *citing.with_text()]
    return [one for one in covered if _is_veilable(one)]


def suppress_traces(ledger: LedgerWriter, memory: Memory) -> None:
    if memory.kind in NEVER_SAID:
        return
    if memory.status in (Status.HIDDEN, Status.REJECTED):
        action, status, episodes = Action.HIDDEN, Status.HIDDEN, covered_by(ledger.member, memory)
    else:
        action, status, episodes = Action.SUPERSEDED, Status.SUPERSEDED, _outdated(ledger, memory)
    for episode in episodes:
        ledger.change(episode, action, status=status, veiled_by_id=memory.pk)


def suppress_late_replies(ledger: LedgerWriter, earliest: datetime, latest: datetime) -> None:
    """Replies sent between these times have arrived, and may echo what has ended since."""
    ended = ledger.member.memories.filter(
        kind=Kind.FACT, status=Status.SUPERSEDED, stated_at__lte=latest, closed_at__gte=earliest
    )
    for memory in ended.with_text():
        suppress_traces(ledger, memory)


def release_traces(ledger: LedgerWriter, memory: Memory) -> list[Memory]:
    """Returns what was veiled. Some of it may be veiled again, by another memory."""
    episodes = list(memory.veiled.surviving())
    for episode in episodes:
        ledger.change(episode, Action.RESTORED, status=Status.ACTIVE, veiled_by_id=None)
    if episodes:
        # One message can state two things, and the other may still be hidden or corrected.
        veiling = Q(status=Status.HIDDEN) | Q(status=Status.SUPERSEDED, closed_at__isnull=False)
        others = ledger.member.memories.filter(veiling, veiled_by=None).exclude(pk=memory.pk)
        for other in others.with_text():
            suppress_traces(ledger, other)
    return episodes


def tighten_traces(ledger: LedgerWriter, memory: Memory) -> None:
    """Guard the messages that tell the memory as closely as the memory itself."""
    found = traces.trace(memory, traces.fingerprint_of(memory, ledger.member))
    derived = Memory.objects.surviving().filter(
        member=ledger.member, evidence__message_id=memory.message_id or 0
    )
    for other in [*found.replies, *derived] if memory.message_id else found.all():
        stricter = Protection.of_memory(other) | Protection.of_memory(memory)
        if stricter != Protection.of_memory(other):
            ledger.change(other, Action.ADJUSTED, **stricter.fields())


def _outdated(ledger: LedgerWriter, memory: Memory) -> list[Memory]:
    successor = memory.superseded_by
    found = traces.trace(
        memory, traces.outdated_fingerprint(memory, successor, [ledger.member.display_name])
    )
    spared = set(successor.evidence.values_list("message_id", flat=True)) if successor else set()
    # What is said afterwards speaks of the change, or is caught by the pre-send check.
    ended = memory.closed_at or memory.stated_at
    sources = [one for one in found.sources if one.stated_at < ended or successor]
    mentions = [one for one in found.mentions if one.speaker == Role.PERSONA]
    replies = found.replies if sources else []
    episodes = [
        episode
        for episode in sources + replies + [one for one in mentions if one.stated_at <= ended]
        if episode.message_id not in spared
    ]
    # A promise about a dog named Rex outlives a move, but not the news that he is called Max.
    was_wrong = memory.kind == Kind.FACT and successor and successor.is_correction
    history = [one for one in found.learned if was_wrong and one.kind in SHARED_HISTORY]
    return [one for one in episodes + traces.drawn_from(episodes, history) if _is_veilable(one)]


def _is_veilable(memory: Memory) -> bool:
    # A pruned message still shows in the window.
    is_pruned_message = memory.kind == Kind.EPISODE and memory.status == Status.PRUNED
    return memory.status == Status.ACTIVE or is_pruned_message
