"""A message edited or deleted in the chat, carried through to all that was derived from it."""

from collections.abc import Iterable
from typing import Any

from django.db.models import F

from governance.access.actors import Actor, Power
from governance.erasure import plan, service
from governance.erasure.scrub import scrub
from governance.models import Erasure
from memories import dispatch
from memories.ingest import intake
from memories.language import masking, triage
from memories.ledger.writer import Book, Quote, open_book
from memories.models import Evidence, Guild, Member, Memory, Message, Review, Text
from memories.models.memory import new_id
from memories.privacy import traces
from memories.privacy.fingerprints import Tell, heard_in
from memories.privacy.protection import Protection
from memories.privacy.tombstones import Tombstones
from memories.vocabulary import Action, Kind, Origin, Role, Status
from memories.writeback import holds, repeats, slots, sources, suppression


def edit(actor: Actor, guild: Guild, external_id: str, text: str, member: Member | None) -> int:
    """Returns how many copies changed. Without `member`, it is every copy in the guild."""
    actor.require(Power.CONVERSE, guild)
    changed = 0
    for owner in _owners(guild, external_id, member):
        with open_book(owner, actor.id) as book:
            message = _stored(owner, external_id)
            if message and owner.paused:
                take_back(book, message)  # the new words may not be stored, and the old are untrue
            elif message and text != message.text.body:
                _rewrite(book, message, text)
            else:
                continue
            changed += 1
    if changed:
        scrub()  # people edit a message to take words back
    return changed


def delete(actor: Actor, guild: Guild, external_id: str, member: Member | None) -> list[Erasure]:
    actor.require(Power.EDIT, guild)  # a moderator may remove words, but not change them
    erasures = []
    for owner in _owners(guild, external_id, member):
        erasure = Erasure(id=new_id(), target=Erasure.Target.MESSAGE)
        with open_book(owner, actor.id, batch=erasure.pk) as book:
            if message := _stored(owner, external_id):
                erasure.reach = take_back(book, message).reach
                service.record(actor, owner, erasure, message=external_id)
                erasures.append(erasure)
    return [service.finish(erasure) for erasure in erasures]


def take_back(book: Book, message: Message) -> plan.Plan:
    """Remove one message, with the persona's echoes of it."""
    doomed = plan.Plan(book.member)
    _mask_echoes(doomed, message, still_said="")
    return remove(book, [message], doomed)


def remove(book: Book, messages: list[Message], doomed: plan.Plan | None = None) -> plan.Plan:
    """Erase the messages, and whatever stood on them alone."""
    doomed = doomed or plan.Plan(book.member)
    doomed.erased |= {one.episode.pk: one.episode for one in messages if hasattr(one, "episode")}
    citations = Evidence.objects.filter(message__in=messages, memory__member=book.member)
    groundless = _withdraw(book, citations.order_by("pk"), doomed)
    service.carry_out(book, doomed.settle(), Erasure())
    Text.objects.filter(pk__in=[message.text_id for message in messages]).blank()
    Message.objects.filter(pk__in=[one.pk for one in messages]).update(stage=Message.Stage.DONE)
    _restore_what_they_replaced(book, groundless)
    _restore_what_they_ended(book, messages)
    return doomed


def _owners(guild: Guild, external_id: str, member: Member | None) -> list[Member]:
    owners = guild.members.filter(messages__external_id=external_id).order_by("pk")
    return list(owners.filter(pk=member.pk) if member else owners)


def _stored(owner: Member, external_id: str) -> Message | None:
    """None once it is erased: an edit cannot bring it back."""
    messages = owner.messages.exclude(text__salt="").select_related("text", "episode")
    return messages.filter(external_id=external_id).first()


def _rewrite(book: Book, message: Message, text: str) -> None:
    text = Tombstones(book.member).redact(text, message.sent_at, message.persona_id)
    moved, lost = [], []
    for evidence in message.citations.filter(memory__member=book.member).exclude(
        memory__text__salt=""
    ):
        if quote := _requoted(evidence, message, text):
            moved.append((evidence.memory, quote))
        else:
            lost.append(evidence)
    doomed = plan.Plan(book.member)
    _mask_echoes(doomed, message, still_said=text)
    groundless = _withdraw(book, lost, doomed)
    doomed.masked.pop(message.pk, None)
    doomed.settle().carry_out(book)
    for memory, quote in moved:
        book.change(memory, Action.EDITED, cite=[quote])
    _carry_to_shared_lessons(book, message, text)
    _store_edit(book, message, text)
    _restore_what_they_replaced(book, groundless)
    _restore_what_they_ended(book, [message])  # the rules will end it again, if they should
    message.stage, message.attempts, message.triaged = Message.Stage.RULES, 0, False
    message.save(update_fields=["stage", "attempts", "triaged"])
    dispatch.nudge("memories.tasks.write_back", book.member.pk)


def _carry_to_shared_lessons(book: Book, message: Message, text: str) -> None:
    """A lesson for everyone is in the guild's book, and lasts only as long as its quote."""
    shared = message.citations.exclude(memory__member=book.member).exclude(memory__text__salt="")
    for evidence in shared.select_related("memory"):
        quote = _requoted(evidence, message, text)
        with open_book(book.member.guild.commons, book.actor) as commons:
            if quote:
                commons.change(evidence.memory, Action.EDITED, cite=[quote])
            else:
                commons.erase([evidence.memory])


def _requoted(evidence: Evidence, message: Message, text: str) -> Quote | None:
    start = _find_again(message.text.body, (evidence.start, evidence.end), text)
    length = evidence.end - evidence.start
    return None if start is None else Quote(message.pk, start, start + length)


def _store_edit(book: Book, message: Message, text: str) -> None:
    message.refresh_from_db()
    protection = Protection.of_room(message.room_kind) | Protection.of_text(text, book.policy)
    if not hasattr(message, "episode"):
        book.rewrite(message, text, Action.EDITED)
        if triage.is_trivial(text):
            return
        episode = book.create(message.text, **intake.episode_fields(message, protection))
    else:
        episode = message.episode
        protection |= Protection.of_memory(episode)
        book.rewrite(message, text, Action.EDITED, **protection.fields())
        status = intake.episode_fields(message, protection)["status"]
        if episode.status in (Status.ACTIVE, Status.PRUNED) and status != episode.status:
            book.change(episode, Action.EDITED, status=status)
    if episode.status == Status.PENDING and not episode.reviews.filter(state=Review.State.OPEN):
        holds.open_review(episode, Review.Cause.INSTRUCTION)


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


def _mask_echoes(doomed: plan.Plan, message: Message, *, still_said: str) -> None:
    """Take the words that are withdrawn out of the answers, and out of what those gave rise to."""
    names = f"{doomed.member.display_name} {message.persona.name}"
    rare = Tell.of(message.text.body).rare - heard_in(f"{still_said} {names}")
    if message.role != Role.USER or not rare:
        return
    tell = Tell(rare, rare, frozenset())
    replies = traces.echoes([message], tell)
    quoting = doomed.member.memories.surviving().filter(
        speaker=Role.PERSONA, evidence__message__in=[reply.message_id for reply in replies]
    )
    doomed.erased |= {
        one.pk: one for one in quoting.with_text() if tell.echoed_by(heard_in(one.body))
    }
    plan.mask_echoes(doomed, replies, tell)


def _withdraw(book: Book, citations: Iterable[Evidence], doomed: plan.Plan) -> list[Memory]:
    """Take the evidence away, and add to the plan each memory that is left with none."""
    groundless = []
    for evidence in citations:
        memory = Memory.objects.with_text().get(pk=evidence.memory_id)
        if memory.status == Status.ERASED or memory.pk in doomed.erased:
            continue
        others = [one.message for one in memory.evidence.exclude(pk=evidence.pk)]
        witnesses = [message for message in others if message.role == memory.speaker]
        if witnesses or memory.origin not in (Origin.RULES, Origin.MODEL):
            _weaken(book, memory, evidence.message, witnesses)
        else:
            tell = traces.tell_of(memory, book.member)
            doomed.erased[memory.pk] = memory
            doomed.tells.append(tell)
            plan.mask_echoes(doomed, traces.trace(memory, tell).replies, tell)
            groundless.append(memory)
    return groundless


def _weaken(book: Book, memory: Memory, gone: Message, witnesses: list[Message]) -> None:
    fields: dict[str, Any] = {}
    if witnesses and memory.origin in (Origin.RULES, Origin.MODEL):
        times = sorted(message.sent_at for message in witnesses)
        fields = {"stated_at": times[0], "affirmed_at": times[-1] if len(times) > 1 else None}
        fields |= sources.guarded_as(memory, witnesses)
    too_few = sum(one.role == Role.USER for one in witnesses) < repeats.SUPPORT_FOR_AN_INFERENCE
    if memory.inferred and memory.status == Status.ACTIVE and too_few:
        fields["status"] = Status.CANDIDATE
    if memory.status == Status.ACTIVE and memory.closed_at == gone.sent_at:
        fields["closed_at"] = None
    book.change(memory, Action.UNSUPPORTED, uncite=[gone.pk], **fields)
    if memory.status == Status.ACTIVE:  # it may have won only by having been said again
        replaced = memory.predecessors.filter(status=Status.SUPERSEDED, closed_at=gone.sent_at)
        for rival in replaced.with_text().order_by("-stated_at"):
            if slots.last_said(rival) > slots.last_said(memory):
                slots.reinstate(book, rival)


def _restore_what_they_ended(book: Book, messages: list[Message]) -> None:
    """A retraction leaves no memory of its own: only its time, on the fact that it ended."""
    ids = [message.pk for message in messages]
    others = book.member.messages.filter(role=Role.USER).exclude(pk__in=ids).exclude(text__salt="")
    ended = book.member.memories.filter(
        kind=Kind.FACT,
        status=Status.SUPERSEDED,
        superseded_by=None,
        stated_at__lt=F("closed_at"),
        closed_at__in=[message.sent_at for message in messages if message.role == Role.USER],
    )
    for fact in ended.with_text().order_by("-stated_at"):
        if not others.filter(sent_at__in=[fact.closed_at]).exists():
            slots.reinstate(book, fact)


def _restore_what_they_replaced(book: Book, groundless: list[Memory]) -> None:
    for memory in groundless:
        if not memory.closed_at:  # an outdated memory's echoes stay outdated
            suppression.unveil(book, memory)
        else:
            for episode in memory.veiled.surviving().filter(speaker=Role.USER):
                book.change(episode, Action.RESTORED, status=Status.ACTIVE, veiled_by_id=None)
        replaced = memory.predecessors.filter(status=Status.SUPERSEDED).with_text()
        for earlier in replaced.order_by("-stated_at"):
            slots.reinstate(book, earlier)
