"""Writing a period's summaries, unless they are there or a person has had their say on them."""

from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from uuid import UUID

from memories import sql
from memories.backends import llm
from memories.extraction.llm import runs
from memories.ledger import summaries
from memories.ledger.writer import LedgerWriter, locked, open_ledger
from memories.models import Member, Memory, Run, SearchEntry, SummarySource
from memories.models.memory import Summarised
from memories.privacy.protection import Protection
from memories.privacy.tombstones import Tombstones
from memories.rooms import names
from memories.summaries import periods, prose, quoted, sources
from memories.summaries.periods import Period
from memories.vocabulary import Kind, Origin

ACTOR = "summaries"
PERIODS_PER_STEP = 5
SHARE_OF_CALLS = 0.5  # of the hourly limit; the rest is kept for new messages


class ModelBusyError(Exception):
    """The language model's limits are reached for now."""


@dataclass(frozen=True)
class Summary:
    text: str
    sources: list[Memory]
    origin: Origin


def asks_the_model(member: Member) -> bool:
    return llm.is_configured() and member.guild.policy.model_writes_summaries


def write_some(member: Member, *, by_model: bool = False) -> bool:
    """One step. Returns whether more may be left that can be done at once."""
    done = 0
    try:
        for period in islice(periods.finished(member), PERIODS_PER_STEP):
            _write(period, by_model)
            done += 1
    except ModelBusyError:
        return False
    return done == PERIODS_PER_STEP


def _write(period: Period, by_model: bool) -> None:
    earlier = _earlier(period)
    outdated = {one for one in earlier if not summaries.is_a_persons(one)}
    decided = {pk for one, ids in earlier.items() if one not in outdated for pk in ids}
    new = []
    for lines in sources.by_audience(period):
        if not decided.isdisjoint(one.pk for one in lines):
            continue
        chosen = prose.choose(lines) if by_model else quoted.choose(lines, is_month=period.is_month)
        same = [one for one in outdated if earlier[one] == {line.pk for line in chosen}]
        if same:
            outdated.remove(same[0])
        else:
            new.append(_summary(period, lines, chosen, by_model))
    _store(period, new, outdated)


def _earlier(period: Period) -> dict[Memory, set[UUID]]:
    """The period's summaries, each with its sources' ids."""
    links = SummarySource.objects.filter(
        sql.unindexed("summary__member", period.owner.pk),
        source__message__in=period.messages,
        summary__occurred_on__isnull=not period.is_month,
    )
    found = defaultdict(set)
    for link in links.select_related("summary"):
        found[link.summary].add(link.source_id)
    return found


def _summary(period: Period, lines: list[Memory], chosen: list[Memory], by_model: bool) -> Summary:
    first, speakers = period.first, {}
    if period.owner.is_guild_owner:
        known = names.speakers({one.member_id for one in lines}, first.room_id, first.room_kind)
        speakers = names.labels(known, "")
    if by_model:
        if not (run := runs.claim(period.owner, Run.Purpose.SUMMARY, share=SHARE_OF_CALLS)):
            raise ModelBusyError
        text = prose.text_of(run, period, chosen, speakers)
        if text and not Tombstones(period.owner).forbid(text, period.end, first.persona_id):
            return Summary(text, chosen, Origin.MODEL)
        chosen = quoted.choose(lines, is_month=period.is_month)
    return Summary(quoted.text_of(chosen, first.persona.name, speakers), chosen, Origin.ENCODER)


def _store(period: Period, new: list[Summary], outdated: set[Memory]) -> None:
    """Under the lock of every member quoted, if nothing that was read has changed since."""
    read = {one.pk: one.seq for one in [*outdated, *(s for one in new for s in one.sources)]}
    speakers = {source.member_id for one in new for source in one.sources} - {period.owner.pk}
    with ExitStack() as locks:
        for speaker in Member.objects.filter(pk__in=speakers).order_by("pk"):
            locks.enter_context(locked(speaker))
        ledger = locks.enter_context(open_ledger(period.owner, ACTOR))
        now = Memory.objects.outside_erasures().filter(pk__in=read).values_list("pk", "seq")
        if dict(now) != read:
            return
        level = Summarised.MONTH if period.is_month else Summarised.SITTING
        waiting = SearchEntry.objects.filter(memory__message__in=period.messages)
        if not waiting.filter(summarised=level - 1).update(summarised=level):
            return  # another worker has done it
        ledger.retire(list(outdated))
        for summary in new:
            _create(ledger, period, summary)


def _create(ledger: LedgerWriter, period: Period, summary: Summary) -> None:
    last = summary.sources[-1]
    memory = ledger.create(
        ledger.write_text(summary.text),
        kind=Kind.SUMMARY,
        origin=summary.origin,
        persona_id=period.first.persona_id,
        room_id=period.first.room_id,
        stated_at=last.stated_at,
        occurred_on=period.start.date() if period.is_month else None,
        importance=max(one.search.salience for one in summary.sources),
        fiction=last.fiction,
        **Protection.of_memory(last).fields(),
    )
    SummarySource.objects.bulk_create(
        SummarySource(summary=memory, source=one) for one in summary.sources
    )
