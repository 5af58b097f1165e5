"""Promises and unfinished activities: made, and closed."""

import re
from collections.abc import Iterator

from memories.extraction.rules import phrases
from memories.extraction.rules.company import is_the_two_of_them
from memories.extraction.rules.pleasantries import is_empty
from memories.extraction.rules.rulebook import NOTABLE, Match, Rulebook, proposal
from memories.extraction.rules.statements import Statement
from memories.extraction.rules.voice import parties, with_names
from memories.extraction.rules.wording import FLAGS
from memories.language.dates import due_said
from memories.vocabulary import Kind, Role
from memories.writeback.proposals import Proposal

rules = Rulebook()

SIGN_OFF = 20  # characters that may follow a promise without being its fulfilment

# A stored "tomorrow" would soon be wrong. The due date carries it instead.
CLOSING_DATE = re.compile(rf",?\ (?:by\ )? (?: {phrases.WHEN} | later | soon ) \W* $", FLAGS)
LATER = r"(?: later | another\ (?: time | day ) | tomorrow | tonight | next\ \w+ | on\ \w+day )"
DEFERRED = re.compile(
    rf"""\b (?: {LATER} | soon | when | once | after | {phrases.WHEN} ) \b
       | ^ (?: remind | bring | check | get\ back | let\ you | keep\ you | ask\ (?!you\ an?\b) )""",
    FLAGS,
)


def _promise(statement: Statement, words: str, *, negative: bool = False) -> Iterator[Proposal]:
    deed = CLOSING_DATE.sub("", re.sub(r",?\ (?:I\ )?promise$", "", words, flags=FLAGS))
    if not is_empty(deed):
        speaker, _ = parties(statement)
        yield proposal(
            Kind.PROMISE,
            statement,
            f"{speaker} promised {'not ' * negative}to {with_names(deed, statement)}",
            value=deed,
            importance=NOTABLE,
            due_at=due_said(words, statement.turn.sent_at),
        )


@rules.on(r"""
    I\ (?: (?: promise | swear ) (?:\ you)? (?:\ that)?\ I\ will (?P<negative> \ not | \ never )?
         | promise (?P<not_to> \ not | \ never )?\ to
         | will\ (?: remember | not\ forget | make\ sure | be\ sure )\ to )
    \ (?P<deed> .+ )
""")
def promise(statement: Statement, match: Match) -> Iterator[Proposal]:
    yield from _promise(
        statement, match["deed"], negative=bool(match["negative"] or match["not_to"])
    )


@rules.on(r"""
    I\ will\ (?P<deed>
        (?: remind | send | bring | show | tell | ask | write | teach | make | draw | give | lend
          | find | message | read | sing )\ you \b .*
      | (?: let\ you\ know | keep\ you\ (?: posted | updated ) | get\ back\ to\ you | check\ in
          | check\ on\ you | ask\ (?: about | how ) ) \b .*
      | (?! be\b | not\b | never\b | see\b | talk\b ) .+\ (?: for | with | to )\ you \b .* )
""")
def favour(statement: Statement, match: Match) -> Iterator[Proposal]:
    # A persona that says "I'll write you a poem" and goes on is most likely writing it.
    goes_on = ":" in match["deed"] or len(statement.turn.text) - statement.quotes[0].end > SIGN_OFF
    if statement.turn.role == Role.USER or not goes_on or DEFERRED.search(match["deed"]):
        yield from _promise(statement, match["deed"])


@rules.on(r"I\ (?: promise | (?:still\ )? owe )\ (?P<gift> you\ (?: an? | another )\ .+ )")
def owed(statement: Statement, match: Match) -> Iterator[Proposal]:
    if not re.search(r"\b (?: lot | apology | debt | great | big | huge ) \b", match[0], FLAGS):
        yield from _promise(statement, f"give {match['gift']}")


@rules.on(r"I\ will\ (?P<negative> not\ | never\ )? (?P<deed> .+ )")
def sworn_afterwards(statement: Statement, match: Match) -> Iterator[Proposal]:
    end = statement.quotes[0].end
    following = statement.turn.text[max(0, end - 9) : end + 14]
    if re.search(r"[,.!-]\ (?:I\ )? promise (?! \ \w )", following, FLAGS):
        yield from _promise(statement, match["deed"], negative=bool(match["negative"]))


def _closing(kind: Kind, statement: Statement, text: str, words: str) -> Iterator[Proposal]:
    if what := phrases.thing(re.sub(r"^(?: that | your | our )\ ", "", words, flags=FLAGS)):
        yield proposal(kind, statement, f"{text} {what}", value=what, closes=True)


@rules.on(r"""
    as\ (?:I\ )? promised [,:]?\ (?: here\ (?: is | are )\ | I\ \w+\ (?:you\ )? )? (?P<rest> .+ )
""")
@rules.on(r"here\ (?: is | are )\ (?P<rest> .+? ) ,?\ (?: (?:that\ | as\ )? I | as )\ promised\b")
@rules.on(r"I\ (?:have\ )? kept\ my\ promise\ (?: to | about )\ (?P<rest> .+ )")
def kept(statement: Statement, match: Match) -> Iterator[Proposal]:
    speaker, _ = parties(statement)
    words = match["rest"].partition(":")[0]
    yield from _closing(Kind.PROMISE, statement, f"{speaker} kept a promise:", words)


@rules.on(
    r"we\ (?:have\ )? (?: finished | completed | wrapped\ up | are\ done\ with )\ (?P<rest> .+ )"
)
@rules.on(r"""
    (?P<rest> (?: the | our )\ .+? )\ is\ (?: finally\ | now\ | all\ )?
    (?: done | finished | complete ) (?:\ now)? $
""")
def finished(statement: Statement, match: Match) -> Iterator[Proposal]:
    both = " and ".join(parties(statement))
    yield from _closing(Kind.UNFINISHED_ACTIVITY, statement, f"{both} finished", match["rest"])


@rules.on(r"""
    we\ (?: (?: have\ not | never | did\ not )\ finish(?:ed)? | (?: need | have )\ to\ finish
          | are\ (?: half\ ?way | partway )\ through | (?:are|were)\ in\ the\ middle\ of )
    \ (?P<rest> .+? ) (?:\ yet)? $
""")
@rules.on(r"""
    we\ were\ (?P<rest> (?: building | writing | making | working\ on | planning )\ .+? )
    \ together\b
""")
@rules.on(rf"""
    (?: let['’]?s | we\ (?: will | can ) )
    \ (?: finish | continue | get\ back\ to | carry\ on\ with | pick\ up )
    \ (?P<rest> .+? )\ {LATER} \b
""")
@rules.on(r"""
    (?P<rest> (?: the | our )\ .+? )\ is\ (?: still\ | only\ )?
    (?: half[ -](?: done | finished ) | unfinished ) $
""")
def unfinished(statement: Statement, match: Match) -> Iterator[Proposal]:
    what = phrases.thing(re.sub(r"^that\ ", "the ", match["rest"], flags=FLAGS))
    if what and is_the_two_of_them(statement):
        both = " and ".join(parties(statement))
        task = re.sub(r"^(?:The|Our) ", lambda article: article[0].lower(), what)
        yield proposal(
            Kind.UNFINISHED_ACTIVITY,
            statement,
            f"{both} have yet to finish {with_names(task, statement)}",
            value=what,
            importance=NOTABLE,
            due_at=due_said(statement.text, statement.turn.sent_at),
        )
