"""What an import left behind, when other imports may hold the same rows.

A row that is here already is skipped, and the skipped row names what it repeats. Undoing the import
that brought such a row leaves it, and it goes when the last import that holds it is undone.
"""

from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from governance.editing.batches import Batch
from governance.models import Import, SkippedRow
from memories.batching import batched
from memories.models import Event, Message
from memories.models.memory import MemoryQuerySet
from memories.vocabulary import Kind

UNDONE = (Import.State.UNDOING, Import.State.UNDONE)


@dataclass(frozen=True)
class ImportBatch(Batch):
    is_import: bool = True

    def hand_over(self) -> None:
        """Make the messages that stayed for another import's sake that import's."""
        left = Message.objects.filter(member__guild=self.guild, batch=self.id)
        for other in self._others().order_by("created_at"):
            held = Q(pk__in=other.skipped.values("message"))
            held |= Q(citations__memory__in=other.skipped.values("memory"))
            ids = left.filter(held).exclude(text__salt="").values_list("pk", flat=True)
            for some in batched(list(ids)):
                Message.objects.filter(pk__in=some).update(batch=other.pk)

    def _counts(
        self, memories: MemoryQuerySet, messages: QuerySet[Message], restored: MemoryQuerySet
    ) -> dict[str, int]:
        staying = self._kept().filter(self._near(), guild=self.guild)
        is_held = self._held("memory")
        kept = staying.filter(~is_held).exclude(predecessors__message__batch=self.id)
        brought = Message.objects.filter(member__guild=self.guild, batch=self.id)
        held = brought.filter(self._held("message")).exclude(text__salt="")
        counts = {"kept": kept.count(), "shared": staying.filter(is_held).count() + held.count()}
        # A summary follows its sources, and is written again from those that are left.
        memories, restored = (rows.exclude(kind=Kind.SUMMARY) for rows in (memories, restored))
        return super()._counts(memories, messages, restored) | counts

    def _near_ids(self) -> QuerySet[Any, Any]:
        return super()._near_ids().union(SkippedRow.objects.filter(job=self.id).values("memory"))

    def _bears_a_decision(self) -> Q:
        return super()._bears_a_decision() | self._held("message")

    def _decided(self) -> Q:
        return super()._decided() | self._held("memory")

    def _made(self) -> Q:
        """Also what an import that has been undone made, and left for this one."""
        undone = self.guild.imports.filter(state__in=UNDONE).values("pk")
        first = Event.objects.filter(member=OuterRef("member"), seq=OuterRef("first_seq"))
        ours = SkippedRow.objects.filter(job=self.id, memory=OuterRef("pk"))
        return super()._made() | Q(Exists(ours), Exists(first.filter(batch__in=undone)))

    def _held(self, field: str) -> Q:
        """Of a message or a memory: another import's file has it too."""
        repeats = SkippedRow.objects.filter(**{field: OuterRef("pk")})
        return Q(Exists(repeats.filter(job__in=self._others())))

    def _others(self) -> QuerySet[Import]:
        confirmed = self.guild.imports.filter(confirmed_at__isnull=False)
        return confirmed.exclude(pk=self.id).exclude(state__in=UNDONE)
