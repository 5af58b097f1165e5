"""What "my dog" and "my wife" take for granted. These are inferences, and need a second."""

import re
from collections.abc import Iterator

from memories.extraction.rules.others import Other
from memories.extraction.rules.rulebook import INFERRED_CONFIDENCE, Match, Rulebook, fact
from memories.extraction.rules.statements import Statement
from memories.extraction.rules.wording import FLAGS
from memories.writeback.proposals import Proposal

rules = Rulebook()

NOT_SO_TODAY = re.compile(
    r"""\b (?: died | dead | passed | lost | loss | late | miss | was | were | had | used\ to | ex
             | put\ down | funeral | will | would | want | hope | someday | one\ day | not
             | is\ (?: now\ my | my\ \w+\ now ) ) \b""",
    FLAGS,
)
NO_NOUN = re.compile(r"$ | , | \ (?: and | are | have | love | to | for | at | in | on )\b", FLAGS)


@rules.on(r"""
    (?: .*?\ )?? my\ (?: (?P<pet> dog | cat | puppy | kitten | rabbit | hamster | parrot | horse )
                       | (?P<person> wife | husband | girlfriend | boyfriend | son | daughter
                                   | sister | brother | kid ) ) (?P<plural> s )?
    (?! [\w-] | \ (?: in\ law | from\ another | in\ christ ) \b )
    (?(pet) (?! \ (?: \w+ing | days | food | walker | allerg\w+ | costume | plush\w* | mug ) \b ) )
""")
def mentioned(statement: Statement, match: Match) -> Iterator[Proposal]:
    if statement.asked or statement.hedged or NOT_SO_TODAY.search(statement.text):
        return
    one = (match["pet"] or match["person"]).lower()
    # Typed with no apostrophe, "my dogs bowl" may belong to one dog.
    if match["plural"] and one != "kid" and not NO_NOUN.match(statement.text, match.end()):
        return
    who = f"{one}s" if match["plural"] else one
    slot = "user.pets" if match["pet"] else "user.people"
    yield fact(
        statement,
        slot,
        f"Has {who}" if match["plural"] else f"Has a {who}",
        who,
        entities=(Other("pet", "pet", one) if match["pet"] else Other("person", one)).entities,
        inferred=True,
        confidence=INFERRED_CONFIDENCE,
    )
