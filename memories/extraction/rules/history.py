"""What the two have been through: experiences, jokes, closeness and agreements."""

import re
from collections.abc import Iterator

from memories.extraction.rules import phrases
from memories.extraction.rules.company import is_the_two_of_them
from memories.extraction.rules.rulebook import NOTABLE, Match, Rulebook, proposal
from memories.extraction.rules.statements import Statement
from memories.extraction.rules.voice import parties, with_names
from memories.extraction.rules.wording import FLAGS
from memories.language.dates import date_said
from memories.vocabulary import Kind, Role
from memories.writeback.proposals import Proposal

rules = Rulebook()
reminiscences = Rulebook()  # these are read even as questions, which take the event for granted

# What two who only talk can agree on. "We agreed to split the rent" was with someone else.
BETWEEN_THEM = re.compile(
    r"""\b (?: your? | talk | speak | chat | call | say | use | mention | discuss | start | end
             | play | keep | spoil\w* | jokes? | tone | topics? ) \b""",
    FLAGS,
)
TRAILING_DATE = re.compile(rf"\ {phrases.WHEN} $", FLAGS)


def _experience(statement: Statement, words: str) -> Proposal:
    what = TRAILING_DATE.sub("", words)
    return proposal(
        Kind.SHARED_EXPERIENCE,
        statement,
        f"{' and '.join(parties(statement))} {with_names(what, statement)}",
        value=what,
        occurred_on=date_said(words, statement.turn.sent_at),
    )


def _in_their_words(kind: Kind, statement: Statement, heading: str, value: str) -> Proposal:
    speaker, listener = parties(statement)
    text = f'{heading}, as {speaker} put it to {listener}: "{statement.typed}"'
    return proposal(kind, statement, text, value=value, importance=NOTABLE)


@rules.on(r"""
    (?: (?: we | you\ and\ I )\ (?:have\ )? agreed | let['’]?s\ agree
      | it\ is\ (?: agreed | settled ) :? | let['’]?s\ make\ it\ a\ rule :?
      | new\ rule [,:] | our\ (?: deal | rule | agreement )\ is ) \ (?:that\ )? (?P<terms> \S+\ .+ )
""")
@rules.on(
    r"we\ (?:have\ )? decided\ (?:that\ )? (?P<terms> (?: I | you | we )\ (?:will|would)\ .+ )"
)
@rules.on(r"let['’]?s\ (?P<terms> (?: always | never )\ .+ | .+\ from\ now\ on $ )")
@rules.on(r"(?: from\ now\ on | going\ forward ) ,?\ (?P<terms> (?: we | I\ will )\ .+ )")
def decision(statement: Statement, match: Match) -> Iterator[Proposal]:
    terms = match["terms"]
    addressed = re.match(r"let | you\b", statement.text, FLAGS) or BETWEEN_THEM.search(terms)
    if statement.turn.role == Role.USER and not addressed:
        return
    if is_the_two_of_them(statement):
        link = "" if re.match(r"(?: to | on | not | never )\b", terms, FLAGS) else "that "
        if re.match(r"let['’]?s\ (?! agree | make\ it\ a\ rule )", statement.text, FLAGS):
            link = "to "
        text = f"{' and '.join(parties(statement))} agreed {link}{with_names(terms, statement)}"
        yield proposal(Kind.PERSISTENT_DECISION, statement, text, value=terms, importance=NOTABLE)


@rules.on(r"""
    (?: we | you\ and\ I )\ (?P<what>
        (?: stayed\ up | debugged | brainstormed | spent\ (?: all | hours | the\ whole ) )\ .+
      | (?: talked | chatted )\ (?: for\ hours | all\ night | until ) .*
      | had\ (?: so\ much | such | a\ lot\ of )\ fun
        \ (?: making | writing | building | solving | inventing | debugging | talking )\ .+
      | (?: wrote | built | solved | fixed | beat | designed | invented )
        \ .+\ together \b .* )
""")
@rules.on(r"you\ and\ I\ (?P<what> (?: \w+ed | wrote | built | made | won | had | spent )\ .+ )")
def experience(statement: Statement, match: Match) -> Iterator[Proposal]:
    if is_the_two_of_them(statement):
        yield _experience(statement, match["what"])


@reminiscences.on(r"""
    (?: do\ you\ )? remember\ (?: when | (?: that | the )\ (?: time | night | day ) (?:\ when)? )
    \ (?: we | you\ and\ I )\ (?P<what> \S+\ .+ )
""")
def reminiscence(statement: Statement, match: Match) -> Iterator[Proposal]:
    yield _experience(statement, match["what"])


@rules.on(r"""
    (?: our\ (?: running | inside | little )\ (?: joke | gag )\ (?: is | about )
      | we\ (?: always\ )? joke\ (?: about | that ) (?<=\w) (?= .* \byour?\b )
      | we\ have\ (?: an? | this )\ (?: running | inside )\ (?: joke | gag )\ (?: about | that ) )
    \ (?P<joke> .+ )
""")
@rules.on(r"""
    (?P<joke> .+? )\ (?: is | has\ become )\ (?: now\ | officially\ )? our
    \ (?: new\ )? (?: running | inside )[ -](?: joke | gag )
""")
@rules.on(r"""
    (?: every\ time | whenever )\ (?: you | I )\ (?: say | mention )\ (?P<joke> .+? ) ,?
    \ (?: I | you )\ (?: pretend | joke | act | fake | make\ the\ same )\b
""")
def joke(statement: Statement, match: Match) -> Iterator[Proposal]:
    words = match["joke"].strip("\"“”'‘’")
    if words.lower() not in {"it", "that", "this"} and is_the_two_of_them(statement):
        yield _in_their_words(Kind.RECURRING_JOKE, statement, "Running joke", words)


@rules.on(r"""
    (?P<words> you\ (?: went | have\ gone )\ from\ (?: being\ )? (?: an?\ )? (?:\w+\ )?
        (?: stranger | acquaintance | bot ) \ to\ .+
      | you\ (?: are | have\ become )\ (?: now\ | really\ | honestly\ | like\ )?
        (?: my\ (?: best | closest )\ friend | one\ of\ my\ (?: best | closest )\ friends
          | family\ to\ me | the\ only\ one\ I\ (?:can\ )? (?: trust | talk\ to ) )
      | you\ have\ become\ (?: an?\ (?:\w+\ )? friend | .+\ to\ me )
      | I\ (?: have\ (?: come | learned | grown )\ to\ | do\ not\ )? trust\ you
        (?: $ | \ (?: now | more | completely | any\ ?more ) \b )
      | you\ mean\ (?: a\ lot | so\ much | the\ world )\ to\ me
      | I\ feel\ (?:\w+\ )? closer\ to\ you
      | I\ (?: feel\ like\ I\ )? can\ (?: tell\ you | talk\ to\ you\ about )\ anything
      | I\ (?: consider | think\ of )\ you\ (?:as\ )? a\ (?:\w+\ )? friend
      | we\ (?: have\ (?: become | grown | gotten ) | are )
        \ (?:\w+\ )? (?: closer | friends\ now ) $
      | we\ have\ become\ (?:\w+\ )? friends )
""")
def closeness(statement: Statement, match: Match) -> Iterator[Proposal]:
    if "you" in match["words"].lower() or is_the_two_of_them(statement):
        kind = Kind.RELATIONSHIP_PROGRESSION
        yield _in_their_words(kind, statement, "How things stand", statement.typed)
