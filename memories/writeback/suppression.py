"""Keeping a hidden, corrected or restricted memory from returning by way of what follows it.

Each follower points at its cause, by `veiled_by` or `restricted_by`, and is released with it.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from uuid import UUID

from django.db.models import Q

from memories import sql
from memories.batching import batched
from memories.ledger.writer import LedgerWriter
from memories.models import Member, Memory, Message
from memories.models.memory import MemoryQuerySet
from memories.privacy import reach, traces
from memories.privacy.fingerprints import Fingerprint, stems_in
from memories.privacy.protection import Protection
from memories.sql import statements
from memories.vocabulary import GOVERNED, NEVER_SAID, Action, Kind, Privacy, Role, Status
from memories.writeback import restriction

HIDEABLE = (Status.ACTIVE, Status.CANDIDATE, Status.PRUNED)  # a pruned message is in the window
OUT_OF_RECALL = (Status.HIDDEN, Status.REJECTED)


def is_hideable(memory: Memory) -> bool:
    """A superseded fact is, since it can be recalled as a past value."""
    return memory.status in HIDEABLE or (memory.status, memory.kind) == (
        Status.SUPERSEDED,
        Kind.FACT,
    )


def conceal(
    ledger: LedgerWriter, found: reach.Reach, reason: str = "", ticked: Collection[Memory] = ()
) -> None:
    """Hide the reach. What was `ticked` comes back with the first memory, as its followers do."""
    for memory in _chosen(found, ticked).values():
        if memory.status != Status.HIDDEN or memory.veiled_by_id:
            ledger.change(
                memory, Action.HIDDEN, status=Status.HIDDEN, veiled_by_id=None, reason=reason
            )
    for follower, cause in followers_with_causes(found, ticked):
        hide(ledger, follower, cause)


def followers_with_causes(
    found: reach.Reach, ticked: Collection[Memory]
) -> list[tuple[Memory, Memory]]:
    """The ticked come last: were they hidden first, a second try would not find their followers."""
    chosen, followers = _chosen(found, ticked), [*found.followers(), *ticked]
    return [(one, chosen.get(found.causes[one.pk], found.named[0])) for one in followers]


def _chosen(found: reach.Reach, ticked: Collection[Memory]) -> dict[UUID, Memory]:
    left_out = set(ticked)
    return {memory.pk: memory for memory in found.named if memory not in left_out}


def hide(ledger: LedgerWriter, follower: Memory, cause: Memory) -> None:
    if is_hideable(follower):
        by = cause.veiled_by_id or cause.pk
        ledger.change(follower, Action.HIDDEN, status=Status.HIDDEN, veiled_by_id=by)


def cover_traces(
    ledger: LedgerWriter, cause: Memory, only: Collection[Memory] | None = None
) -> None:
    """If the memory is hidden, rejected or restricted, make what follows from it so too."""
    if cause.status not in OUT_OF_RECALL and not _is_restricted(cause):
        return
    held = {memory: memory for memory in only or ()}  # so that the caller's objects are changed
    found = reach.of_memories(ledger.member, [cause], among=only, with_mentions=False)
    for follower in found.followers():
        # A rejection cannot be undone, so it takes only messages with it.
        is_spared = cause.status == Status.REJECTED and not follower.message_id
        if not is_spared and (only is None or follower in only):
            _cover(ledger, held.get(follower, follower), cause)


def cover_arrivals(ledger: LedgerWriter, memories: Sequence[Memory]) -> None:
    """Give these whatever was done to a memory that they repeat or echo."""
    if not memories or not (causes := list(_causes(ledger.member.pk))):
        return
    heard = [stems_in(memory.body) for memory in memories]
    are_linked = traces.follow_something_withheld(memories)
    for cause in causes:
        fingerprint = traces.fingerprint_of(cause, ledger.member)
        shared = max(len(fingerprint.telling & stems) for stems in heard)
        # Finding the reach takes several searches, so one word in common is not enough.
        if shared and (
            are_linked
            or shared >= fingerprint.least_telling
            or any(map(fingerprint.is_stated_in, heard))
            or traces.one_quotes_another(cause, memories)
        ):
            cover_traces(ledger, cause, only=set(memories))


def _causes(member_id: int) -> Iterator[Memory]:
    ids = [pk for (pk,) in sql.fetch(statements.SUPPRESSING, [member_id])]
    for some in batched(ids):
        causes = Memory.objects.filter(pk__in=some).surviving().uncovered()
        causes = causes.exclude(kind__in=NEVER_SAID).select_related("text", "persona")
        yield from causes.order_by("first_seq")


def cover_reply(ledger: LedgerWriter, reply: Memory, answered: Sequence[Message]) -> None:
    """Give a new reply whatever was done to the messages that it answers."""
    for message in answered:
        if hasattr(message, "episode") and message.episode.status != Status.ERASED:
            _cover(ledger, reply, message.episode)


def cover_quoting(
    ledger: LedgerWriter, memory: Memory, episodes: Iterable[Memory], quoted: str
) -> None:
    """Give a new memory whatever was done to the words that it quotes."""
    ids = {cause for one in episodes for cause in (one.veiled_by_id, one.restricted_by_id) if cause}
    for cause in Memory.objects.filter(pk__in=ids).surviving().with_text() if ids else ():
        fingerprint = traces.fingerprint_of(cause, ledger.member)
        if cause.message_id or fingerprint.is_stated_in(stems_in(quoted)):
            _cover(ledger, memory, cause)


def outdated(member: Member, old: Memory, new: Memory | None, ended: datetime) -> list[Memory]:
    """The episodes that would go on giving the old value."""
    if old.kind in NEVER_SAID | GOVERNED:
        return []
    fingerprint = traces.outdated_fingerprint(old, new, [member.display_name])
    messages = traces.source_messages(old)
    if old.message_id:  # only the words that were taken out
        rare = fingerprint.rare - stems_in(new.body if new else "")
        fingerprint = Fingerprint(rare, rare, frozenset())
    # What is said afterwards speaks of the change, or is caught by the pre-send check.
    sources = [one for one in messages if new or one.sent_at < ended]
    found = [one.episode for one in sources if hasattr(one, "episode")]
    found += [reply.episode for reply in traces.echoes(sources, fingerprint)]
    said = member.memories.filter(kind=Kind.EPISODE, speaker=Role.PERSONA, stated_at__lte=ended)
    found += [
        one for one, heard in traces.sharing(said, [fingerprint]) if fingerprint.is_stated_in(heard)
    ]
    spared = {old.message_id, new and new.message_id}
    if found and new and not new._state.adding:
        spared |= set(traces.cited_by(new.pk))
    return [
        one
        for one in dict.fromkeys(found)
        if one.message_id not in spared and one.status in HIDEABLE
    ]


def supersede_traces(
    ledger: LedgerWriter, old: Memory, only: Collection[Memory] | None = None
) -> None:
    for episode in outdated(ledger.member, old, old.superseded_by, old.closed_at or old.stated_at):
        if only is None or episode in only:
            ledger.change(episode, Action.SUPERSEDED, status=Status.SUPERSEDED, veiled_by_id=old.pk)


def suppress_late_replies(ledger: LedgerWriter, earliest: datetime, latest: datetime) -> None:
    """Replies sent between these times have arrived, and may echo what has ended since."""
    for memory in _ended_since(ledger.member.pk, earliest, latest):
        supersede_traces(ledger, memory)


@sql.compiled
def _ended_since(member_id: int, earliest: datetime, latest: datetime) -> MemoryQuerySet:
    ended = Memory.objects.derived().filter(
        member=member_id, kind=Kind.FACT, status=Status.SUPERSEDED
    )
    return ended.filter(stated_at__lte=latest, closed_at__gte=earliest).with_text()


def release(ledger: LedgerWriter, followers: Sequence[Memory]) -> None:
    """Give hidden or superseded followers back their status, unless another cause holds."""
    if not followers:
        return
    former = {follower.veiled_by_id for follower in followers}
    for follower in followers:
        ledger.change(follower, Action.RESTORED, status=status_before(follower), veiled_by_id=None)
    # One message can state two things, and the other may still be hidden or corrected.
    ended = Q(status=Status.SUPERSEDED, closed_at__isnull=False)
    rejected = Q(status=Status.REJECTED, kind=Kind.FACT)
    others = ledger.member.memories.filter(
        ended | rejected | Q(status=Status.HIDDEN), veiled_by=None
    )
    heard = stems_in(" ".join(follower.body for follower in followers))
    for other in others.with_text().order_by("first_seq"):
        if other.pk not in former and traces.fingerprint_of(other, ledger.member).is_echoed_in(
            heard
        ):
            cover = supersede_traces if other.status == Status.SUPERSEDED else cover_traces
            cover(ledger, other, set(followers))


def lift(ledger: LedgerWriter, followers: Sequence[Memory]) -> None:
    """Give restricted followers back their own protection, unless another cause holds."""
    for follower in followers:
        restriction.lift(ledger, follower)
    cover_arrivals(ledger, followers)


def suppressed_with(cause: Memory, status: Status) -> list[Memory]:
    return list(cause.suppressed.filter(status=status).with_text().order_by("first_seq"))


def restricted_with(cause: Memory) -> list[Memory]:
    return list(cause.restricted.surviving().exclude(pk=cause.pk).with_text())


def pass_on(ledger: LedgerWriter, old: Memory, new: Memory) -> None:
    """Before a correction: the new memory takes over a restriction, and hiding ends."""
    if old.restricted_by_id == old.pk:
        fields = (Protection.of_memory(old) | Protection.of_memory(new)).fields()
        ledger.change(new, Action.ADJUSTED, restricted_by_id=new.pk, **fields)
        for follower in [*restricted_with(old), old]:
            ledger.change(follower, Action.ADJUSTED, restricted_by_id=new.pk)
    elif old.restricted_by_id:
        restriction.impose(ledger, new, old)
    if old.veiled_by_id:
        ledger.change(old, Action.RESTORED, veiled_by_id=None)
    elif old.status == Status.HIDDEN:
        release(ledger, suppressed_with(old, Status.HIDDEN))


def status_before(memory: Memory) -> str:
    """The status that it had before it was hidden or superseded."""
    earlier = memory.events.exclude(status=memory.status).order_by("-seq").first()
    return earlier.status if earlier else Status.ACTIVE


def _is_restricted(memory: Memory) -> bool:
    return bool(memory.restricted_by_id) or (
        memory.privacy == Privacy.SECRET and not memory.message_id
    )


def _cover(ledger: LedgerWriter, follower: Memory, cause: Memory) -> None:
    if cause.status in OUT_OF_RECALL:
        hide(ledger, follower, cause)
    if _is_restricted(cause):
        restriction.impose(ledger, follower, cause)
