"""What one import or extraction run left behind, as undoing it sees it.

These are queries, so that years of history can be counted without being loaded, and so that each
step of the undoing can ask again under its lock.
"""

from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid5

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from governance import audit
from memories.models import Event, Evidence, Guild, Memory, Message
from memories.models.memory import MemoryQuerySet
from memories.models.tenancy import GUILD_OWNER
from memories.vocabulary import EXTRACTED, Action, Kind, Role, Status

BY_A_PERSON = Q(actor__regex=audit.PERSON)
SETTING_A_STATUS = (Action.HIDDEN, Action.REJECTED, Action.REVOKED, Action.SUPERSEDED)


@dataclass(frozen=True)
class Batch:
    guild: Guild
    id: UUID
    is_import: bool

    @property
    def undoing(self) -> UUID:
        """The batch of the events that undo this one."""
        return uuid5(self.id, "undo")

    @property
    def released_prefix(self) -> str:
        """Of the ids that undone messages are given, which frees their own for another import."""
        return f"undone:{self.id}:"

    def memories(self) -> MemoryQuerySet:
        """The derived memories that go."""
        quoted = Exists(self._kept_messages().filter(citations__memory=OuterRef("pk")))
        return self._standing().derived().filter(self._stands_on_it(), ~self._decided(), ~quoted)

    def messages(self) -> QuerySet[Message]:
        """The messages that go."""
        brought = Message.objects.filter(batch=self.id).exclude(text__salt="")
        return brought.exclude(self._bears_a_decision())

    def changed(self) -> MemoryQuerySet:
        """What was there before, and has events of this batch."""
        return self._standing().filter(self._changed())

    def preview(self) -> dict[str, int]:
        going = self.memories().filter(self._near(), guild=self.guild)
        messages = self.messages().filter(member__guild=self.guild)
        return self._counts(going, messages, self._returning())

    def receipt(self) -> dict[str, int]:
        """The same counts, read from the ledger after the undoing."""
        undone = Memory.objects.filter(_touched_by(self.undoing))
        gone = Q(status__in=[Status.ERASED, Status.REVOKED])
        messages = Message.objects.filter(
            member__guild=self.guild, batch=self.id, external_id__startswith=self.released_prefix
        )
        return self._counts(undone.derived().filter(gone), messages, undone.derived().exclude(gone))

    def _counts(
        self, memories: MemoryQuerySet, messages: QuerySet[Message], restored: MemoryQuerySet
    ) -> dict[str, int]:
        message_count = messages.count()
        kept = self._kept().filter(self._near(), guild=self.guild)
        kept = kept.exclude(predecessors__message__batch=self.id)
        paused = [rows.filter(member__paused=True) for rows in (memories, messages)]
        return {
            "removed": memories.count() + message_count,
            "messages": message_count,
            "restored": restored.count(),
            "kept": kept.count(),
            "of_paused_members": sum(rows.count() for rows in paused),
        }

    def _returning(self) -> MemoryQuerySet:
        """What it changed, supported, replaced, or said was no longer so."""
        supported = Exists(self.messages().filter(citations__memory=OuterRef("pk")))
        replaced = Exists(self.memories().filter(pk=OuterRef("superseded_by")))
        retraction = self.messages().filter(
            member=OuterRef("member"), role=Role.USER, sent_at=OuterRef("closed_at")
        )
        ended = Q(kind=Kind.FACT, superseded_by=None) & Exists(retraction)
        goes = Exists(self.memories().filter(pk=OuterRef("pk")))
        theirs = Message.objects.filter(batch=self.id).values("member")
        over = Memory.objects.derived().filter(kind=Kind.FACT, status=Status.SUPERSEDED)
        near = self._near(
            Memory.objects.filter(superseded_by__in=self._near_ids()).values("pk"),
            over.filter(member__in=theirs).values("pk"),
        )
        staying = self._standing().derived().filter(near, ~goes, guild=self.guild)
        reached = self._changed() | supported | (Q(status=Status.SUPERSEDED) & (replaced | ended))
        return staying.filter(reached, ~_touched_by(self.undoing))

    def _near(self, *more: QuerySet[Any, Any]) -> Q:
        """Of a memory: the batch may bear on it. Without this, a count judges all the guild's."""
        return Q(pk__in=self._near_ids().union(*more))

    def _near_ids(self) -> QuerySet[Any, Any]:
        quoting = Evidence.objects.filter(message__batch=self.id).values("memory")
        episodes = Memory.objects.filter(message__batch=self.id).values("pk")
        return Event.objects.filter(batch=self.id).values("memory").union(quoting, episodes)

    def _standing(self) -> MemoryQuerySet:
        surviving = Memory.objects.surviving()
        return surviving if self.is_import else surviving.exclude(status=Status.REVOKED)

    def _kept(self) -> MemoryQuerySet:
        """These stay: without them, importing the file again would reverse a person's decision."""
        brought = self._stands_on_it() | Q(message__batch=self.id)
        return self._standing().filter(brought, self._decided())

    def _kept_messages(self) -> QuerySet[Message]:
        return Message.objects.filter(self._bears_a_decision(), batch=self.id)

    def _bears_a_decision(self) -> Q:
        """Of a message: its episode is kept, or a memory that quotes it."""
        own = self._kept().filter(message=OuterRef("pk"))
        return Exists(own) | Exists(self._kept().filter(evidence__message=OuterRef("pk")))

    def _stands_on_it(self) -> Q:
        """Of a memory: the batch made it, or it was learned from the batch's messages alone."""
        quotes = Evidence.objects.filter(memory=OuterRef("pk"))
        elsewhere = quotes.filter(message__role=OuterRef("speaker")).exclude(message__batch=self.id)
        alone = Q(~Exists(elsewhere), origin__in=EXTRACTED) | Q(member__key=GUILD_OWNER)
        learned = Q(Exists(quotes.filter(message__batch=self.id)), alone)
        return self._made() | learned

    def _decided(self) -> Q:
        """Of a memory: a person has since changed it, and not merely another that it follows."""
        still_so = Q(action__in=SETTING_A_STATUS, status=OuterRef("status"))
        acts = Q(still_so | Q(action__in=[Action.CREATED, Action.ADJUSTED]), batch=None)
        since = Event.objects.filter(
            BY_A_PERSON, acts | Q(action=Action.EDITED), memory=OuterRef("pk")
        )
        in_its_own_right = Q(restricted_by=None) | Q(restricted_by=F("pk"))
        return Q(Exists(since.exclude(batch=self.id)), in_its_own_right, veiled_by=None)

    def _made(self) -> Q:
        """Of a memory. By its first event's place, or SQLite would read all the batch for each."""
        first = Event.objects.filter(member=OuterRef("member"), seq=OuterRef("first_seq"))
        return Q(Exists(first.filter(batch=self.id)))

    def _changed(self) -> Q:
        return _touched_by(self.id) & ~self._made()


def _touched_by(batch_id: UUID) -> Q:
    later = Event.objects.filter(batch=batch_id).exclude(action=Action.CREATED)
    return Q(pk__in=later.values("memory"))
