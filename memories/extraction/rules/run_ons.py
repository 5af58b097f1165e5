"""Part the claims of a clause typed without punctuation: "im 24 i live in leeds"."""

import re
from collections.abc import Callable, Iterator

from memories.extraction.rules.framing import speech_in
from memories.extraction.rules.statements import Statement
from memories.extraction.rules.wording import FLAGS

SEAM = re.compile(
    r"""(?<!\band) (?<!\bthat) (?<!\bwhen) (?<!\bwhere) (?<!\bwhile) (?<!\buntil) (?<!\bsince)
        (?<!\bhappy)
        \ (?: (?: also | btw | lol | oh | plus )\ )?
        (?= (?: i\ \w+\ \w+ | i['’]?(?:m|ve) | it['’]?s | s?hes? | (?: his | her )\ names?
              | my\ (?:\w+\ ){1,2} (?: is | lives | works ) | nice\ to\ meet
              | (?<!n['’]t\ ) (?<!dont\ ) (?<!not\ ) (?<!can\ ) call\ me ) \b )""",
    FLAGS,
)


def parted(statement: Statement, is_claim: Callable[[Statement], object]) -> Iterator[Statement]:
    """Cut only after a whole claim, since "i never said" changes the sense of what follows."""
    start = 0
    for seam in SEAM.finditer(speech_in(statement.typed)):
        first = statement.part(start, max(start, seam.start()))
        if not is_claim(first):
            break
        yield first
        start = seam.end()
    yield statement.part(start, len(statement.typed)) if start else statement
