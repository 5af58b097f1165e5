from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import datetime
from functools import reduce
from operator import or_
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.dispatch import Signal
from django.utils import timezone

from memories import annotations, sql
from memories.analysis import Analysis
from memories.batching import batched
from memories.ledger import chain, projections, summaries
from memories.ledger.replay import encode, fold
from memories.models import (
    Event,
    Evidence,
    Member,
    Memory,
    Message,
    Review,
    SearchEntry,
    SummarySource,
    Text,
)
from memories.privacy.protection import Protection
from memories.vocabulary import Action, Kind, Origin, Status

BOOKKEEPING = ["seq", "head", "revision", "fragment_revision"]

changed = Signal()  # with `ledger` and its `changes`, as it closes and before it commits


@dataclass(frozen=True)
class Quote:
    """A span of one turn. Offsets, so that quoted words are stored only once."""

    turn_id: int
    start: int
    end: int


@dataclass(frozen=True)
class Draft:
    text: Text
    fields: dict[str, Any]
    quotes: Sequence[Quote] = field(default=())
    analysis: Analysis | None = None  # of the text, if it was made before the lock was taken


@dataclass(frozen=True)
class Change:
    """Of a memory that existed before the ledger was opened."""

    memory_id: UUID
    action: Action
    fields: dict[str, Any]
    former_status: str
    bodies: tuple[str, str] | None  # before and after, if it got new text


@dataclass(frozen=True)
class PastEvent:
    """Something that happened to a memory in another installation."""

    action: Action
    actor: str
    at: datetime
    fields: dict[str, Any]
    reason: str
    cite: Sequence[Quote]
    uncite: Sequence[int]


@dataclass(frozen=True)
class Past:
    id: UUID
    text: Text  # as it is now: earlier wordings were blanked
    events: Sequence[PastEvent]


@contextmanager
def locked(member: Member) -> Iterator[None]:
    """Hold the member's lock, in a transaction, with their row as it is now."""
    with transaction.atomic():
        if not member.has_open_ledger:
            _refresh(member)
        yield


@sql.compiled
def _locked_row(member_id: int) -> QuerySet[Member, Any]:
    return Member.objects.select_for_update(no_key=True).filter(pk=member_id).values()


def _refresh(member: Member) -> None:
    [row] = _locked_row(member.pk)
    if (row["name_id"], row["epoch"]) != (member.name_id, member.epoch):
        member._state.fields_cache.pop("name", None)
    vars(member).update(row)


@contextmanager
def open_ledger(
    member: Member, actor: str, *, batch: UUID | None = None
) -> Iterator["LedgerWriter"]:
    """Whoever needs a member's ledger and the guild owner's takes the member's first."""
    with locked(member):
        ledger = LedgerWriter(member, actor, batch)
        first_seq, was_open = member.seq, member.has_open_ledger
        member.has_open_ledger = True
        try:
            yield ledger
        finally:
            member.has_open_ledger = was_open
        if member.seq != first_seq:
            member.revision = ledger.revision
            ledger.save_with_member(*BOOKKEEPING)
        if ledger.member_fields:
            sql.save(member, ledger.member_fields)
        if ledger.changes:
            changed.send(LedgerWriter, ledger=ledger, changes=ledger.changes)


class LedgerWriter:
    """One member's ledger, open for writing."""

    def __init__(self, member: Member, actor: str, batch: UUID | None) -> None:
        self.member = member
        self.actor = actor
        self.batch = batch
        self.policy = member.guild.policy
        self.revision = member.revision + 1
        self.at = timezone.now()  # of all its events, so that `as_of` never sees half a change
        self.member_fields: list[str] = []
        self.opened_at_seq = member.seq
        self.changes: list[Change] = []
        self.corrects = False  # whether it has written a person's correction

    def save_with_member(self, *names: str) -> None:
        """These fields of the member are written when the ledger closes, in its one update."""
        self.member_fields += names

    def write_text(self, body: str, **details: Any) -> Text:
        kept = {name: value for name, value in details.items() if value not in ("", [], None)}
        return sql.insert_numbered([Text(member=self.member, body=body, details=kept)])[0]

    def rewrite(self, message: Message, body: str, action: Action, **fields: Any) -> None:
        """Give a message, and its episode if it has one, new text in place of the old."""
        details = annotations.surviving(message.text, body)
        former, message.text = message.text_id, self.write_text(body, **details)
        message.save(update_fields=["text"])
        if hasattr(message, "episode"):
            self.change(message.episode, action, text=message.text, **fields)
        Text.objects.filter(pk=former).blank()

    def create(
        self,
        text: Text,
        *,
        quotes: Sequence[Quote] = (),
        reason: str = "",
        analysis: Analysis | None = None,
        **fields: Any,
    ) -> Memory:
        [memory] = self.create_many([Draft(text, fields, quotes, analysis)], reason=reason)
        memory.member, memory.guild = self.member, self.member.guild
        return memory

    def create_many(self, drafts: Sequence[Draft], *, reason: str = "") -> list[Memory]:
        now, member = self.at, self.member
        memories, events, evidence = [], [], []
        owners = {"guild_id": member.guild_id, "member_id": member.pk}
        analyses = [draft.analysis or Analysis(draft.text.body) for draft in drafts]
        for draft, analysis in zip(drafts, analyses, strict=True):
            fields = {"stated_at": now, **draft.fields, "text_id": draft.text.pk}
            memory = sql.new(Memory, **owners, created_at=now, **fields)
            memory.text = draft.text
            data = _data(fields, draft.text, draft.quotes)
            events.append(self._append(memory, Action.CREATED, data, reason, now))
            memory.first_seq = memory.seq
            memory.unjudged = bool(memory.message_id) and analysis.awaits_encoder
            self.corrects |= memory.is_correction and memory.origin == Origin.ENTERED
            projections.set_keys(memory)
            memories.append(memory)
            evidence += _evidence(memory, draft.quotes)
        for table in (memories, events, evidence):
            sql.insert(table)
        projections.index(memories, analyses)
        return memories

    def adopt(self, pasts: Sequence[Past]) -> list[Memory]:
        """Add memories with the histories that they have had elsewhere."""
        memories, events, evidence = [], [], []
        for past in pasts:
            memory = Memory(id=past.id, guild_id=self.member.guild_id, member_id=self.member.pk)
            memory.text, memory.created_at = past.text, past.events[0].at
            memory.first_seq = self.member.seq + 1
            own = [self._append_past(memory, event) for event in past.events]
            projections.set_keys(memory)
            spans = fold(self.member, own).evidence
            evidence += _evidence(memory, [Quote(turn, *span) for turn, span in spans.items()])
            memories.append(memory)
            events += own
        for table in (memories, events, evidence):
            sql.insert(table)
        projections.index(memories)
        return memories

    def change(
        self,
        memory: Memory,
        action: Action,
        *,
        reason: str = "",
        text: Text | None = None,
        cite: Sequence[Quote] = (),
        uncite: Sequence[int] = (),
        **fields: Any,
    ) -> None:
        """Record one change. `fields` are column names: `superseded_by_id`, not `superseded_by`."""
        keeps_words = bool(text and action == Action.ADJUSTED and text.body == memory.body)
        if memory.first_seq <= self.opened_at_seq:
            bodies = (memory.body, text.body) if text else None
            self.changes.append(Change(memory.pk, action, fields, memory.status, bodies))
        if text:
            fields["text_id"] = text.pk
        for name, value in fields.items():
            setattr(memory, name, value)
        if text:
            memory.text = text
        data = _data(fields, text, cite, uncite)
        sql.insert([self._append(memory, action, data, reason, self.at)])

        columns = [*fields, "seq", "revision"]
        if text:
            projections.set_keys(memory)
            columns += ["slot_key", "claim_key"]
        if keeps_words:  # as with new tags, so its vector stays
            projections.refresh([memory])
        elif text:
            analysis = Analysis(text.body)
            if action == Action.EDITED and memory.message_id:
                memory.unjudged = analysis.awaits_encoder
                columns.append("unjudged")
            SearchEntry.objects.filter(memory=memory).delete()
            projections.index([memory], [analysis])
        sql.save(memory, columns)
        if cite or uncite:
            replaced = [*uncite, *(quote.turn_id for quote in cite)]
            Evidence.objects.filter(memory=memory, message_id__in=replaced).delete()
            sql.insert(_evidence(memory, cite))
        if "status" in fields and memory.status not in (Status.PENDING, Status.ACTIVE):
            # Another member's report stays open, or hiding the memory for a moment would end it.
            own = Q(note=None) | Q(note__member=memory.member_id)
            _withdraw(Review.objects.filter(own, memory=memory))
        if memory.message_id and not summaries.WATCHED.isdisjoint(fields):
            self._outdate_summaries([memory], loses_words=bool(text))

    def touch(self, memory_ids: Sequence[UUID], **unlogged: Any) -> None:
        """Have the indexes read these again. It is no change of the memories, so no event."""
        if sql.update(Memory, memory_ids, revision=self.revision, **unlogged):
            self.member.revision = self.revision
            self.save_with_member("revision")

    def erase(self, memories: Sequence[Memory]) -> None:
        """Blank the memories' text and drop what was worked out from it. Their lineage stays."""
        for batch in batched(memories):
            events = []
            for memory in batch:
                memory.status = Status.ERASED
                data = _data({"status": Status.ERASED}, None, ())
                events.append(self._append(memory, Action.ERASED, data, "", self.at))
            ids = [memory.pk for memory in batch]
            Text.objects.filter(pk__in=[memory.text_id for memory in batch]).blank()
            Text.objects.filter(
                pk__in=Event.objects.filter(memory__in=ids).values("reason")
            ).blank()
            Text.objects.filter(pk__in=Review.objects.filter(memory__in=ids).values("note")).blank()
            sql.insert(events)
            latest = Event.objects.filter(memory=OuterRef("pk")).order_by("-seq").values("seq")[:1]
            Memory.objects.filter(pk__in=ids).update(
                status=Status.ERASED,
                slot_key=None,
                claim_key=None,
                seq=Subquery(latest),
                revision=self.revision,
            )
            SearchEntry.objects.filter(memory__in=ids).delete()
            _withdraw(Review.objects.filter(memory__in=ids))
            self._outdate_summaries(batch, loses_words=True)

    def retire(self, outdated: Sequence[Memory]) -> None:
        """Erase summaries so that they are written again. One that a person hid or restricted
        keeps its links, which tell the writer to leave its period alone."""
        free = [one for one in outdated if one.status != Status.HIDDEN and not one.restricted_by_id]
        self.erase(outdated)
        SummarySource.objects.filter(summary__in=free).delete()

    def _outdate_summaries(self, changed: Sequence[Memory], *, loses_words: bool) -> None:
        """A person's summary keeps its text while its sources do. Recall checks those each time."""
        episodes = [one for one in changed if one.message_id]
        found = summaries.written_from(episodes)
        summaries.write_again(episodes, found)
        for summary in found:
            is_own = summary.member_id == self.member.pk
            guilds = open_ledger(self.member.guild.owner, self.actor, batch=self.batch)
            with nullcontext(self) if is_own else guilds as ledger:
                if loses_words or not summaries.is_a_persons(summary):
                    ledger.retire([summary])
                    continue
                own = Protection.of_memory(summary)
                if (stricter := reduce(or_, map(Protection.of_memory, episodes), own)) != own:
                    ledger.change(summary, Action.ADJUSTED, **stricter.fields())

    def _append_past(self, memory: Memory, past: PastEvent) -> Event:
        text = memory.text if past.action == Action.CREATED else None
        fields = past.fields | ({"text_id": text.pk} if text else {})
        for name, value in fields.items():
            setattr(memory, name, value)
        data = _data(fields, text, past.cite, past.uncite)
        return self._append(memory, past.action, data, past.reason, past.at, past.actor)

    def _append(
        self,
        memory: Memory,
        action: Action,
        data: dict[str, Any],
        reason: str,
        at: datetime,
        actor: str = "",
    ) -> Event:
        member = self.member
        if memory.member_id != member.pk:
            raise ValueError("a memory is changed in its own member's ledger")
        event = sql.new(
            Event,
            member_id=member.pk,
            seq=member.seq + 1,
            memory_id=memory.pk,
            action=action,
            status=memory.status,
            actor=actor or self.actor,
            at=at,
            data=data,
            batch=self.batch,
        )
        if reason:
            event.reason = self.write_text(reason)
            data["reason_digest"] = event.reason.digest
        event.hash = chain.link(event, member.head)
        member.seq, member.head = event.seq, event.hash
        memory.seq, memory.revision = event.seq, self.revision
        if memory.kind == Kind.FRAGMENT:
            member.fragment_revision = self.revision
        return event


def _withdraw(reviews: QuerySet[Review]) -> None:
    still_open = reviews.filter(state=Review.State.OPEN)
    still_open.update(state=Review.State.WITHDRAWN, decided_at=timezone.now())


def _data(
    fields: dict[str, Any], text: Text | None, quotes: Sequence[Quote], uncite: Sequence[int] = ()
) -> dict[str, Any]:
    data: dict[str, Any] = {"set": {name: encode(value) for name, value in fields.items()}}
    if text:
        data["digest"] = text.digest
    if quotes:
        data["cite"] = [[quote.turn_id, quote.start, quote.end] for quote in quotes]
    if uncite:
        data["uncite"] = list(uncite)
    return data


def _evidence(memory: Memory, quotes: Iterable[Quote]) -> list[Evidence]:
    one_per_message = {quote.turn_id: quote for quote in quotes}
    return [
        Evidence(memory_id=memory.pk, message_id=quote.turn_id, start=quote.start, end=quote.end)
        for quote in one_per_message.values()
    ]
