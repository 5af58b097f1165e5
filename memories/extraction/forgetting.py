"""Carrying out "forget what I said about newts": hiding it, and leaving word for the persona."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from heapq import nlargest

from memories import analysis
from memories.backends import embedder, encoder
from memories.batching import batched
from memories.extraction import known, overheard, requests
from memories.extraction.requests import Asks, Request
from memories.language.terms import term_ids, terms
from memories.ledger.writer import LedgerWriter, Quote, open_ledger
from memories.models import Member, Memory, Message
from memories.models.memory import MemoryQuerySet
from memories.privacy import reach
from memories.privacy.protection import Protection
from memories.scope import Scope
from memories.vocabulary import (
    GOVERNED,
    NEVER_SAID,
    Kind,
    Origin,
    Privacy,
    Role,
    RoomKind,
    RoomMode,
    Status,
)
from memories.writeback import suppression
from memories.writeback.admission import Admission
from memories.writeback.proposals import Proposal
from memories.writeback.sources import Source, status_of

MOST_HIDDEN = 200  # the latest; asking again hides the next
HIDDEN_IN_A_STEP = 25
MOST_FACTS = 400  # the latest, among which a subject is looked for by slot and by meaning
ALIKE = 0.5  # the cosine at which a fact is about the subject, though it shares no word with it
MOST_ALIKE = 10  # the closest, since a match by meaning is a guess
REASON = "The member asked in chat for it to be forgotten"

ASKED = "The user asked you to forget something."
ASKING = "The user is asking you to forget something. What matches will be hidden from you."
HIDDEN = f"{ASKED} It is now hidden from you. They can restore or erase it on their memory page."
UNMATCHED = f"{ASKED} Nothing that can be spoken of here matched; their memory page lists it all."
TOO_MUCH = "The user wants everything forgotten. Only they can do that, on their memory page."


@dataclass(frozen=True)
class Forgetting:
    request: Request
    vector: encoder.Vectors | None  # of its subject
    last_said: Message | None  # which is meant where it has no subject
    meant: Sequence[Memory] = ()
    planned: reach.Reach | None = None  # finding it reads all of a member's history
    planned_at: tuple[int, int] = (0, 0)  # the ledger's length and revision then


def read(message: Message, earlier: Sequence[Message]) -> Forgetting | None:
    """Call it outside locks. In role-play it is a character who speaks."""
    if message.role != Role.USER or message.fiction or status_of(message) == Status.PENDING:
        return None
    if overheard.is_overheard(message):  # "forget that" may be said to another member
        return None
    if not (request := requests.read(message.text.body, Asks.FORGET)):
        return None
    theirs = [one for one in earlier if one.role == Role.USER and hasattr(one, "episode")]
    vector = None
    if terms(request.subject):
        vector = embedder.for_query(request.subject, analysis.vector_of(request.subject))
    return Forgetting(request, vector, theirs[-1] if theirs else None)


def prepare(message: Message, forgetting: Forgetting) -> Forgetting:
    """Plan it, and hide all but the last step's worth. It can take seconds, so hold no lock."""
    member = message.member
    now = Member.objects.values_list("seq", "revision").get(pk=member.pk)
    meant = _meant(message, forgetting)
    planned = _reach(message, meant)
    followers = suppression.followers_with_causes(planned, _ticked(planned)) if planned else []
    for some in batched(followers[:-HIDDEN_IN_A_STEP], HIDDEN_IN_A_STEP):
        with open_ledger(member, "rules") as ledger:
            stored = Memory.objects.filter(pk__in=[one.pk for one, _ in some])
            seqs = dict(stored.values_list("pk", "seq"))
            for follower, cause in some:
                if follower.seq == seqs[follower.pk]:
                    suppression.hide(ledger, follower, cause)
    return replace(forgetting, meant=meant, planned=planned, planned_at=now)


def call_off(ledger: LedgerWriter, forgetting: Forgetting) -> None:
    """Bring back what `prepare` hid, for a request that has been edited or deleted since."""
    planned = forgetting.planned
    theirs = Memory.objects.filter(veiled_by__in=planned.named if planned else [])
    early = theirs.filter(status=Status.HIDDEN).exclude(veiled_by__status=Status.HIDDEN)
    suppression.release(ledger, list(early.with_text().order_by("first_seq")))


def note_on(text: str, scope: Scope) -> str:
    """For the recall that comes before the request is stored, so that the reply can be truthful."""
    if scope.stores_nothing or scope.room.mode == RoomMode.ROLEPLAY:
        return ""
    request = requests.read(text, Asks.FORGET)
    return "" if request is None else TOO_MUCH if request.is_for_everything else ASKING


def outside(forgetting: Forgetting | None, proposals: list[Proposal]) -> list[Proposal]:
    """Those that do not quote the request: "forget that I live in Leeds" states no home."""
    start, end = forgetting.request.span if forgetting else (0, 0)
    return [one for one in proposals if one.quotes[0].end <= start or end <= one.quotes[0].start]


def carry_out(admission: Admission, message: Message, forgetting: Forgetting) -> None:
    ledger = admission.ledger
    planned, (length, revision) = forgetting.planned, forgetting.planned_at
    written = ledger.member.memories.filter(revision__gt=revision, seq__gt=length)
    since = dict(written.values_list("pk", "seq"))
    in_the_plan = [*planned.named, *planned.followers()] if planned else []
    if all(since.get(one.pk, one.seq) == one.seq for one in in_the_plan):
        arrived = written.filter(first_seq__gt=length)
        if planned:
            _conceal(ledger, planned)
            suppression.cover_arrivals(ledger, list(arrived.with_text()))
        now = _meant(message, forgetting) if arrived.exists() else []
        left = [one for one in now if one.first_seq > length]
    else:
        left = _meant(message, forgetting)
    meant = [*forgetting.meant, *left]
    if found := _reach(message, left):
        _conceal(ledger, found)
    # Whether something private matched is itself private.
    is_heard = any(message.room_kind == RoomKind.DM or _is_public(one, message) for one in meant)
    note = HIDDEN if is_heard else TOO_MUCH if forgetting.request.is_for_everything else UNMATCHED
    quote = Quote(message.pk, *forgetting.request.span)
    source = Source.of_messages([message], Origin.RULES, admission.policy)
    admission.admit(
        Proposal(Kind.CONTEXT, note, (quote,), slot="context.forgetting"),
        replace(source, episodes=(), protection=Protection.of_room(message.room_kind)),
    )


def _reach(message: Message, meant: list[Memory]) -> reach.Reach | None:
    if not meant:
        return None
    # Messages, this one among them, come back with the first memory.
    asking = message.member.memories.filter(message=message).with_text()
    named = sorted([*meant, *asking], key=lambda memory: bool(memory.message_id))
    return reach.of_memories(message.member, named, with_mentions=False)


def _conceal(ledger: LedgerWriter, found: reach.Reach) -> None:
    suppression.conceal(ledger, found, REASON, _ticked(found))


def _ticked(found: reach.Reach) -> list[Memory]:
    return [one for one in found.named[1:] if one.message_id]


def _meant(message: Message, forgetting: Forgetting) -> list[Memory]:
    return [one for one in _matching(message, forgetting) if suppression.is_hideable(one)]


def _matching(message: Message, forgetting: Forgetting) -> list[Memory]:
    held = Memory.objects.filter(
        member_id=message.member_id,
        stated_at__lte=message.sent_at,
        protected=False,
        fiction=False,
        status__in=[*suppression.HIDEABLE, Status.SUPERSEDED],
    )
    held = held.exclude(kind__in=NEVER_SAID | GOVERNED).exclude(message=message)
    held = held.exclude(message__sent_at=message.sent_at, message__gt=message.pk)
    held = held.select_related("text", "persona", "search").order_by("-stated_at", "-first_seq")
    subject = set(terms(forgetting.request.subject))
    if not subject:
        said = None if forgetting.request.is_for_everything else forgetting.last_said
        return _drawn_from(held, said) if said else []
    facts = list(held.derived().filter(kind=Kind.FACT)[:MOST_FACTS])
    slots = requests.SLOTS.get(min(subject), ()) if len(subject) == 1 else ()
    return (
        [fact for fact in facts if fact.slot in slots]
        or list(held.filter(search__terms__has_all=term_ids(subject))[:MOST_HIDDEN])
        or _alike(facts, forgetting.vector)
    )


def _drawn_from(held: MemoryQuerySet, said: Message) -> list[Memory]:
    return [*held.filter(evidence__message=said), *held.filter(message=said)]


def _alike(facts: list[Memory], subject: encoder.Vectors | None) -> list[Memory]:
    if subject is None:
        return []
    vectors = {fact: known.vector_of(fact) for fact in facts}
    likeness = {fact: float(its @ subject) for fact, its in vectors.items() if its is not None}
    closest = nlargest(MOST_ALIKE, likeness, key=likeness.__getitem__)
    return [fact for fact in closest if likeness[fact] >= ALIKE]


def _is_public(memory: Memory, message: Message) -> bool:
    said_here = memory.room_id == message.room_id and memory.privacy != Privacy.SECRET
    return memory.privacy == Privacy.PUBLIC or said_here
