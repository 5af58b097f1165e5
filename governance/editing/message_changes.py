"""A message edited or deleted in the chat, carried through to all that was derived from it."""

from collections.abc import Iterable
from typing import Any

from django.db.models import F

from governance.access.actors import Actor, Permission
from governance.erasure import plan, service
from governance.erasure.scrub import scrub
from governance.models import Erasure
from memories import dispatch
from memories.ingest import intake
from memories.language import masking, triage
from memories.ledger.writer import LedgerWriter, Quote, open_ledger
from memories.models import Evidence, Guild, Member, Memory, Message, Review, Text
from memories.models.memory import new_id
from memories.privacy import traces
from memories.privacy.fingerprints import Fingerprint, stems_in
from memories.privacy.protection import Protection
from memories.privacy.tombstones import Tombstones
from memories.vocabulary import Action, Kind, Origin, Role, Status
from memories.writeback import holds, repeats, slots, sources, suppression


def edit(actor: Actor, guild: Guild, external_id: str, text: str, member: Member | None) -> int:
    """Returns how many copies changed. Without `member`, it is every copy in the guild."""
    actor.require(Permission.CONVERSE, guild)
    changed = 0
    for owner in _owners(guild, external_id, member):
        with open_ledger(owner, actor.id) as ledger:
            message = _stored(owner, external_id)
            if message and owner.paused:
                take_back(
                    ledger, message
                )  # the new words may not be stored, and the old are untrue
            elif message and text != message.text.body:
                _rewrite(ledger, message, text)
            else:
                continue
            changed += 1
    if changed:
        scrub()  # people edit a message to take words back
    return changed


def delete(actor: Actor, guild: Guild, external_id: str, member: Member | None) -> list[Erasure]:
    actor.require(Permission.EDIT, guild)  # a moderator may remove words, but not change them
    erasures = []
    for owner in _owners(guild, external_id, member):
        erasure = Erasure(id=new_id(), target=Erasure.Target.MESSAGE)
        with open_ledger(owner, actor.id, batch=erasure.pk) as ledger:
            if message := _stored(owner, external_id):
                erasure.reach = take_back(ledger, message).reach
                service.record(actor, owner, erasure, message=external_id)
                erasures.append(erasure)
    return [service.finish(erasure) for erasure in erasures]


def take_back(ledger: LedgerWriter, message: Message) -> plan.Plan:
    """Remove one message, with the persona's echoes of it."""
    doomed = plan.Plan(ledger.member)
    _mask_echoes(doomed, message, still_said="")
    return remove(ledger, [message], doomed)


def remove(
    ledger: LedgerWriter, messages: list[Message], doomed: plan.Plan | None = None
) -> plan.Plan:
    """Erase the messages, and whatever stood on them alone."""
    doomed = doomed or plan.Plan(ledger.member)
    doomed.erased |= {one.episode.pk: one.episode for one in messages if hasattr(one, "episode")}
    citations = Evidence.objects.filter(message__in=messages, memory__member=ledger.member)
    groundless = _withdraw(ledger, citations.order_by("pk"), doomed)
    service.carry_out(ledger, doomed.settle(), Erasure())
    Text.objects.filter(pk__in=[message.text_id for message in messages]).blank()
    Message.objects.filter(pk__in=[one.pk for one in messages]).update(stage=Message.Stage.DONE)
    _restore_what_they_replaced(ledger, groundless)
    _restore_what_they_ended(ledger, messages)
    return doomed


def _owners(guild: Guild, external_id: str, member: Member | None) -> list[Member]:
    owners = guild.members.filter(messages__external_id=external_id).order_by("pk")
    return list(owners.filter(pk=member.pk) if member else owners)


def _stored(owner: Member, external_id: str) -> Message | None:
    """None once it is erased: an edit cannot bring it back."""
    messages = owner.messages.exclude(text__salt="").select_related("text", "episode")
    return messages.filter(external_id=external_id).first()


def _rewrite(ledger: LedgerWriter, message: Message, text: str) -> None:
    text = Tombstones(ledger.member).redact(text, message.sent_at, message.persona_id)
    moved, lost = [], []
    for evidence in message.citations.filter(memory__member=ledger.member).exclude(
        memory__text__salt=""
    ):
        if quote := _requoted(evidence, message, text):
            moved.append((evidence.memory, quote))
        else:
            lost.append(evidence)
    doomed = plan.Plan(ledger.member)
    _mask_echoes(doomed, message, still_said=text)
    groundless = _withdraw(ledger, lost, doomed)
    doomed.masked.pop(message.pk, None)
    doomed.settle().carry_out(ledger)
    for memory, quote in moved:
        ledger.change(memory, Action.EDITED, cite=[quote])
    _carry_to_shared_lessons(ledger, message, text)
    _store_edit(ledger, message, text)
    _restore_what_they_replaced(ledger, groundless)
    _restore_what_they_ended(ledger, [message])  # the rules will end it again, if they should
    message.stage, message.attempts, message.triaged = Message.Stage.RULES, 0, False
    message.save(update_fields=["stage", "attempts", "triaged"])
    dispatch.enqueue("memories.tasks.write_back", ledger.member.pk)


def _carry_to_shared_lessons(ledger: LedgerWriter, message: Message, text: str) -> None:
    """A lesson for everyone is in the guild's ledger, and lasts only as long as its quote."""
    shared = message.citations.exclude(memory__member=ledger.member).exclude(memory__text__salt="")
    for evidence in shared.select_related("memory"):
        quote = _requoted(evidence, message, text)
        with open_ledger(ledger.member.guild.owner, ledger.actor) as guild_owner:
            if quote:
                guild_owner.change(evidence.memory, Action.EDITED, cite=[quote])
            else:
                guild_owner.erase([evidence.memory])


def _requoted(evidence: Evidence, message: Message, text: str) -> Quote | None:
    start = _find_again(message.text.body, (evidence.start, evidence.end), text)
    length = evidence.end - evidence.start
    return None if start is None else Quote(message.pk, start, start + length)


def _store_edit(ledger: LedgerWriter, message: Message, text: str) -> None:
    message.refresh_from_db()
    protection = Protection.of_room(message.room_kind) | Protection.of_text(text, ledger.policy)
    if not hasattr(message, "episode"):
        ledger.rewrite(message, text, Action.EDITED)
        if triage.is_trivial(text):
            return
        episode = ledger.create(message.text, **intake.episode_fields(message, protection))
    else:
        episode = message.episode
        protection |= Protection.of_memory(episode)
        ledger.rewrite(message, text, Action.EDITED, **protection.fields())
        status = intake.episode_fields(message, protection)["status"]
        if episode.status in (Status.ACTIVE, Status.PRUNED) and status != episode.status:
            ledger.change(episode, Action.EDITED, status=status)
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
    rare = Fingerprint.of(message.text.body).rare - stems_in(f"{still_said} {names}")
    if message.role != Role.USER or not rare:
        return
    fingerprint = Fingerprint(rare, rare, frozenset())
    replies = traces.echoes([message], fingerprint)
    quoting = doomed.member.memories.surviving().filter(
        speaker=Role.PERSONA, evidence__message__in=[reply.message_id for reply in replies]
    )
    doomed.erased |= {
        one.pk: one for one in quoting.with_text() if fingerprint.is_echoed_in(stems_in(one.body))
    }
    plan.mask_echoes(doomed, replies, fingerprint)


def _withdraw(
    ledger: LedgerWriter, citations: Iterable[Evidence], doomed: plan.Plan
) -> list[Memory]:
    """Take the evidence away, and add to the plan each memory that is left with none."""
    groundless = []
    for evidence in citations:
        memory = Memory.objects.with_text().get(pk=evidence.memory_id)
        if memory.status == Status.ERASED or memory.pk in doomed.erased:
            continue
        others = [one.message for one in memory.evidence.exclude(pk=evidence.pk)]
        witnesses = [message for message in others if message.role == memory.speaker]
        if witnesses or memory.origin not in (Origin.RULES, Origin.MODEL):
            _weaken(ledger, memory, evidence.message, witnesses)
        else:
            fingerprint = traces.fingerprint_of(memory, ledger.member)
            doomed.erased[memory.pk] = memory
            doomed.tells.append(fingerprint)
            plan.mask_echoes(doomed, traces.trace(memory, fingerprint).replies, fingerprint)
            groundless.append(memory)
    return groundless


def _weaken(ledger: LedgerWriter, memory: Memory, gone: Message, witnesses: list[Message]) -> None:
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
    ledger.change(memory, Action.UNSUPPORTED, uncite=[gone.pk], **fields)
    if memory.status == Status.ACTIVE:  # it may have won only by having been said again
        replaced = memory.predecessors.filter(status=Status.SUPERSEDED, closed_at=gone.sent_at)
        for rival in replaced.with_text().order_by("-stated_at"):
            if slots.last_said(rival) > slots.last_said(memory):
                slots.reinstate(ledger, rival)


def _restore_what_they_ended(ledger: LedgerWriter, messages: list[Message]) -> None:
    """A retraction leaves no memory of its own: only its time, on the fact that it ended."""
    ids = [message.pk for message in messages]
    others = (
        ledger.member.messages.filter(role=Role.USER).exclude(pk__in=ids).exclude(text__salt="")
    )
    ended = ledger.member.memories.filter(
        kind=Kind.FACT,
        status=Status.SUPERSEDED,
        superseded_by=None,
        stated_at__lt=F("closed_at"),
        closed_at__in=[message.sent_at for message in messages if message.role == Role.USER],
    )
    for fact in ended.with_text().order_by("-stated_at"):
        if not others.filter(sent_at__in=[fact.closed_at]).exists():
            slots.reinstate(ledger, fact)


def _restore_what_they_replaced(ledger: LedgerWriter, groundless: list[Memory]) -> None:
    for memory in groundless:
        if not memory.closed_at:  # an outdated memory's echoes stay outdated
            suppression.release_traces(ledger, memory)
        else:
            for episode in memory.veiled.surviving().filter(speaker=Role.USER):
                ledger.change(episode, Action.RESTORED, status=Status.ACTIVE, veiled_by_id=None)
        replaced = memory.predecessors.filter(status=Status.SUPERSEDED).with_text()
        for earlier in replaced.order_by("-stated_at"):
            slots.reinstate(ledger, earlier)
