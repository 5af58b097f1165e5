"""Read "no, I said Leeds" as the earlier statement with one value put right."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from memories.extraction.rules import phrases
from memories.extraction.rules.answers import as_first_person, last_question
from memories.extraction.rules.facts import facts_in, refuted
from memories.extraction.rules.framing import JUST_KIDDING
from memories.extraction.rules.implied_subject import statements_in_full
from memories.extraction.rules.statements import ERASED, Statement
from memories.extraction.rules.wording import FLAGS
from memories.ledger.writer import Quote
from memories.vocabulary import Role
from memories.writeback.proposals import Proposal, Turn

LONGEST_CORRECTION = 200
TURNS_WITHOUT_THE_OLD_VALUE = 2  # unless the old value is named, only the last exchange is meant
TYPO_LIKENESS = 0.6

OPENER = r"""(?: (?: no+ | nope | nah | sorry | sry | w?h?oops | wait | actually | oh | correction
                  | typo | my\ bad ) \b [\s,.!:-]* )"""
IT_IS = (
    r"(?: (?: it | that | s?he | (?:his|her)\ name ) (?: ['’]?s | \ is | \ was )\ (?:actually\ )? )"
)
VALUE = r"[^,.!?;\n]+?"
END = r"(?= \s* (?: [.!\n] | $ ) )"
NAMING = re.compile(r"\b (?: his | her | its )\ name \b", FLAGS)
SLOTS_OF_NAMES = frozenset({"user.pets", "user.people", "user.partner"})
CORRECTIONS = [
    re.compile(pattern, FLAGS)
    for pattern in [
        rf"""{OPENER}* (?: I\ (?: said | meant )\ | {IT_IS} )?
             (?P<right> {VALUE} ) ,?\ not\ (?P<wrong> {VALUE} ) {END}""",
        rf"""{OPENER}* {IT_IS}? not\ (?P<wrong> {VALUE} ) (?: , | ,?\ but )
             \ {IT_IS}? (?P<right> {VALUE} ) {END}""",
        rf"(?: {OPENER}+ I\ (?: said | meant? ) | I\ meant )\ (?P<right> {VALUE} ) {END}",
        rf"""{OPENER}+ {IT_IS}? (?P<right> (?-i: [A-Z]\w+ (?:\ [A-Z]\w+)? ) )
             (?:,?\ actually)? {END}""",
        rf"{OPENER}+ (?: his | her | its )\ name (?: ['’]?s | \ is )\ (?P<right> \w+ ) {END}",
        rf"(?P<terse> no ) ,?\ {IT_IS}? (?P<right> \w+ ) (?:,?\ actually)? {END}",
        r"(?P<typo> \* (?!.*\*) | (?= [^*]+\*$ ) ) (?P<right> \w+ (?:\ \w+)? ) \*? $",
    ]
]


def corrected(turn: Turn, earlier: Sequence[Turn], persona: str) -> list[Proposal]:
    if len(turn.text) > LONGEST_CORRECTION or ERASED in turn.text:
        return []
    match = next(filter(None, (pattern.match(turn.text) for pattern in CORRECTIONS)), None)
    if match is None or not (right := _bare(phrases.thing(match["right"]))):
        return []
    wrong = _bare(match.groupdict().get("wrong", ""))
    if (target := _target(earlier, persona, right, wrong)) is None:
        return []
    said, old = target
    if NAMING.search(match[0]) and old.slot not in SLOTS_OF_NAMES:
        return []
    if not wrong and not _is_meant(match, said, old.value, earlier, persona):
        return []
    mistake = wrong if wrong and _mentions(old.value, wrong) else old.value
    text = re.sub(rf"\b{re.escape(mistake)}(?!\w)", lambda _: right, said.text, flags=re.IGNORECASE)
    restated = Statement(turn, (Quote(turn.id, *match.span()),), text, persona)
    return [
        replace(new, replaces=wrong if new.value.lower() == old.value.lower() else old.value)
        for new in facts_in(restated)
        if _mentions(new.value, right)
    ][:1]


def taken_back(turn: Turn, earlier: Sequence[Turn], persona: str) -> list[Proposal]:
    """A message that opens with "just kidding" withdraws the facts of the member's last one."""
    if not (joke := JUST_KIDDING.match(turn.text)):
        return []
    recent = _latest(earlier, TURNS_WITHOUT_THE_OLD_VALUE, persona)
    theirs = next((said for one, said in recent if one.role == Role.USER), [])
    return [
        replace(untrue, quotes=(Quote(turn.id, *joke.span()),))
        for said in theirs
        if not said.asked
        for untrue in refuted(said)
    ]


def _is_meant(
    match: re.Match[str], said: Statement, old: str, earlier: Sequence[Turn], persona: str
) -> bool:
    """With the old value unnamed, "no, I said coffee" may be about anything the persona asked."""
    right = match["right"]
    if SequenceMatcher(None, old.lower(), right.lower()).ratio() >= TYPO_LIKENESS:
        return True
    if "typo" in match.re.groupindex:
        return old.isdecimal() and right.isdecimal()
    if "terse" in match.re.groupindex:
        return said.turn == earlier[-1] and said.turn.role == Role.PERSONA
    question = last_question(earlier, persona)
    if question is None or _mentions(earlier[-1].text, old):
        return True
    return old.istitle() and right.istitle() and not _mentions(question.text, right)


def _bare(words: str) -> str:
    return re.sub(r"^(?: (?: in | at | to | an? )\ )+", "", words, flags=FLAGS)


def _mentions(text: str, words: str) -> bool:
    return f" {words.lower()} " in f" {' '.join(phrases.WORDS.findall(text.lower()))} "


def _latest(
    turns: Sequence[Turn], count: int, persona: str
) -> Iterator[tuple[Turn, list[Statement]]]:
    """The last `count` turns, latest first, each read as it was when it arrived."""
    for index in reversed(range(len(turns))[-count:]):
        yield turns[index], statements_in_full(turns[index], turns[:index], persona)


def _claims(
    turns: Sequence[Turn], count: int, persona: str
) -> Iterator[tuple[Statement, Proposal]]:
    """What either speaker has claimed about the member, latest first."""
    for turn, statements in _latest(turns, count, persona):
        for said in reversed(statements):
            if turn.role == Role.PERSONA:
                said = replace(said.reworded(as_first_person(said.text)), asked=False)
            yield from (
                (said, claim) for claim in facts_in(said) if claim.value and not claim.retracts
            )


def _target(
    earlier: Sequence[Turn], persona: str, right: str, wrong: str
) -> tuple[Statement, Proposal] | None:
    claims = list(_claims(earlier, len(earlier) if wrong else TURNS_WITHOUT_THE_OLD_VALUE, persona))
    for words in filter(None, (wrong, right)):
        if named := [pair for pair in claims if _mentions(pair[1].value, words)]:
            return named[0]
    if wrong or not claims:
        return None
    echoed = [pair for pair in claims if _mentions(earlier[-1].text, pair[1].value)]
    # In "my sister Ada lives in York" the place is the news, and who Ada is only the setting.
    stated = [pair for pair in claims if pair[1].quotes == pair[0].quotes]
    candidates = [pair for pair in echoed if pair in stated] or echoed or stated or claims
    return candidates[0] if len({claim.value.lower() for _, claim in candidates}) == 1 else None
