"""Break-ups and lost jobs, which end a fact without having to name its value."""

from collections.abc import Iterator

from memories.extraction.rules import phrases
from memories.extraction.rules.lexicon import PARTNERS, WORD, any_of
from memories.extraction.rules.rulebook import Match, Rulebook, fact
from memories.extraction.rules.statements import Statement
from memories.writeback.proposals import Proposal

rules = Rulebook()

WHO = (
    rf"(?: my\ (?P<role> {any_of(PARTNERS)} ) (?:\ {WORD})?? | (?P<name> {WORD} (?:\ {WORD})?? ) )"
)
BROKE_UP = r"(?: (?: have | has | just )\ )* (?: broke | broken | split )\ up"
AND_NO_MORE = rf"(?: \ {phrases.WHEN} )? {phrases.ENDS}"
ROLES = {"gf": "girlfriend", "bf": "boyfriend"}


@rules.on(rf"I\ (?: {BROKE_UP}\ with | divorced | dumped )\ {WHO} {AND_NO_MORE}")
@rules.on(rf"(?: me\ and\ | (?= .*\ and\ I\  ) ) {WHO} (?:\ and\ I)?\ {BROKE_UP} {AND_NO_MORE}")
@rules.on(rf"{WHO}\ (?: (?:just\ )? (?: dumped | divorced ) | {BROKE_UP}\ with )\ me {AND_NO_MORE}")
@rules.on(rf"(?= my\  ) {WHO}\ left\ me {AND_NO_MORE}")
def break_up(statement: Statement, match: Match) -> Iterator[Proposal]:
    if role := (match["role"] or "").lower():
        role = ROLES.get(role, role)
        for slot in ("user.partner", "user.people"):  # named, and unnamed
            yield fact(statement, slot, f"Has a {role}", role, retracts=True)
    elif name := phrases.name(match["name"]):
        yield fact(statement, "user.partner", f"Has a partner named {name}", name, retracts=True)


@rules.on(rf"""
    I\ (?: (?:have\ )? (?: quit | left | lost )\ my\ job
         | (?: got | was | have\ been )\ (?: fired | sacked | laid\ off | made\ redundant ) )
    (?: \ (?: yesterday | today | recently | (?:this|last)\ (?:morning|week) ) )? {phrases.ENDS}
""")
def job_lost(statement: Statement, match: Match) -> Iterator[Proposal]:
    """A nurse who is out of work is still a nurse, so only the employer ends."""
    yield fact(statement, "user.employer", "Has an employer", "", retracts=True)
