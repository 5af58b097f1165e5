"""Reminders and appointments: when each is due, and its being called off, moved or done."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import Q, QuerySet

from memories import sql
from memories.extraction.rules.plans import OF_ANY_PLAN, Change
from memories.extraction.rules.rulebook import ORDINARY
from memories.extraction.updates.news import LIKELY, SURE, Sentence
from memories.language.dates import DATE_WORDS, due_said
from memories.language.lists import read_words
from memories.language.terms import stems, terms
from memories.ledger.projections import slot_key
from memories.ledger.writer import LedgerWriter, Quote
from memories.models import Memory, Message
from memories.vocabulary import Kind, Origin
from memories.writeback import overruling
from memories.writeback.proposals import Proposal
from memories.writeback.slots import PLANS
from memories.writeback.sources import Source

REMINDING = read_words("reminding")
ASKED_FOR = "The user asked for a reminder"
NO_SUBJECT = OF_ANY_PLAN | set(terms(f"{ASKED_FOR} promised")) | set(stems(DATE_WORDS))
MOST_OPEN = 50  # the latest


def reminder(sentence: Sentence) -> Proposal | None:
    if not any(cue in sentence.text.lower() for cue in REMINDING):
        return None
    due_at = due_said(sentence.text, sentence.turn.sent_at)
    if sentence.chance("reminder") < (LIKELY if due_at else SURE):
        return None
    text = f"{ASKED_FOR}: “{' '.join(sentence.text.split())}”"
    return sentence.as_fact(kind=Kind.PROMISE, text=text, due_at=due_at, occurred_on=None)


def appointment(sentence: Sentence) -> Proposal | None:
    """Not where a rule has read something lasting, such as a birthday."""
    is_read = any(one.kind != Kind.CONTEXT and not one.inferred for one in sentence.read)
    if is_read or sentence.chance("upcoming") < SURE:
        return None
    if not (due_at := due_said(sentence.text, sentence.turn.sent_at)):
        return None
    return sentence.as_fact(slot=PLANS, due_at=due_at, occurred_on=None, importance=ORDINARY)


def carry_out(
    ledger: LedgerWriter, message: Message, earlier: Sequence[Message], changes: Sequence[Change]
) -> list[Quote]:
    """Close or move what each change can only mean. Returns the clauses that did."""
    if not changes:
        return []
    done: list[Quote] = []
    slot = slot_key(message.member_id, PLANS)
    where = (message.member_id, message.persona_id, slot, message.pk, message.sent_at)
    still_open = _open_at(*where)
    for change in changes:
        meant = [one for one in still_open if _is_named(one, change)]
        if not change.terms:  # "that" is the one just spoken of, or else the only reminder
            since = earlier[0].sent_at if earlier else message.sent_at
            just_said = [one for one in meant if one.stated_at >= since][:1]
            meant = just_said or (meant if change.is_of_a_reminder else [])
        if len(meant) != 1 or change.quote in done:
            continue
        if change.due_at:
            guarded = Source.of_messages([message], Origin.RULES, ledger.policy).protection
            overruling.set_due(ledger, meant[0], change.quote, change.due_at, guarded)
        else:
            at = message.sent_at
            overruling.close(ledger, meant[0], change.quote, at, is_done=change.is_done)
        still_open.remove(meant[0])
        done.append(change.quote)
    return done


@sql.compiled
def _open_at(
    member_id: int, persona_id: int, slot: int, message_id: int, at: datetime
) -> QuerySet[Memory]:
    promised = Q(kind=Kind.PROMISE, persona=persona_id, closed_at=None)
    theirs = Memory.objects.filter(member=member_id).derived().active()
    said = theirs.filter(promised | Q(kind=Kind.FACT, slot_key=slot), stated_at__lte=at)
    said = said.filter(protected=False, fiction=False).exclude(evidence__message=message_id)
    return said.order_by("-stated_at", "-first_seq").with_text()[:MOST_OPEN]


def _is_named(memory: Memory, change: Change) -> bool:
    held, named = set(terms(memory.body)), change.terms - NO_SUBJECT
    if not named:
        is_a_reminder = memory.body.startswith(ASKED_FOR) or "remind" in held
        return is_a_reminder if change.is_of_a_reminder else not change.terms
    if not named <= held:
        return False
    if change.is_a_deed:
        return len(named) > 1
    # That the heating is off does not call off "remind me to fix the heating".
    subject = {term for term in held - NO_SUBJECT if term.isalpha()}
    return memory.kind == Kind.FACT or change.is_of_a_reminder or subject <= named
