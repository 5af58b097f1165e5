"""Reminders and appointments, each with the time at which it is due."""

from memories.extraction.rules.rulebook import ORDINARY
from memories.extraction.updates.news import LIKELY, SURE, Sentence
from memories.language.dates import due_said
from memories.language.lists import read_words
from memories.vocabulary import CLOSABLE, Kind
from memories.writeback.proposals import Proposal
from memories.writeback.slots import PLANS

REMINDING = read_words("reminding")


def reminder(sentence: Sentence) -> Proposal | None:
    if not any(cue in sentence.text.lower() for cue in REMINDING):
        return None
    due_at = due_said(sentence.text, sentence.turn.sent_at)
    if sentence.odds["reminder"] < (LIKELY if due_at else SURE):
        return None
    text = f"The user asked for a reminder: “{' '.join(sentence.text.split())}”"
    return sentence.as_fact(kind=Kind.PROMISE, text=text, due_at=due_at, occurred_on=None)


def appointment(sentence: Sentence) -> Proposal | None:
    if sentence.odds["upcoming"] < SURE or any(one.kind in CLOSABLE for one in sentence.read):
        return None
    if not (due_at := due_said(sentence.text, sentence.turn.sent_at)):
        return None
    return sentence.as_fact(slot=PLANS, due_at=due_at, occurred_on=None, importance=ORDINARY)
