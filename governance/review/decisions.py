"""One way of deciding, for every queue."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from governance import audit
from governance.access import lookup, permissions
from governance.access.actors import Actor, Power
from governance.editing import corrections, hiding
from governance.review.amendments import Reach
from memories.errors import ConflictError, InvalidError, NotFoundError
from memories.inputs import AnyText, Statement, as_uuid, checked
from memories.ledger.writer import Book, Quote, open_book
from memories.models import Guild, Memory, Review
from memories.vocabulary import GOVERNED, Action, Kind, Origin, Privacy, Queue, Status
from memories.writeback import holds, suppression
from memories.writeback.admission import take_effect

State = Review.State


def reviews(actor: Actor, guild: Guild) -> QuerySet[Review]:
    """Auditors may look, and only reviewers decide."""
    if not actor.can(Power.AUDIT, guild):
        actor.require(Power.REVIEW, guild)
    related = ["note", "memory__text", "memory__persona", "memory__room", "memory__member__name"]
    return guild.reviews.select_related(*related).order_by("created_at", "pk")


def find(actor: Actor, guild: Guild, review_id: UUID | str) -> Review:
    review = reviews(actor, guild).filter(Q(pk=as_uuid(review_id))).first()
    if review is None:
        raise NotFoundError("id: no such review")
    review.memory.guild = review.memory.member.guild = guild
    return review


def report(actor: Actor, memory: Memory, *, note: str) -> Review:
    """A member's word that a memory is wrong or unwelcome. It stays as it is until decided."""
    actor.require(Power.EDIT, memory.member)
    with lookup.changing(actor, memory) as book:
        lookup.expect(memory, Status.ACTIVE)
        if memory.reviews.filter(state=State.OPEN).exists():
            raise ConflictError("id: this memory already awaits review")
        written = book.write_text(checked(Statement, note, "note"))
        return holds.open_review(memory, Review.Cause.REPORT, written)


def approve(
    actor: Actor,
    review: Review,
    *,
    revision: int | None = None,
    text: str | None = None,
    reach: Reach | None = None,
    reason: str = "",
) -> Memory:
    """The memory that now stands. Upholding a report hides the memory, or corrects it to `text`.

    `revision` is the `seq` of the memory that the reviewer saw; `reach` widens a member's lesson.
    """
    memory, reason = review.memory, checked(AnyText, reason, "reason")
    with _deciding(actor, review, State.APPROVED, revision) as book:
        if text and text.strip() != memory.body:
            if review.queue == Queue.REPORT and memory.kind in GOVERNED:
                permissions.to_rewrite(actor, memory)
            quotes = _quotes(memory)
            memory = corrections.replace(book, memory, text, reason)
            if memory.kind in GOVERNED and quotes:
                book.change(memory, Action.APPROVED, cite=quotes)
        elif review.queue == Queue.REPORT:
            hiding.conceal(book, memory, reason)
        else:
            _activate(book, review, reason)
        if review.queue == Queue.AMENDMENT:
            memory = _give_reach(actor, book, memory, reach)
    return memory


def reject(actor: Actor, review: Review, *, reason: str, revision: int | None = None) -> Memory:
    memory, reason = review.memory, checked(Statement, reason, "reason")
    with _deciding(actor, review, State.REJECTED, revision) as book:
        if review.queue == Queue.REPORT:
            book.change(memory, Action.APPROVED, reason=reason)
        else:
            book.change(memory, Action.REJECTED, status=Status.REJECTED, reason=reason)
            if memory.kind == Kind.FACT:
                suppression.veil(book, memory)
    return memory


@contextmanager
def _deciding(actor: Actor, review: Review, state: State, revision: int | None) -> Iterator[Book]:
    memory = review.memory
    actor.require(Power.REVIEW, memory.member)
    with lookup.changing(actor, memory) as book:
        permissions.to_read(actor, memory)
        decided = {"state": state, "decided_at": timezone.now(), "decided_by": actor.id}
        if not Review.objects.filter(pk=review.pk, state=State.OPEN).update(**decided):
            raise ConflictError("state: this item has already been decided or withdrawn")
        if revision is not None and revision != memory.seq:
            raise ConflictError("revision: the item changed after you opened it; look at it again")
        yield book
        audit.record(actor, f"review.{state}", memory.guild, review=review.pk, memory=memory.pk)
    review.refresh_from_db(fields=list(decided))


def _activate(book: Book, review: Review, reason: str) -> None:
    memory = review.memory
    book.change(memory, Action.APPROVED, status=Status.ACTIVE, inferred=False, reason=reason)
    take_effect(book, memory, overrule=review.queue == Queue.CONFLICT)


def _give_reach(actor: Actor, book: Book, lesson: Memory, reach: Reach | None) -> Memory:
    """A lesson for a room or a persona is the guild's, and the reviewer has passed it as public."""
    if not book.member.is_commons and reach in (None, "member"):
        return lesson
    if lesson.privacy == Privacy.SECRET:
        raise InvalidError("text", "a secret cannot be a lesson for others")
    shared: dict[str, Any] = {"privacy": Privacy.PUBLIC, "min_closeness": 0, "min_trust": 0.0}
    if book.member.is_commons:
        book.change(lesson, Action.ADJUSTED, **shared)
        return lesson
    with open_book(book.member.guild.commons, actor.id) as commons:
        widened = commons.create(
            commons.write_text(lesson.body, slot=lesson.slot),
            quotes=_quotes(lesson),
            kind=Kind.LESSON,
            origin=Origin.ENTERED,
            persona_id=lesson.persona_id,
            room_id=lesson.room_id if reach == "room" else None,
            **shared,
        )
        take_effect(commons, widened, overrule=True)
    book.change(lesson, Action.MERGED, status=Status.SUPERSEDED)
    return widened


def _quotes(memory: Memory) -> list[Quote]:
    return [Quote(one.message_id, one.start, one.end) for one in memory.evidence.order_by("pk")]
