"""What the member likes, dislikes and fears."""

import re
from collections.abc import Iterator

from memories.extraction.rules import phrases
from memories.extraction.rules.lexicon import WORD
from memories.extraction.rules.rulebook import Match, Rulebook, fact
from memories.extraction.rules.statements import Statement
from memories.extraction.rules.voice import about_member, their
from memories.extraction.rules.wording import FLAGS
from memories.writeback.proposals import Proposal

rules = Rulebook()

FAVOURITE = r"(?: favou?rite | fave? )"
# "I love the colours" and "I hate to say" are about this conversation, not about the member.
REMARK = re.compile(
    r"""the\ (?! (?-i:[A-Z])
               | (?: sea | ocean | beach | outdoors | mountains | countryside | rain | snow | dark
                   | cold | heat | gym | theat(?:re|er) | cinema | dentist | piano | guitar
                   | (?: smell | taste | colou?r )\ (?!of\ the) \w+ ) \b )
      | to\ (?: say | ask | admit | think | hear | know | see | be | break | bother | tell | keep
              | help | join | try | come | check ) \b
      | (?: hearing | seeing | having | being\ able | a\ good | about | for | of | my\ life )\b
      | (?: ya | y['’]all | any )\b""",
    FLAGS,
)
# In "i like need help" the word is only a filler.
AFTER_A_FILLER = re.compile(
    r"""(?: literally | just | so | totally | really | kinda | almost | actually | always | need
          | want | have | had | went | got | did | do | can | cannot | know | think | feel | forgot
          | love\ (?: you | it ) | hate | \w+[^e]ed (?= $ | \ (?:to|the|my|an?|at|so)\b )
        )\b (?<!\bred)""",
    FLAGS,
)


def _tastes(statement: Statement, slot: str, verb: str, words: str) -> Iterator[Proposal]:
    if REMARK.match(words) or AFTER_A_FILLER.match(words):
        return
    for item in phrases.things(words):
        if item.lower() != statement.persona.lower():
            value = re.sub(r"^(?: to | my | the )\ ", "", item, flags=FLAGS)
            yield fact(statement, slot, f"{about_member(f'I {verb}')} {their(item)}", value)


@rules.on(r"""
    I\ (?: (?P<verb> like | love | enjoy | adore | prefer
                  | am\ (?: passionate\ about | interested\ in ) )
         | have\ (?: loved | liked | been\ (?: into | obsessed\ with | passionate\ about ) )
           (?! .*\ once )
         | am\ (?: so\ | super\ | big\ )? (?: into | obsessed\ with | fond\ of | keen\ on )
         | am\ (?:such\ )? an?\ (?: big\ | huge\ | massive\ )? fan\ of )
    \ (?P<rest> .+ )
""")
def likes(statement: Statement, match: Match) -> Iterator[Proposal]:
    yield from _tastes(statement, "user.likes", _verb(statement, match), match["rest"])


def _verb(statement: Statement, match: Match) -> str:
    """One is passionate about a cause without "liking" it."""
    passion = statement.text.startswith("I have been passionate")
    return match["verb"] or ("am passionate about" if passion else "like")


@rules.on(r"I\ am\ an?\ (?: big | huge | massive )\ (?P<rest> .+? )\ fan\b")
def fan(statement: Statement, match: Match) -> Iterator[Proposal]:
    yield from _tastes(statement, "user.likes", "like", match["rest"])


@rules.on(r"""
    I\ (?: (?P<verb> hate | dislike | detest | loathe | despise
                  | cannot\ stand (?! \ (?: up | still | straight | on | in )\b )
                  | do\ not\ (?: like | enjoy ) )
         | (?:have\ )? never\ liked | have\ hated
         | am\ not\ (?: an?\ (?: big\ | huge\ )? fan\ of | keen\ on | into ) )
    \ (?P<rest> .+ )
""")
def dislikes(statement: Statement, match: Match) -> Iterator[Proposal]:
    yield from _tastes(statement, "user.dislikes", match["verb"] or "dislike", match["rest"])


@rules.on(r"""
    I\ (?: (?P<verb> fear ) (?! \ (?: we | the\ worst | my ) \b )
         | am\ (?: so\ | very\ )? (?: afraid | scared | terrified | frightened )\ of
         | have\ a\ (?: fear | phobia )\ of )
    \ (?P<rest> .+ )
""")
def fears(statement: Statement, match: Match) -> Iterator[Proposal]:
    yield from _tastes(statement, "user.fears", match["verb"] or "am afraid of", match["rest"])


@rules.on(rf"""
    my\ (?: all-time\ | absolute\ )? {FAVOURITE}\ (?P<category> {WORD} (?:\ {WORD}){{0,2}}? )
    \ (?P<verb> is | are )\ (?: definitely\ | probably\ | still\ | now\ )? (?P<rest> .+ )
""")
@rules.on(rf"""
    (?P<rest> .+? )\ (?P<verb> is | are )\ my\ {FAVOURITE}\ (?P<category> {WORD} ) (?:\ ever)? $
""")
def favourite(statement: Statement, match: Match) -> Iterator[Proposal]:
    category = phrases.thing(match["category"]).lower()
    choice = phrases.thing(match["rest"])
    if (
        category
        and choice
        and not re.match(r"(?: part | bit | moment | memory )\b", category, FLAGS)
    ):
        key = re.sub(r"\W+", "_", category).replace("color", "colour").replace("movie", "film")
        text = f"Favourite {category} {match['verb'].lower()} {their(choice)}"
        yield fact(statement, f"user.favourite.{key}", text, choice)
