"""The nightly tidying of one member's memories. It changes statuses, and destroys nothing."""

import json
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from memories.backends import llm
from memories.batching import batched
from memories.extraction.llm import replies, runs
from memories.language.triage import Tier, tier
from memories.ledger.writer import LedgerWriter, open_ledger
from memories.models import Member, Memory, Message, PendingErasure, Run
from memories.vocabulary import SHARED_HISTORY, Action, Privacy, Status
from memories.writeback import merging, pruning, repeats

BORDERLINE_BATCH = 20
CANDIDATE_LIFETIME = timedelta(days=180)


@dataclass(frozen=True)
class Outcome:
    junk: int
    promoted: int
    merged: int
    resolved: int
    expired: int


def consolidate(member: Member) -> Outcome:
    if PendingErasure.objects.of_member(member.guild_id, member.pk).exists():
        return Outcome(0, 0, 0, 0, 0)  # what stays must not be merged into what is going
    junk, all_judged = _triage(member)
    with open_ledger(member, "consolidation") as ledger:
        waiting = member.messages.filter(stage__in=[Message.Stage.RULES, Message.Stage.MODEL])
        member.needs_consolidation = not all_judged or waiting.exists()
        member.save(update_fields=["needs_consolidation"])
        derived = member.memories.derived()
        candidates = derived.filter(status=Status.CANDIDATE).with_text().order_by("first_seq")
        outcome = Outcome(
            junk=junk,
            promoted=sum(repeats.promote_if_supported(ledger, one) for one in candidates),
            resolved=merging.resolve_entities(ledger),
            merged=merging.merge_duplicates(ledger),
            expired=expire(ledger),
        )
        history = derived.filter(kind__in=SHARED_HISTORY)
        for persona_id in set(history.values_list("persona_id", flat=True)):
            pruning.prune(ledger, persona_id)
    return outcome


def expire(ledger: LedgerWriter) -> int:
    now = timezone.now()
    over = Q(status=Status.ACTIVE, expires_at__lte=now) | Q(
        status=Status.CANDIDATE, created_at__lt=now - CANDIDATE_LIFETIME
    )
    expired = list(ledger.member.memories.derived().filter(over, protected=False))
    for memory in expired:
        ledger.change(memory, Action.EXPIRED, status=Status.EXPIRED)
    return len(expired)


def _triage(member: Member) -> tuple[int, bool]:
    """How many were dropped, and whether the model had time for all that it should see."""
    untriaged = member.messages.filter(triaged=False, stage=Message.Stage.DONE)
    # What a memory quotes is evidence, however slight.
    episodes = Memory.objects.active().with_text().filter(protected=False, message__citations=None)
    dropped, all_judged = 0, True
    for ids in batched(list(untriaged.order_by("pk").values_list("pk", flat=True))):
        tiers = [(tier(one.body), one) for one in episodes.filter(message_id__in=ids)]
        dropped += _drop(member, [one for its, one in tiers if its == Tier.TRIVIAL], None)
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
