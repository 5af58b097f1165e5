"""Who "we" are. People say it of family and friends far more than of whoever is listening."""

import re

from memories.extraction.rules.lexicon import RELATION
from memories.extraction.rules.statements import Statement
from memories.extraction.rules.wording import FLAGS

NEARBY = 400
OTHER_COMPANY = re.compile(
    rf"""\b (?: (?: my | our | some | the | a )\ (?:\w+\ )?
                (?: {RELATION}s? | family | fam | team | children | parents | group | guys )
              | they | them | he | she | him | her
              | (?<!you\ ) and\ I\ (?! will | am | have ) ) \b""",
    FLAGS,
)
REST_OF_SENTENCE = re.compile(r"[^.!?\n]{0,80}")


def is_the_two_of_them(statement: Statement) -> bool:
    if re.match(r"you\ and\ (?: I | me )\b", statement.text, FLAGS):
        return True
    text, quote = statement.turn.text, statement.quotes[0]
    rest = REST_OF_SENTENCE.match(text, quote.end)
    end = rest.end() if rest else quote.end
    return not OTHER_COMPANY.search(text, max(0, quote.start - NEARBY), end)
