"""The review queues, with the chosen item beside the list."""

from difflib import SequenceMatcher
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect

from console.pages.guards import PageRequest, guild_page
from console.pages.paging import page_of
from console.pages.responses import in_guild, show
from governance import audit
from governance.queries import overview, provenance, updates
from governance.review import decisions, dry_run
from memories.errors import NotFoundError
from memories.ledger.writer import LedgerWriter
from memories.models import Review
from memories.vocabulary import Action, Queue
from memories.writeback import slots

State = Review.State
Lines = tuple[str, list[str]]

QUEUES = {"all": "All", **dict(Queue.choices)}
ITEMS_A_PAGE = 25
LINES_AROUND = 2
VERDICTS = (Action.CREATED, Action.APPROVED, Action.REJECTED, Action.HIDDEN, Action.SUPERSEDED)


@guild_page()
def queues(request: PageRequest, queue: str = "all", state: str = State.OPEN) -> HttpResponse:
    if queue not in QUEUES or state not in State.values:
        raise NotFoundError("There is no such queue.")
    actor, guild = request.actor, request.guild
    found = decisions.reviews(actor, guild).filter(state=state)
    found = found if queue == "all" else found.filter(queue=queue)
    found = found if state == State.OPEN else found.order_by("-decided_at", "-pk")
    # The ids are sorted alone, so that a long queue is not joined to its texts first.
    page = page_of(request, found.values_list("pk", flat=True), ITEMS_A_PAGE)
    by_id = decisions.reviews(actor, guild).in_bulk(page.rows)
    waiting = overview.open_reviews(actor, guild)
    waiting["all"] = sum(waiting.values())
    waiting[Queue.CONFLICT] = (
        waiting.get(Queue.CONFLICT, 0) + updates.unsettled(actor, guild).count()
    )
    chosen = request.GET.get("item") or next(iter(page.rows), None)
    item = decisions.find(actor, guild, chosen) if chosen else None
    return show(
        request,
        "review/queues.html#triage",
        tabs=[(name, label, waiting.get(name)) for name, label in QUEUES.items()],
        states=State.choices,
        queue=queue,
        state=state,
        page=page,
        updates=updates.latest(actor, guild)
        if (queue, state) == (Queue.CONFLICT, State.OPEN)
        else [],
        items=[by_id[pk] for pk in page.rows if pk in by_id],
        **(_in_full(request, item) | _neighbours(page.rows, item.pk) if item else {}),
    )


@guild_page()
def one(request: PageRequest, review_id: UUID) -> HttpResponse:
    """A lasting address for an item, whatever becomes of it."""
    item = decisions.find(request.actor, request.guild, review_id)
    return redirect(f"{in_guild(request, 'review_queue', item.queue, item.state)}?item={item.pk}")


def prompt_changes(request: PageRequest, item: Review, text: str = "") -> list[Lines]:
    """The dry run, in stretches that approving "keeps", "removes" or "adds", or that are "far"."""
    result = dry_run.of(request.actor, item, text=text or None)
    before, after = result.before.splitlines(), result.after.splitlines()
    stretches, shown = [], 0
    for group in SequenceMatcher(None, before, after).get_grouped_opcodes(LINES_AROUND):
        stretches.append(("far", before[shown : group[0][1]]))
        for verb, start, shown, new_start, new_end in group:
            stretches.append(("keeps" if verb == "equal" else "removes", before[start:shown]))
            stretches.append(("adds", after[new_start:new_end] if verb != "equal" else []))
    return [stretch for stretch in [*stretches, ("far", before[shown:])] if stretch[1]]


def _in_full(request: PageRequest, item: Review) -> dict[str, Any]:
    actor, guild, memory = request.actor, request.guild, item.memory
    shown: dict[str, Any] = {"item": item, "memory": memory}
    if item.decided_by:
        shown["decider"] = audit.names_of([item.decided_by])[item.decided_by]
    if memory.text.erased or not actor.may_read(memory, guild):
        return shown
    quoted = provenance.quotes(actor, memory)
    shown["is_legible"] = True
    shown["may_read_note"] = decisions.may_read_note(actor, item)
    shown["lines"] = [provenance.line(actor, guild, message, span) for message, span in quoted]
    if item.state == State.OPEN:
        shown["changes"] = prompt_changes(request, item)
        shown["rivals"] = slots.rivals_of(LedgerWriter(memory.member, actor.id, None), memory)
    else:
        since = memory.events.filter(at__gte=item.created_at, action__in=VERDICTS).order_by("seq")
        shown["decision"] = since.filter(actor=item.decided_by).select_related("reason").first()
    return shown


def _neighbours(ids: list[UUID], chosen: UUID) -> dict[str, UUID | None]:
    at = ids.index(chosen) if chosen in ids else -1
    return {
        "preceding": ids[at - 1] if at > 0 else None,
        "following": ids[at + 1] if at + 1 < len(ids) else None,
    }
