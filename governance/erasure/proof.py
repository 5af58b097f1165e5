"""Checking each store for what an erasure should have removed, now or at any later time."""

from collections.abc import Iterator
from uuid import UUID

from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from governance import journal
from governance.access.actors import Actor, Permission
from governance.models import Erasure, Import
from memories.batching import batched
from memories.models import (
    Echo,
    Event,
    Evidence,
    Member,
    Memory,
    Message,
    Review,
    SearchEntry,
    Text,
)
from memories.privacy import tombstones
from memories.privacy.scrub import scrub
from memories.vocabulary import Action, Status

Target = Erasure.Target
WHOLESALE = (Target.PERSONA, Target.MEMBER, Target.GUILD)
# Messages are edited and deleted all day long in a busy guild, and no upload would outlast that.
ON_REQUEST = (Target.MEMORY, *WHOLESALE)
NOT_BLANK = ~Q(body="", salt="", details={})


def verify_again(actor: Actor, erasure: Erasure) -> Erasure:
    actor.require(Permission.READ, erasure.member or erasure.guild)
    return inspect(erasure)


def inspect(erasure: Erasure) -> Erasure:
    _drop_previews(erasure)
    _erase_file_names(erasure)
    erasure.stores = [{"store": name, "leftovers": count} for name, count in _leftovers(erasure)]
    erasure.checked_at = timezone.now()
    erasure.save(update_fields=["stores", "checked_at"])
    return erasure


def _drop_previews(erasure: Erasure) -> None:
    """Words cannot be erased from a file, so those that no one has confirmed are deleted."""
    for job in _uploads_before(erasure) if erasure.target in ON_REQUEST else ():
        job.drop_preview("Something was erased in this guild while the preview waited")


def _erase_file_names(erasure: Erasure) -> None:
    """An imported file is often named after the member, though its name is the guild's text."""
    if erasure.target == Target.MEMBER and erasure.member:
        earlier = Import.objects.filter(created_at__lte=erasure.created_at).values("name")
        if Import.names_about(erasure.member).filter(pk__in=earlier).blank():
            scrub()


def inspect_after(job: Import) -> None:
    """Its file is deleted, and the receipts that counted it can now say so."""
    since = Erasure.objects.filter(guild=job.guild_id, created_at__gte=job.created_at)
    for erasure in since.filter(target__in=ON_REQUEST, checked_at__isnull=False):
        inspect(erasure)


def _uploads_before(erasure: Erasure) -> QuerySet[Import]:
    uploads = Import.objects.filter(guild=erasure.guild_id, uploaded=True)
    return uploads.filter(state__in=Import.UNFINISHED, created_at__lte=erasure.created_at)


def _leftovers(erasure: Erasure) -> Iterator[tuple[str, int]]:
    events = Event.objects.filter(batch=erasure.pk)
    erased = Memory.objects.filter(pk__in=events.filter(action=Action.ERASED).values("memory"))
    history = Event.objects.filter(memory__in=erased)
    still_known = ~Q(status=Status.ERASED) | Q(slot_key__isnull=False) | Q(claim_key__isnull=False)

    yield "memories and slots", erased.filter(still_known).count() + _missed(erasure)
    yield (
        "text of every version",
        _unblanked(Event.objects.filter(memory__in=events.values("memory"))),
    )
    yield "messages", _messages_left(erasure) + Echo.objects.filter(erasure=erasure.pk).count()
    yield "terms, vectors and graph", SearchEntry.objects.filter(memory__in=erased).count()
    yield "reasons", Text.objects.filter(NOT_BLANK, pk__in=history.values("reason")).count()
    notes = Review.objects.filter(memory__in=erased)
    yield (
        "review items",
        notes.filter(state=Review.State.OPEN).count()
        + Text.objects.filter(NOT_BLANK, pk__in=notes.values("note")).count(),
    )
    if connection.vendor == "sqlite":
        yield "database file and write-ahead log", int(erasure.completed_at is None)
    if erasure.target in ON_REQUEST:
        yield "uploaded files", sum(job.file.exists() for job in _uploads_before(erasure))
    yield "erasure journal", int(not journal.holds(erasure))


def _covered(erasure: Erasure) -> dict[str, object]:
    members = Member.objects.filter(guild=erasure.guild)
    return {
        "member__in": members.filter(pk=erasure.member_id) if erasure.member_id else members,
        **({"persona": erasure.persona} if erasure.persona else {}),
    }


def _missed(erasure: Erasure) -> int:
    """Memories from before the erasure that it should have reached."""
    earlier = Memory.objects.surviving().filter(created_at__lte=erasure.created_at)
    if erasure.target in WHOLESALE:
        return earlier.filter(**_covered(erasure)).count()
    return 0


def _unblanked(events: QuerySet[Event]) -> int:
    """Of all the texts that these events name, only a surviving memory's current one may remain."""
    count = 0
    for batch in batched(events.values_list("memory_id", "data").iterator()):
        named = [data.get("set", {}).get("text_id") for _, data in batch]
        current = Memory.objects.surviving().filter(pk__in=[memory_id for memory_id, _ in batch])
        count += (
            Text.objects.filter(NOT_BLANK, pk__in=named)
            .exclude(pk__in=current.values("text"))
            .count()
        )
    return count


def _messages_left(erasure: Erasure) -> int:
    messages = Message.objects.filter(sent_at__lte=erasure.created_at, **_covered(erasure))
    if erasure.target in WHOLESALE:
        return messages.exclude(text__body="").count()
    left = sum(Text.objects.filter(NOT_BLANK, pk__in=ids).count() for ids in batched(erasure.texts))
    if not erasure.tells or not erasure.member:
        return left
    key = tombstones.key_of(erasure.member)
    erased = [tombstones.Sealed.read(sealed, key) for sealed, _ in erasure.tells]
    kept = set(messages_of(erasure.kept))
    reworded = Q(episode__is_correction=True, episode__created_at__gt=erasure.created_at)
    said = messages.exclude(text__body="").exclude(reworded).values_list("pk", "text__body")
    return left + sum(
        pk not in kept and bool(tombstones.stated_in(body, erased)) for pk, body in said.iterator()
    )


def messages_of(memory_ids: list[str]) -> Iterator[int]:
    """The messages that these memories are, or quote."""
    for ids in batched([UUID(one) for one in memory_ids]):
        yield from Message.objects.filter(episode__in=ids).values_list("pk", flat=True)
        yield from Evidence.objects.filter(memory__in=ids).values_list("message_id", flat=True)
