"""The member's animals."""

import re
from collections.abc import Iterator

from memories.extraction.rules import phrases
from memories.extraction.rules.lexicon import HOW_MANY, RELATION, SPECIES, WORD
from memories.extraction.rules.others import Other, said_of
from memories.extraction.rules.people import PROPER_NAME
from memories.extraction.rules.rulebook import NOTABLE, Match, Rulebook, fact
from memories.extraction.rules.statements import Statement
from memories.extraction.rules.voice import about_member
from memories.extraction.rules.wording import FLAGS
from memories.language.dates import date_said
from memories.writeback.proposals import Proposal

rules = Rulebook()

NOT_A_DESCRIPTION = rf"""(?: no | not | to | of | an? | the | my | your | had | been | seen | and
    | for | with | this | stuffed | toy | hot | fried | \w+ed(?<!red)
    | \w+['’]s | (?!baby){RELATION}s? )"""
ANIMAL = rf"""(?: \w+[ -](?: year | month | week )[ -]old\ )?
    (?P<animal> (?: (?! {NOT_A_DESCRIPTION}\b ) {WORD}\ ){{0,2}}
                (?P<species> {SPECIES} (?:e?s)? | puppies | bunnies | mice ) )"""
ANIMALS = re.compile(
    rf"""(?: (?P<count> {HOW_MANY} | some | a\ few | this | another )\ )? {ANIMAL} \b
         (?: (?: ,?\ (?: named | called )
               | , (?= \ {PROPER_NAME} (?: $ | \ and\b ) | (?<=s,) \ {WORD}\ and\ {WORD} $ ) )
             \ (?P<names> .+? ) )?
         (?: $ | ,?\ and\ (?= {HOW_MANY}\  ) | , (?(names)(?!\ {WORD} (?: $ | , | \ and\b )))
           | \ (?= at\ home | from\ ) )""",
    FLAGS,
)
FOOD = frozenset({"chicken", "fish", "duck", "lab", "python", "pet"})


def _singular(animals: str) -> str:
    return re.sub(r"(?<!s)s$", "", re.sub(r"(?<!coll)(?<!budg)ies$", "y", animals))


def _named_pet(statement: Statement, animal: str, name: str) -> Proposal:
    return fact(
        statement,
        "user.pets",
        f"Has {'an' if animal[0].lower() in 'aeiou' else 'a'} {animal} named {name}",
        name,
        entities=Other("pet", animal.lower(), name).entities,
        importance=NOTABLE,
        occurred_on=date_said(statement.text, statement.turn.sent_at),
    )


@rules.on(r"""
    (?: I | we )\ (?: have\ (?=adopted|rescued) )?
    (?P<verb> have | own | keep | adopted | rescued | got (?=\ (?: an? | another | two )\ ) )
    \ (?P<rest> .+ )
""")
def kept(statement: Statement, match: Match) -> Iterator[Proposal]:
    verb = match["verb"].lower().replace("got", "have")
    words, position = phrases.trimmed(match["rest"]), 0
    while pets := ANIMALS.match(words, position):
        position, animal = pets.end(), pets["animal"]
        if pets["species"].lower() in FOOD and not (pets["count"] or verb == "keep"):
            return
        names = phrases.names(pets["names"] or "")
        count = (pets["count"] or "").replace("this", "a")
        for name in names:
            yield _named_pet(statement, _singular(animal) if len(names) > 1 else animal, name)
        if not names:
            yield fact(
                statement,
                "user.pets",
                about_member(f"I {verb} {count} {animal}"),
                animal,
                entities=Other("pet", "pet", animal).entities,
                importance=NOTABLE,
                occurred_on=date_said(statement.text, statement.turn.sent_at),
            )


@rules.on(
    rf"(?: my | our )\ {ANIMAL} (?: \ is\ (?: called | named ) | ['’]?s\ name\ is )\ (?P<name> .+ )"
)
@rules.on(rf"(?P<name> {PROPER_NAME} | {WORD} )\ is\ (?: my | our )\ {ANIMAL} $")
def named(statement: Statement, match: Match) -> Iterator[Proposal]:
    if name := phrases.name(match["name"]):
        yield _named_pet(statement, match["animal"], name)


@rules.on(rf"(?:my|our)\ {ANIMAL} (?: \ are\ (?:called|named) | ['’]?\ names\ are )\ (?P<all>.+)")
def several_named(statement: Statement, match: Match) -> Iterator[Proposal]:
    for name in phrases.names(match["all"]):
        yield _named_pet(statement, _singular(match["animal"]), name)


@rules.on(rf"(?: my | our )\ {ANIMAL}\ (?P<predicate> .+ )")
def about_a_pet(statement: Statement, match: Match) -> Iterator[Proposal]:
    other = Other("pet", match["animal"].lower(), is_identified=False)
    yield from said_of(other, statement, match["predicate"])


@rules.on(
    rf"(?: my | our )\ {ANIMAL} ,?\ (?P<name> {PROPER_NAME} | {WORD} ) ,?\ (?P<predicate> .+ )"
)
def about_a_named_pet(statement: Statement, match: Match) -> Iterator[Proposal]:
    if name := phrases.name(match["name"]):
        other = Other("pet", match["animal"].lower(), name)
        found = list(said_of(other, statement, match["predicate"]))
        yield from found
        if found and not found[0].slot.endswith(".status"):
            yield _named_pet(statement.up_to(name), match["animal"], name)


@rules.on(rf"""
    (?: .*\ )? (?: my | our )\ {ANIMAL} (?: ,(?=\ {PROPER_NAME}(?:,|$)) )?\ (?P<name> {PROPER_NAME})
""")
def named_in_passing(statement: Statement, match: Match) -> Iterator[Proposal]:
    if name := phrases.name(match["name"]):
        yield _named_pet(statement.up_to(name).reworded(match[0]), match["animal"], name)
