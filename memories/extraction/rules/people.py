"""The people in the member's life."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memories.extraction.rules import phrases
from memories.extraction.rules.lexicon import (
    CLOSE_RELATIONS,
    HOW_MANY,
    PARTNERS,
    RELATION,
    RELATIONS,
    WORD,
)
from memories.extraction.rules.others import Other, said_of
from memories.extraction.rules.phrases import ENDS
from memories.extraction.rules.rulebook import NOTABLE, Match, Rulebook, fact
from memories.extraction.rules.statements import Statement
from memories.extraction.rules.wording import FLAGS
from memories.writeback.proposals import Proposal

rules = Rulebook()

WHICH = r"""(?: (?: older | younger | little | big | baby | eldest | oldest | youngest | twin
                  | other | old | good | new )\ )?"""
WHO = rf"(?P<which> {WHICH} ) (?P<relation> {RELATION} )"
PROPER_NAME = r"(?-i: [A-ZÀ-Þ][\w-]+ (?: \ [A-ZÀ-Þ][\w-]+ )? )"
ONE_OR_MORE = rf"(?P<who> {WHO} (?: s | ren )? )"
# In "I showed my son Star Wars" the capitals are no name of his.
TWO_OBJECTS = re.compile(
    r"""\b (?: ask | show | g[ai]ve | b(?:uy|ought) | t(?:each|aught) | read | g[eo]t | t[eo]l[ld] )
        \w*\ my\b""",
    FLAGS,
)
RELATIVES = re.compile(
    rf"""(?: ^ | ,?\ and\ | ,\ ) (?P<count> {HOW_MANY} )\ {ONE_OR_MORE}
         (?: (?: ,?\ (?: called | named ) | [,:] (?! \ {HOW_MANY}\b ) )\ (?P<names> .+? ) )?
         (?= $ | ,?\ and\ {HOW_MANY}\b | ,\ {HOW_MANY}\b | (?(names)(?!)|\ and\b) )""",
    FLAGS,
)


def _relative(statement: Statement, match: Match, name: str) -> Proposal:
    relation = match["relation"].lower()
    described = f"{match['which']}{relation}".lower()
    article = "an" if described[0] in "aeiou" else "a"
    return fact(
        statement,
        "user.partner" if relation in PARTNERS else "user.people",
        f"Has {article} {described} named {name}",
        name,
        entities=Other("person", relation, name).entities,
        importance=NOTABLE,
        third_party=True,
    )


@rules.on(rf"my\ {WHO} (?: \ is\ (?: called | named ) | ['’]?s\ name\ is )\ (?P<name> .+ )")
@rules.on(rf"(?P<name> {PROPER_NAME} | {WORD} )\ is\ my\ {WHO} \W* $")
def named(statement: Statement, match: Match) -> Iterator[Proposal]:
    name = phrases.name(match["name"])
    if name and name.lower() != statement.persona.lower():
        yield _relative(statement, match, name)


@rules.on(rf"my\ {WHO}\ is\ (?P<name> {PROPER_NAME} | {WORD} ) $")
def identified(statement: Statement, match: Match) -> Iterator[Proposal]:
    # Any adjective could stand here, so an unknown name needs a capital and a second mention.
    if name := phrases.given_name(match["name"]):
        yield _relative(statement, match, name)
    elif match["name"].istitle() and not match["name"].endswith(("ish", "ese", "ian")):
        for found in named(statement, match):
            yield replace(found, inferred=True)


@rules.on(rf"my\ {ONE_OR_MORE} (?: \ are\ (?: called | named ) | ['’]?\ names\ are )\ (?P<all> .+)")
def several_named(statement: Statement, match: Match) -> Iterator[Proposal]:
    for name in phrases.names(match["all"]):
        yield _relative(statement, match, name)


@rules.on(rf"I\ am\ (?:happily\ )? (?P<status> married | engaged | single | divorced ) {ENDS}")
def marital_status(statement: Statement, match: Match) -> Iterator[Proposal]:
    yield fact(statement, "user.notes", f"Is {match['status'].lower()}", match["status"])


@rules.on(r"I\ am\ (?P<bond> married | engaged )\ to\ (?P<name> .+ )")
def married(statement: Statement, match: Match) -> Iterator[Proposal]:
    if name := phrases.name(match["name"]):
        text, partner = f"Is {match['bond']} to {name}", Other("person", "partner", name)
        yield fact(
            statement, "user.partner", text, name, entities=partner.entities, third_party=True
        )


@rules.on(r"(?: I | we )\ have\ (?P<rest> .+ )")
def counted(statement: Statement, match: Match) -> Iterator[Proposal]:
    words, position = phrases.trimmed(match["rest"]), 0
    while group := RELATIVES.match(words, position):
        position, names = group.end(), phrases.names(group["names"] or "")
        if not re.search(r"\b (?: called | named ) \b", group[0], FLAGS):
            names = [name for name in names if name.istitle() or phrases.given_name(name)]
        yield from (_relative(statement, group, name) for name in names)
        if len(names) != 1:
            # Unnamed, a partner must not displace the fact that names them.
            entities = Other("person", group["relation"].lower()).entities
            text = f"Has {group['count']} {group['who']}"
            yield fact(statement, "user.people", text, group["who"], entities=entities)


@rules.on(rf"my\ {WHO} (?: ['’]s (?=\ birthday) )?\ (?P<predicate> .+ )")
def about_a_relation(statement: Statement, match: Match) -> Iterator[Proposal]:
    relation = match["relation"].lower()
    identified = relation in CLOSE_RELATIONS | PARTNERS and "other" not in match["which"].lower()
    other = Other("person", f"{match['which'].lower()}{relation}", is_identified=identified)
    yield from said_of(other, statement, match["predicate"])


@rules.on(rf"my\ {WHO} ,?\ (?P<name> {PROPER_NAME} | {WORD} ) ,?\ (?P<predicate> .+ )")
def about_a_named_relation(statement: Statement, match: Match) -> Iterator[Proposal]:
    if (name := phrases.name(match["name"])) and name.lower() not in RELATIONS:
        other = Other("person", match["relation"].lower(), name)
        if found := list(said_of(other, statement, match["predicate"])):
            yield from found
            # The relation is a fact of its own, and outlasts Ada's moving house.
            yield _relative(statement.up_to(name), match, name)


@rules.on(rf"(?: .*\ )? my\ {WHO} (?: ,(?=\ {PROPER_NAME}(?:,|$)) )?\ (?P<name> {PROPER_NAME} )")
def named_in_passing(statement: Statement, match: Match) -> Iterator[Proposal]:
    name = phrases.name(match["name"])
    if name and (phrases.given_name(name) or not TWO_OBJECTS.search(match[0])):
        yield _relative(statement.up_to(name), match, name)


@rules.on(rf"""
    (?:.*\ )? my\ {WHO}\ (?P<name> {WORD} ) (?= $ | \ (?: and | just | got | \w+ed | \w+s )\b )
""")
def named_in_lower_case(statement: Statement, match: Match) -> Iterator[Proposal]:
    if phrases.given_name(match["name"]) and match["name"] not in {"will", "hope"}:
        yield from named_in_passing(statement, match)


@rules.on(rf"(?P<name> {WORD} ) (?: ['’]s (?=\ birthday) )?\ (?P<predicate> .+ )")
@rules.on(rf"(?P<name> {PROPER_NAME} )\ (?P<predicate> .+ )")
def about_a_name(statement: Statement, match: Match) -> Iterator[Proposal]:
    name = phrases.name(re.sub(r"['’]s$", "", match["name"]))
    if (
        name
        and name.lower() != statement.persona.lower()
        and not name.lower().startswith(("my ", "the ", "your "))
    ):
        relation = name.lower() if name.lower() in RELATIONS else ""
        other = Other("person", relation, "" if relation else name)
        yield from said_of(other, statement, match["predicate"])
