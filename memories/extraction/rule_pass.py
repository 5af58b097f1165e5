"""The first pass over new messages: rules, at once, with or without a model."""

import logging
import threading
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import dataclass

from django.db import InterfaceError, OperationalError, connection

from memories.backends import llm
from memories.extraction import conversation, overuse, rules
from memories.ledger.writer import open_ledger
from memories.models import Member, Message
from memories.models.memory import new_id
from memories.vocabulary import Origin, Role
from memories.writeback import suppression
from memories.writeback.admission import Admission
from memories.writeback.proposals import Proposal

logger = logging.getLogger(__name__)
Stage = Message.Stage

CHUNK = 50  # on SQLite the lock is everyone's, so it is never held for long
# Threads that read by rule would take the GIL from the one that holds that lock.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Reading:
    message: Message
    earlier: list[Message]
    proposals: list[Proposal]

    @property
    def next_stage(self) -> str:
        says_something = hasattr(self.message, "episode") or conversation.answers_a_question(
            self.message, self.earlier
        )
        wanted = says_something and conversation.is_quotable(self.message)
        return Stage.MODEL if wanted and llm.is_configured() else Stage.DONE


def run(member: Member, *, most_chunks: int | None = None) -> bool:
    """Return whether nothing is left waiting."""
    waiting = conversation.readable_messages().filter(member=member, stage=Stage.RULES)
    chunks = 0
    while messages := list(waiting[:CHUNK]):
        if chunks == most_chunks:
            return False
        with _one_at_a_time if connection.vendor == "sqlite" else nullcontext():
            _process(member, messages)
        chunks += 1
    return True


def _process(member: Member, messages: list[Message]) -> None:
    try:
        _write(member, _read(messages))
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


def _read(messages: list[Message]) -> list[Reading]:
    readings = []
    recent: dict[tuple[int, int], list[Message]] = {}
    for message in messages:
        pair = (message.room_id, message.persona_id)
        earlier = recent[pair] if pair in recent else conversation.before(message)
        proposals = []
        if conversation.is_quotable(message):
            turns = [conversation.turn_of(one) for one in earlier]
            proposals = rules.propose(conversation.turn_of(message), turns, message.persona.name)
            recent[pair] = [*earlier, message][-conversation.CONTEXT_TURNS :]
        readings.append(Reading(message, earlier, proposals))
    return readings


def _write(member: Member, readings: list[Reading]) -> None:
    with open_ledger(member, "rules", batch=new_id()) as ledger:
        ids = [reading.message.pk for reading in readings]
        waiting = Message.objects.filter(pk__in=ids, stage=Stage.RULES)
        # Another worker may have done them meanwhile, and an edit may have changed them.
        unchanged = set(waiting.values_list("pk", "text_id"))
        ours = [one for one in readings if (one.message.pk, one.message.text_id) in unchanged]
        gate, by_stage = Admission(ledger), defaultdict(list)
        for reading in ours:
            read = [*reading.earlier, reading.message]
            conversation.admit_quoted(gate, reading.proposals, Origin.RULES, read)
            by_stage[reading.next_stage].append(reading.message.pk)
        for stage, message_ids in by_stage.items():
            Message.objects.filter(pk__in=message_ids).update(stage=stage)
        replies = [one.message for one in ours if one.message.role == Role.PERSONA]
        if replies:
            suppression.suppress_late_replies(ledger, replies[0].sent_at, replies[-1].sent_at)
        overuse.flag(member, [reply for reply in replies if reply.recall_id])
