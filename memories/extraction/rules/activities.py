"""What the member regularly does, and what they own."""

import re
from collections.abc import Iterator

from memories.extraction.rules import phrases
from memories.extraction.rules.lexicon import LANGUAGE, PASTIME, POSSESSION, WORD
from memories.extraction.rules.rulebook import Match, Rulebook, fact
from memories.extraction.rules.statements import Statement
from memories.extraction.rules.voice import about_member
from memories.extraction.rules.wording import FLAGS
from memories.language.dates import date_said
from memories.writeback.proposals import Proposal

rules = Rulebook()

HABITS = r"""(?: play | collect | teach | coach | run | own | grow | breed | brew | bake | knit
    | sew | paint | write | ride | drive | host | restore | practi[sc]e | volunteer | sing )"""
IDIOM = re.compile(
    r"""(?: out | into | up | off | over | away | around | along | back | down | on | to | by
          | through | late | low | behind | hot | cold | dumb | dead | nice | safe | fair | hard
          | fast | tired | old | bored | home | well | badly | more | less | better | so | like
          | a\ (?: part | role | hard ) | the\ (?: risk | victim | fool ) | people | every\w* | much
          | a\ (?: fever | temperature | bath | risk )
          | .+ \ (?: crazy | mad | nuts | insane | a\ lesson ) $
          | from | with | any | errands | and | or | for | online | together | \w+(?:al|ive|ous)ly
          | (?: the | an? | my )\ (?: tests? | script | command | code | query | program ) ) \b""",
    FLAGS,
)
ARTICLE = re.compile(r"^ (?: (?: at | in | for )\ )? (?: (?: an? | the | my )\ )?", FLAGS)


def _activity(statement: Statement, verb: str, what: str) -> Proposal:
    text = about_member(f"I {verb} {what}")
    when = date_said(statement.text, statement.turn.sent_at)
    return fact(statement, "user.activities", text, ARTICLE.sub("", what), occurred_on=when)


@rules.on(rf"I\ (?P<verb> {HABITS} )\ (?: a\ lot\ of\ | lots\ of\ )? (?P<rest> .+ )")
@rules.on(
    r"I\ (?P<verb> keep )\ (?P<rest> a\ (?:\w+\ )? (?: diary | journal | blog | sketchbook ) )\b"
)
@rules.on(r"I\ (?P<verb> am\ volunteering )\ (?P<rest> (?: at | for )\ .+ )")
@rules.on(rf"I\ (?P<verb> do | go )\ (?P<rest> {PASTIME} (?: ,?\ and\ {PASTIME} )? )\b")
@rules.on(rf"""
    I\ (?P<verb> am\ learning | have\ been\ (?: learning | playing | practi[sc]ing | collecting )
               | (?:have\ )? started\ (?: learning | playing | collecting | teaching ) | took\ up
               | have\ taken\ up )
    \ (?:how\ (?=to\b))?
    (?P<rest> {LANGUAGE}\b .* | to\ (?: play | code | drive | swim | cook | draw | knit )\b .*
              | (?! to\b | about\b | a\b | new\b | lots\b | some\b ) .+ )
""")
@rules.on(rf"""
    I\ (?P<verb> (?: have\ been | (?:have\ )?started ) (?:\ doing | \ taking)?
               | am\ (?: taking | doing ) | signed\ up\ for )
    \ (?P<rest> (?:an?\ )? (?: {PASTIME} | (?:\w+\ )?\w+ (?= \ (?: class(?:es)? | lessons ) \b ) )
                (?: \ (?: class(?:es)? | lessons ) | \ (?:at|for)\ (?:an?|the)\ .+ )? )
    (?: $ | , | \ (?: for | since | lately | recently | again | yesterday | last | a\ few | this
                  | with ) \b )
""")
@rules.on(r"""
    I\ (?P<verb> go\ to )\ (?P<rest> the\ gym | \w+\ (?: class(?:es)? | club | practice ) )
    \ (?: every | on\ \w+days | (?: once | twice | \w+\ times )\ a | most | regularly | daily ) \b
""")
def habit(statement: Statement, match: Match) -> Iterator[Proposal]:
    is_a_skill = match["verb"].lower().endswith("learning") and match["rest"].startswith("to ")
    if is_a_skill or not IDIOM.match(match["rest"]):
        for what in phrases.things(match["rest"]):
            yield _activity(statement, match["verb"], what)


@rules.on(rf"""
    I\ (?P<verb> knit | sew | crochet | paint | bake | draw | run | swim | cycle | climb )
    (?P<often> \ (?: every\ \w+ | a\ lot | daily | regularly | most\ \w+ ) ) {phrases.ENDS}
""")
def routine(statement: Statement, match: Match) -> Iterator[Proposal]:
    text = about_member(f"I {match['verb']}{match['often']}")
    yield fact(statement, "user.activities", text, match["verb"])


@rules.on(r"my\ (?: main\ )? hobb(?: y\ is | ies\ (?:are|include) )\ (?P<rest> .+ )")
def hobbies(statement: Statement, match: Match) -> Iterator[Proposal]:
    for hobby in phrases.things(match["rest"]):
        yield fact(statement, "user.activities", f"Has {hobby} as a hobby", hobby)


@rules.on(rf"""
    I\ (?P<verb> am\ (?: in | a\ member\ of | part\ of ) | belong\ to | (?:have\ )?joined )
    \ (?P<rest> an?\ (?: {WORD}\ ){{0,3}}?
                (?: band | choir | club | team | orchestra | gym | group ) ) \b
    (?! \ (?: chat | call | meeting | of ) \b )
""")
@rules.on(rf"""
    I\ (?P<verb> have | (?:have\ )?bought )\ (?P<rest> an?\ (?: {WORD}\ ){{0,2}}? {POSSESSION} )
    (?: $ | , | \ (?: now | too | at | and | yesterday | today | last | recently )\b )
""")
def belonging(statement: Statement, match: Match) -> Iterator[Proposal]:
    if what := phrases.thing(match["rest"]):
        yield _activity(statement, match["verb"], what)
