"""Finding what was changed behind the ledger's back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from memories import signing
from memories.batching import batched
from memories.errors import InvalidError
from memories.ledger import chain, projections, replay
from memories.ledger.writer import locked
from memories.models import Event, Evidence, Member, Memory
from memories.vocabulary import Status

COMPARED = [*replay.LOGGED, "created_at", "first_seq", "seq", "guild_id"]


@dataclass(frozen=True)
class Break:
    member: Member
    problem: str

    def __str__(self) -> str:
        return f"guild {self.member.guild.key!r}, member {self.member.key!r}: {self.problem}"


def verify(members: QuerySet[Member]) -> Iterator[Break]:
    """The first break of each member who has one."""
    for ids in batched(list(members.order_by("pk").values_list("pk", flat=True))):
        for member in Member.objects.filter(pk__in=ids).select_related("guild").order_by("pk"):
            if _first_problem(member):
                # A write in between looks like a break, so look again with writers held off.
                with locked(member):
                    problem = _first_problem(member)
                if problem:
                    yield Break(member, problem)


def checkpoint(members: QuerySet[Member]) -> dict[str, Any]:
    """Every chain's head, to be kept elsewhere: only that can show a tail that was cut off."""
    heads = [list(head) for head in members.filter(seq__gt=0).values_list("pk", "seq", "head")]
    return {"heads": heads, "signature": signing.sign("checkpoint", heads)}


def missing_since(saved: Any) -> Iterator[str]:
    heads = saved.get("heads") if isinstance(saved, dict) else None
    if heads is None or saved.get("signature") != signing.sign("checkpoint", heads):
        raise InvalidError("checkpoint", "was altered, or made with another ledger key")
    for member_id, seq, head in heads:
        if not Event.objects.filter(member_id=member_id, seq=seq, hash=head).exists():
            member = Member.objects.filter(pk=member_id).select_related("guild").first()
            problem = f"event {seq} is in the checkpoint, but not in the ledger"
            yield str(Break(member, problem)) if member else f"a removed member: {problem}"


def chain_problem(member: Member) -> str | None:
    seq, head = 0, ""
    for event in member.events.select_related("reason").order_by("seq").iterator(chunk_size=2000):
        if event.seq != seq + 1:
            return f"event {seq + 1} is missing"
        if event.hash != chain.link(event, head):
            return f"event {event.seq} was altered or moved"
        reason = event.reason
        if reason and (reason.body or reason.salt) and reason.digest != event.data["reason_digest"]:
            return f"the reason of event {event.seq} was altered"
        seq, head = event.seq, event.hash
    if (seq, head) != (member.seq, member.head):
        return f"the chain ends at event {seq}, but should end at event {member.seq}"
    return None


def _first_problem(member: Member) -> str | None:
    return chain_problem(member) or next(_projection_problems(member), None)


def _projection_problems(member: Member) -> Iterator[str]:
    count = 0
    for states in batched(replay.states(member)):
        count += len(states)
        ids = [state.memory.pk for state in states]
        stored = member.memories.select_related("text", "message", "search").in_bulk(ids)
        evidence = _spans(Evidence.objects.filter(memory_id__in=ids))
        for state in states:
            pk = state.memory.pk
            problem = _compare(state, stored[pk], evidence[pk]) if pk in stored else "is missing"
            if problem:
                yield f"memory {pk} {problem}"
    if member.memories.count() != count:
        yield "a memory exists that no event created"


def _spans(evidence: Iterable[Evidence]) -> dict[Any, dict[int, tuple[int, int]]]:
    spans: dict[Any, dict[int, tuple[int, int]]] = defaultdict(dict)
    for quote in evidence:
        spans[quote.memory_id][quote.message_id] = (quote.start, quote.end)
    return spans


def _compare(state: replay.State, memory: Memory, evidence: dict[int, Any]) -> str | None:
    for name in COMPARED:
        if getattr(memory, name) != getattr(state.memory, name):
            return f"has a {name} that its events do not give"
    if evidence != state.evidence:
        return "has evidence that its events do not give"
    if memory.message and memory.message.text_id != memory.text_id:
        return "no longer has the text of its message"
    if memory.status == Status.ERASED:
        left = memory.text.body or memory.text.details or hasattr(memory, "search")
        return "was erased, but has text or search data" if left else None
    if memory.text.digest != state.digest:
        return "has text that was changed outside the ledger"
    keys = (memory.slot_key, memory.claim_key)
    projections.set_keys(memory)
    if keys != (memory.slot_key, memory.claim_key) or not _is_searchable_by_its_text(memory):
        return "has search data that does not match its text"
    return None


def _is_searchable_by_its_text(memory: Memory) -> bool:
    return hasattr(memory, "search") and memory.search.terms == projections.terms_of(memory)
