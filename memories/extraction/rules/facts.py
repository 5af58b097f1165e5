"""Every fact in one statement, whether it is stated, hedged, taken back or to be remembered."""

import re
from dataclasses import replace

from memories.extraction.rules import (
    activities,
    endings,
    health,
    home,
    identity,
    passing,
    people,
    pets,
    tastes,
    work,
)
from memories.extraction.rules.phrases import trimmed
from memories.extraction.rules.retractions import denied, no_longer_true
from memories.extraction.rules.rulebook import ESSENTIAL, INFERRED_CONFIDENCE, fact
from memories.extraction.rules.statements import Statement
from memories.extraction.rules.voice import about_member, with_names
from memories.extraction.rules.wording import FLAGS
from memories.writeback.proposals import Proposal

TOPICS = (health, work, identity, home, pets, tastes, activities, people)

REMEMBER = re.compile(
    r"""
    (?: (?: can | could | will )\ you\ (?:please\ )? | I\ (?: want | need )\ you\ to\ | just\ )?
    (?: remember | do\ not\ forget | keep\ in\ mind | bear\ in\ mind | note (?=\ that) )
    (?: (?:\ this)? : | \ that (?! \ (?: time | day | night | one )\b ) ,?
      | ,? (?= \ (?: I | my | our\ (?:\w+\ ){1,2} is )\b ) )
    \ (?P<note> \S+\ .+ )
    """,
    FLAGS,
)
CONTRAST = re.compile(r"(?P<right> .+? ) ,?\ not\ (?: in\ )? (?P<wrong> [^,]+ ) $", FLAGS)
HOUSEMATE = re.compile(r"\ with\ (my\ .+)", FLAGS)
# "Remember that film we saw" recalls; a note has a subject of its own, and then a verb.
HAS_A_VERB = re.compile(
    r"""(?: I | my | we | our | you | the | (?-i:[A-Z])\w* )\b
      | (?: (?!I\b|we\b|you\b)\S+\ ){1,4}
        (?: is | are | has | have | go | goes | needs? | takes? | starts? | opens? | closes? )\b""",
    FLAGS,
)


def facts_in(statement: Statement) -> list[Proposal]:
    if request := REMEMBER.match(statement.text):
        return _remembered(statement, request["note"])
    if statement.asked:
        return []
    if not statement.hedged and (found := endings.rules.read(statement)):
        return found
    if (ended := no_longer_true(statement)) and (found := withdrawn(ended)):
        return found
    contrast = CONTRAST.match(statement.text)
    if contrast and (found := _stated(statement.reworded(contrast["right"]))):
        return [replace(found[0], replaces=trimmed(contrast["wrong"])), *found[1:]]
    if found := _stated(statement):
        return found
    # "I don't play chess on Mondays" denies less than the whole fact.
    denial = denied(statement)
    return [one for one in refuted(denial) if denial.text.endswith(one.value)] if denial else []


def withdrawn(claim: Statement) -> list[Proposal]:
    """The retraction of what `claim` says."""
    return [replace(one, retracts=True) for one in _stated(claim)[:1] if not one.inferred]


def refuted(claim: Statement) -> list[Proposal]:
    """As `withdrawn`, but worded so that history does not say the claim was ever true."""
    return [replace(one, text=f"Not true: {one.text}", takes_back=True) for one in withdrawn(claim)]


def is_plain_claim(statement: Statement) -> bool:
    """Whether the statement is a fact or a mood by itself."""
    if statement.asked or statement.hedged:
        return False
    found = _stated(statement) or passing.rules.read(statement)
    return bool(found) and not found[0].inferred


def _stated(statement: Statement) -> list[Proposal]:
    readings = (topic.rules.read(statement) for topic in TOPICS)
    found: list[Proposal] = next(filter(None, readings), [])
    if found and found[0].slot == "user.city" and (with_whom := HOUSEMATE.search(statement.text)):
        town = replace(found[0], quotes=statement.up_to(found[0].value).quotes)
        found = [town, *people.rules.read(statement.reworded(with_whom[1]))]
    return [
        replace(proposal, inferred=True, confidence=INFERRED_CONFIDENCE)
        if statement.hedged or proposal.inferred
        else proposal
        for proposal in found
    ]


def _remembered(statement: Statement, note: str) -> list[Proposal]:
    is_request = not statement.asked or re.match(
        r"(?: can | could | will )\ ", statement.text, FLAGS
    )
    if not is_request or not HAS_A_VERB.match(note):
        return []
    found = [] if REMEMBER.match(note) else facts_in(replace(statement.reworded(note), asked=False))
    if not found:
        addressed = re.search(r"\b your? \b", note, FLAGS)
        text = with_names(note, statement) if addressed else about_member(note)
        value = re.split(r"\ (?: is | are )\ | ^I\ \w+\ ", note, maxsplit=1, flags=FLAGS)[-1]
        found = [fact(statement, "user.notes", text, value if value in statement.typed else "")]
    return [replace(proposal, importance=ESSENTIAL) for proposal in found]
