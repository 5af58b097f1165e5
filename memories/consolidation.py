"""The nightly tidying of one member's memories. It changes statuses, and destroys nothing."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from memories.backends import llm
from memories.batching import batched
from memories.extraction.llm import replies, runs
from memories.language.triage import Tier, tier
from memories.ledger.writer import LedgerWriter, locked, open_ledger
from memories.models import Member, Memory, Message, Run
from memories.vocabulary import SHARED_HISTORY, Action, Privacy, Status
from memories.writeback import merging, pruning, repeats

ACTOR = "consolidation"
BORDERLINE_BATCH = 20
CHANGES_PER_STEP = 10  # on SQLite the lock is everyone's
CANDIDATE_LIFETIME = timedelta(days=180)


@dataclass(frozen=True)
class Outcome:
    junk: int
    promoted: int
    resolved: int
    expired: int


def consolidate(member: Member) -> Outcome:
    junk, all_judged = _triage(member)
    with locked(member):
        waiting = member.messages.filter(stage__in=[Message.Stage.RULES, Message.Stage.MODEL])
        seen = member.last_message_at
        is_needed_again = not all_judged or waiting.exists()
    candidates = member.memories.derived().filter(status=Status.CANDIDATE).order_by("first_seq")
    outcome = Outcome(
        junk=junk,
        promoted=_in_steps(member, zip(candidates), _promote),
        resolved=_in_steps(member, merging.unresolved(member), merging.resolve),
        expired=expire(member),
    )
    history = member.memories.derived().filter(kind__in=SHARED_HISTORY)
    for persona_id in set(history.values_list("persona_id", flat=True)):
        is_over_the_limit = True
        while is_over_the_limit:
            with open_ledger(member, ACTOR) as ledger:
                is_over_the_limit = pruning.prune(ledger, persona_id)
    with locked(member):
        member.needs_consolidation = is_needed_again or member.last_message_at != seen
        member.save(update_fields=["needs_consolidation"])
    return outcome


def expire(member: Member, actor: str = ACTOR) -> int:
    now = timezone.now()
    over = Q(status=Status.ACTIVE, expires_at__lte=now) | Q(
        status=Status.CANDIDATE, created_at__lt=now - CANDIDATE_LIFETIME
    )
    due = member.memories.derived().filter(over, protected=False)

    def if_still_due(ledger: LedgerWriter, memory: Memory) -> bool:
        if is_due := due.filter(pk=memory.pk).exists():
            ledger.change(memory, Action.EXPIRED, status=Status.EXPIRED)
        return is_due

    return _in_steps(member, zip(due), if_still_due, actor)


def _in_steps(
    member: Member,
    found: Iterable[tuple[Memory, ...]],
    change: Callable[..., bool],
    actor: str = ACTOR,
) -> int:
    """They were found outside the lock, so `change` gets them as they are now, and judges again."""
    changed = 0
    for some in batched(list(found), CHANGES_PER_STEP):
        with open_ledger(member, actor) as ledger:
            for memories in some:
                now = member.memories.outside_erasures().with_text()
                fresh = now.in_bulk([memory.pk for memory in memories])
                if all(memory.pk in fresh for memory in memories):
                    changed += change(ledger, *(fresh[memory.pk] for memory in memories))
    return changed


def _promote(ledger: LedgerWriter, memory: Memory) -> bool:
    return memory.status == Status.CANDIDATE and repeats.promote_if_supported(ledger, memory)


def _triage(member: Member) -> tuple[int, bool]:
    """How many were dropped, and whether the model had time for all that it should see."""
    untriaged = member.messages.filter(triaged=False, stage=Message.Stage.DONE)
    # What a memory quotes is evidence, however slight.
    episodes = Memory.objects.outside_erasures().active().with_text()
    episodes = episodes.filter(protected=False, message__citations=None)
    dropped, all_judged = 0, True
    for ids in batched(list(untriaged.order_by("pk").values_list("pk", flat=True))):
        tiers = [(tier(one.body), one) for one in episodes.filter(message_id__in=ids)]
        trivial = (one for its, one in tiers if its == Tier.TRIVIAL)
        dropped += sum(_drop(member, some, None) for some in batched(trivial, CHANGES_PER_STEP))
        doubtful = [
            one for its, one in tiers if its == Tier.BORDERLINE and one.privacy != Privacy.SECRET
        ]
        unjudged = []
        for batch in batched(doubtful if llm.is_configured() else [], BORDERLINE_BATCH):
            if run := runs.claim(member, Run.Purpose.TRIAGE):
                dropped += _ask(member, run, batch)
            else:
                unjudged += [episode.message_id or 0 for episode in batch]
        untriaged.filter(pk__in=ids).exclude(pk__in=unjudged).update(triaged=True)
        all_judged &= not unjudged
    return dropped, all_judged


def _ask(member: Member, run: Run, episodes: list[Memory]) -> int:
    lines = [
        f"{number}. {json.dumps(episode.body[:200], ensure_ascii=False)}"
        for number, episode in enumerate(episodes, start=1)
    ]
    run.messages = run.kept = len(episodes)
    with runs.recording(run):
        reply = llm.ask(runs.prompt("triage"), "\n".join(lines), replies.TRIAGE_SCHEMA)
        runs.count_tokens(run, reply)
        answer = reply.as_json("junk")
        numbers = answer.get("junk") if isinstance(answer, dict) else answer
        listed = range(1, len(episodes) + 1)
        if not isinstance(numbers, list) or not all(
            type(n) is int and n in listed for n in numbers
        ):
            raise llm.ModelError("The model's reply was not a list of the messages' numbers.")
        run.refused = _drop(member, [episodes[number - 1] for number in set(numbers)], run)
        run.kept -= run.refused
    return run.refused


def _drop(member: Member, episodes: list[Memory], run: Run | None) -> int:
    if not episodes:
        return 0
    with open_ledger(member, "consolidation", batch=run.pk if run else None) as ledger:
        seqs = {episode.pk: episode.seq for episode in episodes}
        now = Memory.objects.filter(pk__in=seqs).order_by("first_seq")
        unchanged = [episode for episode in now if episode.seq == seqs[episode.pk]]
        for episode in unchanged:
            ledger.change(episode, Action.PRUNED, status=Status.PRUNED)
    return len(unchanged)
