"""Who the member is: name, age, birthday, pronouns and languages."""

import re
from collections.abc import Iterator

from memories.language.calendar_words import MONTH, ORDINAL, YEAR
from memories.language.sensitivity import sensitive_topic
from memories.writeback.proposals import Proposal
from memories.writeback.rules import phrases
from memories.writeback.rules.lexicon import LANGUAGE, LANGUAGES
from memories.writeback.rules.rulebook import ESSENTIAL, NOTABLE, Match, Rulebook, fact
from memories.writeback.rules.statements import Statement
from memories.writeback.rules.wording import FLAGS

rules = Rulebook()

DATE = rf"""(?: (?: \d\d?{ORDINAL}?\ (?:of\ )? {MONTH} | {MONTH}\ (?:the\ )? \d\d?{ORDINAL}? )
                (?: ,?\ {YEAR} )? | \d{{1,4}} [/.-] \d\d? (?: [/.-] \d{{1,4}} )? )"""
ADJECTIVE = re.compile(r".{3,} (?: ing | ed | ish | ese | ist | ful | ous | less | ble ) $", FLAGS)


@rules.on(r"(?: my\ (?: (?:real|first|full)\ )? name\ is | I\ am\ (?:called|named) )\ (?P<rest>.+)")
def name(statement: Statement, match: Match) -> Iterator[Proposal]:
    if called := phrases.name(match["rest"]):
        yield fact(statement, "user.name", f"Is called {called}", called, importance=ESSENTIAL)


@rules.on(r"I\ am\ (?P<name> (?-i: [A-Z][a-zà-ÿ]+ (?:\ [A-Z][a-zà-ÿ]+)? ) ) (?: ,?\ btw | ,.* )? $")
def introduction(statement: Statement, match: Match) -> Iterator[Proposal]:
    called = phrases.name(match["name"])
    describes = called.lower() in LANGUAGES or ADJECTIVE.match(called)
    if called and not describes and not sensitive_topic(statement.text):
        yield fact(
            statement,
            "user.name",
            f"Is called {called}",
            called,
            importance=ESSENTIAL,
            confidence=0.8,
        )


@rules.on(r"""
    (?: (?: you\ can\ | just\ )? call\ me | I\ go\ by | my\ nickname\ is
      | (?: (?:my\ )?friends | everyone | people )\ calls?\ me | I\ prefer\ to\ be\ called )
    \ (?! (?: on | at | when | by )\b | \w+/ ) (?P<rest> .+ )
""")
def nickname(statement: Statement, match: Match) -> Iterator[Proposal]:
    if called := phrases.name(re.sub(r"\ from\ now\ on$", "", match["rest"], flags=FLAGS)):
        yield fact(statement, "user.nickname", f"Goes by {called}", called, importance=ESSENTIAL)


@rules.on(r"""
    I\ (?: am | turned | have\ turned )\ (?P<age> [1-9]\d )
    (?: \ ?(?: years?\ old | y/?o ) \b | (?: \ (?: now | today | yesterday | btw | last\ \w+ ) )? $ )
""")
def age(statement: Statement, match: Match) -> Iterator[Proposal]:
    yield fact(statement, "user.age", f"Is {match['age']} years old", match["age"])


@rules.on(rf"""
    (?: my\ (?: birthday | bday | date\ of\ birth )\ is | I\ was\ born )
    \ (?: (?: on\ )? (?: the\ )? (?P<day> {DATE} ) | in\ (?P<month> {MONTH} ) ) \b
""")
def birthday(statement: Statement, match: Match) -> Iterator[Proposal]:
    when = match["day"] or match["month"]
    text = f"Birthday is {when}" if match["day"] else f"Birthday is in {when}"
    yield fact(statement, "user.birthday", text, when, importance=NOTABLE)


@rules.on(r"(?: (?:today|it)\ is\ my\ birthday (?:\ today)? | my\ birthday\ is\ today ) $")
def birthday_today(statement: Statement, match: Match) -> Iterator[Proposal]:
    today = statement.turn.sent_at
    text = f"Birthday is {today.day} {today:%B}"
    yield fact(statement, "user.birthday", text, "birthday", importance=NOTABLE)


@rules.on(r"""
    (?: my\ pronouns\ are | I\ (?: use | go\ by ) )
    \ (?P<pronouns> (?: she | he | they | it | xe | ze ) (?: \ ?/\ ?[a-z]{2,6} ){1,2} ) \b
""")
def pronouns(statement: Statement, match: Match) -> Iterator[Proposal]:
    used = match["pronouns"]
    yield fact(statement, "user.pronouns", f"Uses {used} pronouns", used, importance=ESSENTIAL)


@rules.on(rf"""
    (?: I\ (?: (?:can\ )?speak | am\ fluent\ in ) | my\ (?: first | native )\ language\ is )
    \ (?P<level> (?: a\ little | a\ bit\ of | some | fluent | basic )\  )?
    (?P<languages> {LANGUAGE} (?: (?: ,?\ and | , )\ {LANGUAGE} )* ) \b
""")
def languages(statement: Statement, match: Match) -> Iterator[Proposal]:
    for language in re.findall(LANGUAGE, match["languages"], FLAGS):
        yield fact(
            statement, "user.languages", f"Speaks {match['level'] or ''}{language}", language
        )
