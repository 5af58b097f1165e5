"""The second pass: a member's waiting messages share one call to the language model."""

from datetime import timedelta

from django.db.models import F, Max, Min, Q, QuerySet
from django.utils import timezone

from memories.backends import llm
from memories.extraction import conversation
from memories.extraction.known import Known
from memories.extraction.llm import nearest, runs
from memories.extraction.llm.question import Question
from memories.ledger.writer import LedgerWriter, open_ledger
from memories.models import Evidence, Member, Message, Run, Text
from memories.vocabulary import Origin
from memories.writeback import restriction
from memories.writeback.admission import Admission
from memories.writeback.proposals import Proposal

Stage = Message.Stage

MOST_CHARACTERS = 12_000  # of new messages in one call, for the sake of small context windows


def run(member: Member, *, at_once: bool = False, most_calls: int | None = None) -> bool:
    """Return whether a call was made. `at_once` does not wait for a quiet spell."""
    if not llm.is_configured():
        member.messages.filter(stage=Stage.MODEL).update(stage=Stage.DONE)
        return False
    calls = 0
    while calls != most_calls and (at_once or is_due(member)) and _next_batch(member):
        if not (claimed := runs.claim(member, Run.Purpose.EXTRACTION)):
            break
        # Read again: the call that held the claim until now may have done them.
        if not (messages := _next_batch(member)):
            claimed.delete()
            continue
        calls += 1
        if not _extract(member, claimed, messages):
            break
    return calls > 0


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
            facts = nearest.to_show(member, new) if new else []
            proposals = _ask(member, run, facts, earlier, new) if new else []
            with open_ledger(member, "model", batch=run.pk) as ledger:
                if not _still_stands(facts, earlier + new):
                    return True  # ask again, without what is gone
                _guard_sources(ledger, proposals)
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


def _ask(
    member: Member, run: Run, facts: list[Known], earlier: list[Message], new: list[Message]
) -> list[Proposal]:
    turns = ([conversation.turn_of(message) for message in some] for some in (earlier, new))
    question = Question(
        member.guild.policy, new[0].persona.name, member.display_name, facts, *turns
    )
    reply = question.ask()
    runs.count_tokens(run, reply)
    verdicts = question.judge(reply)
    proposals = [verdict.proposal for verdict in verdicts if verdict.proposal]
    run.refused = len(verdicts) - len(proposals)
    order = [message.pk for message in new]
    return sorted(proposals, key=lambda proposal: order.index(proposal.quotes[0].turn_id))


def _still_stands(facts: list[Known], messages: list[Message]) -> bool:
    """Whether nothing that the model saw has been erased or edited since."""
    text_ids = {fact.memory.text_id for fact in facts if fact.memory}
    text_ids |= {message.text_id for message in messages}
    return not Text.objects.filter(pk__in=text_ids, salt="").exists()


def _guard_sources(ledger: LedgerWriter, proposals: list[Proposal]) -> None:
    """What the model finds sensitive is so in its message, and in what others drew from it."""
    for proposal in (one for one in proposals if one.protection.sensitive):
        quote = proposal.quotes[0]
        cited = Evidence.objects.filter(
            message_id=quote.turn_id, start__lt=quote.end, end__gt=quote.start
        )
        sources = Q(message_id=quote.turn_id) | Q(pk__in=[one.memory_id for one in cited])
        for memory in ledger.member.memories.surviving().filter(sources).with_text():
            restriction.tighten(ledger, memory, proposal.protection)
