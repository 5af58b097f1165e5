"""What holds only for now: a mood, a journey, the topic at hand."""

from collections.abc import Iterator

from memories.extraction.rules import phrases
from memories.extraction.rules.rulebook import SLIGHT, Match, Rulebook, proposal
from memories.extraction.rules.statements import Statement
from memories.extraction.rules.voice import their
from memories.vocabulary import Kind
from memories.writeback.proposals import Proposal

rules = Rulebook()


def _context(statement: Statement, slot: str, text: str, value: str) -> Proposal:
    return proposal(Kind.CONTEXT, statement, their(text), slot=slot, value=value, importance=SLIGHT)


@rules.on(r"""
    (?: let['’]?s | (?:can|could|shall)\ we | I\ (?: want\ to | wanna | would\ like\ to ) )
    \ (?: (?: talk | chat )\ about | discuss )\ (?P<rest> .+ )
""")
def topic(statement: Statement, match: Match) -> Iterator[Proposal]:
    if subject := phrases.thing(match["rest"]):
        yield _context(statement, "context.topic", f"Wants to talk about {subject}", subject)


@rules.on(r"""
    I\ (?: am (?:\ feeling)? | feel )
    \ (?: (?: so+ | very | a\ bit | a\ little | pretty | super | kinda | really )\ )?
    (?P<mood> tired | exhausted | sleepy | bored | hungry | busy | stressed | sad | down | upset
            | angry | nervous | anxious | lonely | grumpy | hungover | sick | ill | unwell
            | happy (?!\ I\b) )
    (?P<rest> .* )
""")
def mood(statement: Statement, match: Match) -> Iterator[Proposal]:
    if not statement.asked and not phrases.trimmed(match["rest"]):
        yield _context(statement, "context.mood", f"Is {match['mood']} just now", match["mood"])


@rules.on(r"""
    I\ am\ (?P<where> on\ (?: the | a | my )\ (?: train | bus | plane | tram | tube | break
                                               | way\ (?: home | to\ (?:the\ )?\w+ ) )
      | (?: at | in )\ (?: work | home | school | bed | class | a\ meeting
            | the\ (?: gym | office | airport | library | park | car | pub | shops? | beach ) )
      | on\ (?: holiday | vacation ) | (?: heading | walking | driving )\ home
      | (?: cooking | making | eating | having )\ (?: breakfast | lunch | dinner ) ) \b
""")
def whereabouts(statement: Statement, match: Match) -> Iterator[Proposal]:
    if not statement.asked:
        yield _context(statement, "context.place", f"Is {match['where']}", match["where"])


@rules.on(rf"""
    I\ have\ (?P<what> (?: an? | my )\ (?:\w+\ ){{0,2}}?
        (?: exam | test | interview | meeting | appointment | date | deadline | flight ) )
    \ (?P<when> {phrases.WHEN} | later )
""")
def engagement(statement: Statement, match: Match) -> Iterator[Proposal]:
    if not statement.asked:
        text = f"Has {match['what']} {match['when']}"
        yield _context(statement, "context.plan", text, match["what"])
