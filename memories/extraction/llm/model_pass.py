"""The second pass: a member's waiting messages share one call to the language model."""

import json
from dataclasses import replace
from datetime import timedelta

from django.db.models import F, Max, Min, QuerySet
from django.utils import timezone

from memories.backends import llm
from memories.extraction import conversation
from memories.extraction.llm import grounding, replies, runs
from memories.language import masking
from memories.ledger.writer import open_ledger
from memories.models import Member, Message, Run
from memories.privacy.sensitivity import credential_spans
from memories.vocabulary import Origin, Role
from memories.writeback.admission import Admission
from memories.writeback.proposals import Proposal, Turn

Stage = Message.Stage

MOST_CHARACTERS = 12_000  # of new messages in one call, for the sake of small context windows
CONTEXT_CHARACTERS = 500


def run(member: Member, *, at_once: bool = False) -> None:
    """`at_once` does not wait for a quiet spell."""
    if not llm.is_configured():
        member.messages.filter(stage=Stage.MODEL).update(stage=Stage.DONE)
        return
    while (at_once or is_due(member)) and _next_batch(member):
        if not (claimed := runs.claim(member, Run.Purpose.EXTRACTION)):
            return
        # Read again: the call that held the claim until now may have done them.
        if not (messages := _next_batch(member)):
            claimed.delete()
        elif not _extract(member, claimed, messages):
            return


def is_due(member: Member) -> bool:
    policy, now = member.guild.policy, timezone.now()
    waiting = member.messages.filter(stage=Stage.MODEL)
    received = waiting.aggregate(first=Min("received_at"), last=Max("received_at"))
    if received["first"] is None:
        return _retries_are_due(member)
    return (
        now - received["last"] >= timedelta(seconds=policy.extraction_quiet_seconds)
        or now - received["first"] >= _interval(member)
        or waiting.count() >= policy.character_memory_extraction_batch_size
    )


def retriable() -> QuerySet[Message]:
    return Message.objects.filter(stage=Stage.FAILED, attempts__lt=Message.MOST_ATTEMPTS)


def _interval(member: Member) -> timedelta:
    return timedelta(seconds=member.guild.policy.character_memory_extraction_interval)


def _retries_are_due(member: Member) -> bool:
    failures = member.runs.filter(state=Run.State.FAILED, purpose=Run.Purpose.EXTRACTION)
    failed_lately = failures.filter(finished_at__gt=timezone.now() - _interval(member))
    return retriable().filter(member=member).exists() and not failed_lately.exists()


def _next_batch(member: Member) -> list[Message]:
    """From one room and persona, so that nothing private can colour what is learned in public."""
    waiting = conversation.readable_messages().filter(member=member, stage=Stage.MODEL)
    if (first := waiting.first()) is None:
        if not _retries_are_due(member):
            return []
        # Alone, so that one message that always fails cannot take others with it.
        failed = conversation.readable_messages().filter(pk__in=retriable().filter(member=member))
        return list(failed.order_by("attempts", "sent_at")[:1])
    size = member.guild.policy.character_memory_extraction_batch_size
    batch: list[Message] = []
    characters = 0
    for message in waiting.filter(room_id=first.room_id, persona_id=first.persona_id)[:size]:
        characters += len(message.text.body)
        if batch and characters > MOST_CHARACTERS:
            break
        batch.append(message)
    return batch


def _extract(member: Member, run: Run, messages: list[Message]) -> bool:
    run.messages = len(messages)
    unchanged = Message.objects.filter(
        pk__in=[message.pk for message in messages],
        text_id__in=[message.text_id for message in messages],
    )
    try:
        with runs.recording(run):
            earlier = conversation.before(messages[0])
            new = [message for message in messages if conversation.is_quotable(message)]
            proposals = _ask(member, run, earlier, new) if new else []
            with open_ledger(member, "model", batch=run.pk) as ledger:
                shown = {message.pk: message.text_id for message in earlier + new}
                now = Message.objects.filter(pk__in=shown, text__salt__gt="")
                if dict(now.values_list("pk", "text_id")) != shown:
                    return True  # something that the model saw is gone, so ask again without it
                kept = conversation.admit_quoted(
                    Admission(ledger), proposals, Origin.MODEL, earlier + new
                )
                run.kept, run.refused = len(kept), run.refused + len(proposals) - len(kept)
                unchanged.exclude(stage=Stage.RULES).update(stage=Stage.DONE)
    finally:
        if run.state == Run.State.FAILED:
            unchanged.filter(stage__in=[Stage.MODEL, Stage.FAILED]).update(
                stage=Stage.FAILED, attempts=F("attempts") + 1
            )
    return run.state == Run.State.SUCCEEDED


def _ask(member: Member, run: Run, earlier: list[Message], new: list[Message]) -> list[Proposal]:
    persona = new[0].persona.name
    turns = [_without_credentials(conversation.turn_of(message)) for message in earlier + new]
    lines = [
        _line(number, turn, persona, is_new=number > len(earlier))
        for number, turn in enumerate(turns, start=1)
    ]
    instructions = runs.prompt("extraction").format(persona=persona)
    schema = replies.extraction_schema(sum(len(message.text.body) for message in new))
    reply = llm.ask(instructions, "\n".join(lines), schema)
    runs.count_tokens(run, reply)
    claims = replies.claims_in(reply.as_json("memories"))
    names = [persona, member.display_name]
    grounded = [claim and grounding.ground(claim, turns, len(earlier), names) for claim in claims]
    proposals = [proposal for proposal in grounded if proposal]
    run.refused = len(claims) - len(proposals)
    order = [turn.id for turn in turns]
    return sorted(proposals, key=lambda proposal: order.index(proposal.quotes[0].turn_id))


def _without_credentials(turn: Turn) -> Turn:
    return replace(turn, text=masking.mask(turn.text, credential_spans(turn.text)))


def _line(number: int, turn: Turn, persona: str, *, is_new: bool) -> str:
    speaker = "User" if turn.role == Role.USER else persona
    text = masking.readable(turn.text if is_new else turn.text[:CONTEXT_CHARACTERS])
    # As a JSON string, no message can pass for the start of another.
    quoted = json.dumps(text, ensure_ascii=False)
    return f"{number}. {'NEW ' * is_new}{turn.sent_at:%a %Y-%m-%d} [{speaker}]: {quoted}"
