"""The first pass over new messages: the encoder and the rules, at once, with or without a model."""

import logging
import threading
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from itertools import accumulate, count

from django.db import InterfaceError, OperationalError, connection
from django.db.models import QuerySet

from memories import links, sql
from memories.analysis import analyse
from memories.backends import llm
from memories.extraction import blocked, conversation, forgetting, overuse, readers
from memories.extraction.encoder import cases, judging, scenes
from memories.extraction.encoder.judging import Judgement
from memories.extraction.turns import turn_to_read
from memories.extraction.updates import later_words, news, plans
from memories.ledger.writer import open_ledger
from memories.links import Echoed
from memories.models import LaterWords, Member, Message
from memories.models.memory import new_id
from memories.privacy import echoes
from memories.vocabulary import Kind, Role, Status
from memories.writeback import overruling, suppression
from memories.writeback.admission import Admission
from memories.writeback.proposals import Proposal
from memories.writeback.sources import status_of

logger = logging.getLogger(__name__)
Stage = Message.Stage

MOST_LOOKED_AHEAD, MOST_READ_AGAIN = 200, 10  # messages that were sent later and read first
CHUNK_CHARACTERS = 6000  # a third of a second of the encoder
# Threads that read by rule would take the GIL from the one that holds that lock.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Reading:
    message: Message
    earlier: list[Message]
    judgement: Judgement
    found: readers.Findings
    scene: Sequence[Message] = ()  # the lines that it shows to be role-play
    to_forget: forgetting.Forgetting | None = None

    @property
    def next_stage(self) -> str:
        says_something = hasattr(self.message, "episode") or conversation.answers_a_question(
            self.message, self.earlier
        )
        wanted = says_something and conversation.is_quotable(self.message)
        return Stage.MODEL if wanted and llm.is_configured() else Stage.DONE

    def guarded(self, proposal: Proposal) -> Proposal:
        """With the protection that the encoder gave the words that it quotes."""
        protection = proposal.protection
        for quote in proposal.quotes:
            if quote.turn_id == self.message.pk:
                protection |= self.judgement.between(quote.start, quote.end)
        # Of a sensitive message, what is drawn from an ordinary clause may be sensitive itself.
        if proposal.analysis and (self.judgement.analysis.topic or self.judgement.whole.sensitive):
            member = self.message.member
            protection |= judging.protection_of(proposal.analysis, proposal.kind, member)
        return replace(proposal, protection=protection)


def run(member: Member, *, most_chunks: int | None = None) -> bool:
    """Return whether nothing is left waiting."""
    for chunks in count():
        with turn_to_read(member.pk):
            messages = conversation.first_unread(member.pk)
            if not messages or chunks == most_chunks:
                break
            for message in messages:
                message.member = member
            before_each = accumulate((len(message.text.body) for message in messages), initial=0)
            _process(member, messages[: sum(size < CHUNK_CHARACTERS for size in before_each)])
    return not messages


def _process(member: Member, messages: list[Message]) -> None:
    try:
        analyses = analyse([message.text.body for message in messages])
        if blocked.mask(member, dict(zip(messages, analyses, strict=True))):
            return  # they still wait, and are read as they are now
        judgements = judging.judge(analyses, member.guild)
        echoed = echoes.by_meaning(dict(zip(messages, analyses, strict=True)))
        with _one_at_a_time_on_sqlite():
            readings = _with_analyses(_read(messages, judgements))
        readings = [_prepared(one) for one in readings]
        with _one_at_a_time_on_sqlite():
            _write(member, readings, _news_since(member, readings), echoed)
    except (OperationalError, InterfaceError):
        raise  # the database's trouble, not the message's
    except Exception:
        if len(messages) > 1:
            for message in messages:
                _process(member, [message])
            return
        logger.exception("The rules failed on message %s", messages[0].pk)
        Message.objects.filter(pk=messages[0].pk).update(
            stage=Stage.FAILED, attempts=Message.MOST_ATTEMPTS
        )


def _one_at_a_time_on_sqlite() -> AbstractContextManager[object]:
    return _one_at_a_time if connection.vendor == "sqlite" else nullcontext()


def _prepared(reading: Reading) -> Reading:
    if not reading.to_forget:
        return reading
    return replace(reading, to_forget=forgetting.prepare(reading.message, reading.to_forget))


def _read(messages: list[Message], judgements: Sequence[Judgement]) -> list[Reading]:
    readings = []
    recent: dict[tuple[int, int], list[Message]] = {}
    played: set[int] = set()
    for message, judgement in zip(messages, judgements, strict=True):
        pair = (message.room_id, message.persona_id)
        earlier = recent[pair] if pair in recent else conversation.before(message)
        if not conversation.is_quotable(message):
            readings.append(Reading(message, earlier, judgement, readers.Findings()))
            continue
        scene = scenes.played(message, earlier, played)
        played.update(one.pk for one in scene)
        found = readers.read(message, earlier, judgement.analysis, in_scene=bool(scene))
        to_forget = None if scene else forgetting.read(message, earlier)
        readings.append(Reading(message, earlier, judgement, found, scene, to_forget))
        recent[pair] = [*earlier, message][-conversation.CONTEXT_TURNS :]
    return readings


def _news_since(member: Member, readings: list[Reading]) -> dict[Message, list[news.Sentence]]:
    """What was said after these and arrived first, since it may change the facts that they give."""
    stating = [
        reading.message
        for reading in readings
        if any(one.kind == Kind.FACT for some in reading.found.proposals.values() for one in some)
    ]
    if not stating:
        return {}
    since = conversation.readable_messages().filter(
        member=member, role=Role.USER, sent_at__gt=stating[0].sent_at, episode__status=Status.ACTIVE
    )
    read = since.exclude(stage=Stage.RULES).filter(episode__fiction=False)[:MOST_LOOKED_AHEAD]
    messages = [one for one in read if later_words.speaks_of_an_end(one)][:MOST_READ_AGAIN]
    analyses = analyse([one.text.body for one in messages])
    return {
        message: news.sentences(conversation.turn_of(message), said)
        for message, said in zip(messages, analyses, strict=True)
    }


def _with_analyses(readings: list[Reading]) -> list[Reading]:
    """Give each proposal its vector. One in the member's own words has had it made already."""
    lists = [proposals for one in readings for proposals in one.found.proposals.values()]
    texts = [proposal.text for proposals in lists for proposal in proposals]
    analyses = iter(analyse(texts, known=[one.judgement.analysis for one in readings]))
    for proposals in lists:
        proposals[:] = [replace(one, analysis=next(analyses)) for one in proposals]
    return readings


def _write(
    member: Member,
    readings: list[Reading],
    later: dict[Message, list[news.Sentence]],
    echoed: dict[Message, list[Echoed]],
) -> None:
    with open_ledger(member, "rules", batch=new_id()) as ledger:
        ids = [reading.message.pk for reading in readings]
        # Another worker may have done them meanwhile, and an edit may have changed them.
        unchanged = set(_still_waiting(ids))
        ours = [one for one in readings if (one.message.pk, one.message.text_id) in unchanged]
        for one in readings:
            if one.to_forget and (one.message.pk, one.message.text_id) not in unchanged:
                forgetting.call_off(ledger, one.to_forget)
        admission, by_stage = Admission(ledger), defaultdict(list)
        # An edited message is read again, and its earlier links were to other words.
        if ours and (stale := _links_from([one.message.pk for one in ours])):
            LaterWords.objects.filter(pk__in=stale).delete()
        for reading in ours:
            _store(admission, reading)
            by_stage[reading.next_stage].append(reading.message.pk)
        for message, sentences in later.items():
            if Message.objects.filter(pk=message.pk, text=message.text_id).exists():
                later_words.link(ledger, message, [], sentences)
        # After admission, so that a fact is guarded for the sentence it quotes, and not the rest.
        judged = [one for one in ours if hasattr(one.message, "episode")]
        judging.record(ledger, {one.message.episode: one.judgement for one in judged})
        links.add_echoes({one.message: echoed.get(one.message, []) for one in ours})
        for stage, message_ids in by_stage.items():
            sql.update(Message, message_ids, stage=stage)
        replies = [one.message for one in ours if one.message.role == Role.PERSONA]
        if replies:
            suppression.suppress_late_replies(ledger, replies[0].sent_at, replies[-1].sent_at)
        overuse.flag(member, [reply for reply in replies if reply.recall_id])
        real = [one for one in ours if not one.scene]
        cases.open_for(member, {one.message: one.judgement.analysis for one in real})


@sql.compiled
def _still_waiting(ids: list[int]) -> QuerySet[Message, tuple[int, int]]:
    return Message.objects.filter(pk__in=ids, stage=Stage.RULES).values_list("pk", "text_id")


@sql.compiled
def _links_from(message_ids: list[int]) -> QuerySet[LaterWords, int]:
    return LaterWords.objects.filter(message__in=message_ids).values_list("pk", flat=True)


def _store(admission: Admission, reading: Reading) -> None:
    ledger, message, found = admission.ledger, reading.message, reading.found
    if reading.scene:
        overruling.mark_as_fiction(ledger, reading.scene, scenes.REASON)
    is_heeded = status_of(message) != Status.PENDING and not ledger.member.paused
    changed = plans.carry_out(ledger, message, reading.earlier, found.changes if is_heeded else ())
    for origin, proposals in found.proposals.items():
        wanted = [
            reading.guarded(one)
            for one in forgetting.outside(reading.to_forget, proposals)
            if not any(news.quotes(one, quote) for quote in changed)
            and not later_words.is_outlived(ledger.member, one)
        ]
        conversation.admit_quoted(admission, wanted, origin, [*reading.earlier, message])
    if reading.to_forget:
        forgetting.carry_out(admission, message, reading.to_forget)
    elif is_heeded:
        later_words.link(ledger, message, reading.earlier, found.sentences)
