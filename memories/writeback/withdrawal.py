"""What becomes of other memories when words are taken back: edited, deleted or erased."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from django.db.models import Q

from memories.batching import batched
from memories.language import masking
from memories.ledger.writer import LedgerWriter, Quote
from memories.models import Ending, Evidence, Memory, Message
from memories.privacy.protection import Protection
from memories.vocabulary import EXTRACTED, Action, Kind, Role, Status
from memories.writeback import repeats, slots, sources, suppression


def requote(message: Message, text: str) -> tuple[list[tuple[Memory, Quote]], list[Evidence]]:
    """The message's quotes that still stand in the new text, at their new places; and the rest."""
    moved, lost = [], []
    quotes = message.citations.exclude(memory__text__salt="").order_by("pk")
    for quote in quotes.select_related("memory__text", "message__episode"):
        start = _find_again(message.text.body, (quote.start, quote.end), text)
        if start is None:
            lost.append(quote)
        else:
            moved.append((quote.memory, Quote(message.pk, start, start + quote.end - quote.start)))
    return moved, lost


def weaken(ledger: LedgerWriter, lost: Iterable[Evidence]) -> None:
    """Take each quote from a memory that stands without it."""
    for quote in lost:
        memory, gone = Memory.objects.with_text().get(pk=quote.memory_id), quote.message
        others = memory.evidence.exclude(pk=quote.pk).filter(message__role=memory.speaker)
        witnesses = [one.message for one in others.select_related("message").order_by("pk")]
        fields: dict[str, Any] = {}
        if witnesses and memory.origin in EXTRACTED:
            times = sorted(message.sent_at for message in witnesses)
            fields = {"stated_at": times[0], "affirmed_at": times[-1] if len(times) > 1 else None}
            fields |= sources.guarded_as(memory, witnesses)
        too_few = sum(one.role == Role.USER for one in witnesses) < repeats.SUPPORT_FOR_AN_INFERENCE
        if memory.inferred and memory.status == Status.ACTIVE and too_few:
            fields["status"] = Status.CANDIDATE
        if memory.status == Status.ACTIVE and memory.endings.filter(message=gone).delete()[0]:
            fields["closed_at"] = None
        fields |= _date_without(memory, gone)
        ledger.change(memory, Action.UNSUPPORTED, uncite=[gone.pk], **fields)
        if memory.status == Status.ACTIVE:  # it may have won only by having been said again
            replaced = memory.predecessors.filter(status=Status.SUPERSEDED, closed_at=gone.sent_at)
            for rival in replaced.with_text().order_by("-stated_at"):
                if slots.last_said(rival) > slots.last_said(memory):
                    slots.reinstate(ledger, rival)


def _date_without(plan: Memory, gone: Message) -> dict[str, Any]:
    """If the message moved the plan, the date that it was last given otherwise."""
    if plan.due_at is None:
        return {}
    dates: list[tuple[str | None, set[int]]] = []  # each with the messages that moved it there
    for event in plan.events.order_by("seq"):
        cited = {quote[0] for quote in event.data.get("cite", ())}
        uncited = set(event.data.get("uncite", ()))
        if event.action == Action.UNSUPPORTED:
            dates = [(date, by) for date, by in dates if by.isdisjoint(uncited)]
        elif event.action == Action.CREATED:
            dates.append((event.data["set"].get("due_at"), set()))
        elif "due_at" in event.data["set"]:
            dates.append((event.data["set"]["due_at"], cited))
        else:  # a corrected message's quotes pass to the one that takes its place
            dates = [(date, cited if by & uncited else by) for date, by in dates]
    if gone.pk not in dates[-1][1]:
        return {}
    former = [date for date, by in dates if gone.pk not in by][-1]
    return {"due_at": datetime.fromisoformat(former) if former else None}


def replaced_by(groundless: Sequence[Memory]) -> list[Memory]:
    earlier = Memory.objects.filter(status=Status.SUPERSEDED).with_text().order_by("-stated_at")
    return [one for batch in batched(groundless) for one in earlier.filter(superseded_by__in=batch)]


def ended_by(messages: Sequence[Message]) -> list[Memory]:
    """The facts and promises that these messages ended, and no other message did."""
    ids, ended = {message.pk for message in messages}, []
    facts = Memory.objects.filter(status=Status.SUPERSEDED, superseded_by=None)
    for batch in batched(ids):
        theirs = facts.filter(pk__in=Ending.objects.filter(message__in=batch).values("memory"))
        for fact in theirs.with_text().order_by("-stated_at"):
            standing = fact.endings.exclude(message__text__salt="")
            if ids.issuperset(standing.values_list("message", flat=True)):
                ended.append(fact)
    return list(dict.fromkeys(ended))


def revived(groundless: Sequence[Memory], messages: Sequence[Message]) -> list[Memory]:
    """What comes back once these are taken back: the facts they ended, with their messages."""
    facts = replaced_by(groundless) + ended_by(messages)
    return facts + followers_of(facts)


def restore_replaced(ledger: LedgerWriter, groundless: Sequence[Memory]) -> None:
    for earlier in replaced_by(groundless):
        slots.reinstate(ledger, earlier)


def restore_ended(ledger: LedgerWriter, messages: Sequence[Message]) -> None:
    for fact in ended_by(messages):
        slots.reinstate(ledger, fact)
        fact.endings.all().delete()
    for batch in batched(messages):
        Ending.objects.filter(message__in=batch, memory__kind=Kind.FACT).delete()


def followers_of(causes: Sequence[Memory]) -> list[Memory]:
    """What is hidden, superseded or restricted only because of these."""
    followers = Memory.objects.surviving().with_text().order_by("first_seq")
    return [
        follower
        for batch in batched(causes)
        for follower in followers.filter(Q(veiled_by__in=batch) | Q(restricted_by__in=batch))
    ]


def release_followers(ledger: LedgerWriter, erased: Sequence[Memory], masked: set[int]) -> None:
    """Leave nothing hidden or restricted for an erased memory's sake.

    A message that lost the words comes back. Whatever keeps them stays as it is in its own right,
    where a person can undo that.
    """
    causes = {memory.pk: memory for memory in erased}
    followers = followers_of(erased)
    suppressed = [one for one in followers if one.veiled_by_id in causes]
    restricted = [one for one in followers if one.restricted_by_id in causes]
    for follower in suppressed:
        if follower.message_id not in masked and follower.status == Status.HIDDEN:
            ledger.change(follower, Action.HIDDEN, veiled_by_id=None)
    for follower in restricted:
        if follower.message_id not in masked:
            fields = Protection.of_memory(follower).fields()
            ledger.change(follower, Action.ADJUSTED, restricted_by_id=follower.pk, **fields)
    suppression.release(ledger, [one for one in suppressed if one.message_id in masked])
    suppression.lift(ledger, [one for one in restricted if one.message_id in masked])


def _find_again(old: str, span: masking.Span, new: str) -> int | None:
    """Where the quote now starts, if the clauses that held it are still there, whole."""
    held = [one for one in masking.clauses(old) if one[0] < span[1] and span[0] < one[1]] or [span]
    first, last = min(held[0][0], span[0]), max(held[-1][1], span[1])
    clauses = list(masking.clauses(new))
    at = new.find(old[first:last])
    starts_a_clause = any(start == at + held[0][0] - first for start, _ in clauses)
    ends_a_clause = any(end == at + held[-1][1] - first for _, end in clauses)
    if at < 0 or not starts_a_clause or not ends_a_clause or new.count("?") > old.count("?"):
        return None
    return at + span[0] - first
