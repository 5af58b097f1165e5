"""Put back the "I" that chat leaves off the start of a message: "got two ferrets"."""

import re
from collections.abc import Sequence

from memories.writeback.proposals import Turn
from memories.writeback.rules.lexicon import CONDITION, HOW_MANY, LANGUAGE, OCCUPATION, WORD
from memories.writeback.rules.statements import Statement
from memories.writeback.rules.wording import FLAGS

SOMEONE_ELSE = re.compile(r"\b (?: my | y?our | ur | his | her | s?he | they | who ) \b", FLAGS)
YEARS = rf"for\ (?: {HOW_MANY}\ )? (?: years | yrs )"
OPENINGS = [
    (re.compile(rf"(?:{opening}) (?!\w)", FLAGS), restored)
    for opening, restored in [
        (rf"(?:just\ )? got\ (?: {HOW_MANY} | laid\ off | fired | diagnosed )", r"I \g<0>"),
        (r"cannot\ stand | grew\ up\ in | started\ a\ new\ job | live\ in", r"I \g<0>"),
        (r"born\ and\ raised\ in", "I grew up in"),
        (r"been\ (?: playing | learning | collecting | living\ in )", r"I have \g<0>"),
        (rf"been\ (an?\ (?:{WORD}\ )? {OCCUPATION})\ {YEARS} (?:\ now)? (?=$|\ and)", r"I am \1"),
        (rf"had\ ({CONDITION})\ (?: my\ whole\ life | all\ my\ life | since\ .+ )", r"I have \1"),
        (rf"learning\ {LANGUAGE} | (?: allergic\ to | terrified\ of )", r"I am \g<0>"),
        (r"not\ (?:really\ )? into (?= \ .+\ any\ ?more )", "I am not into"),
        (
            r"""( vegan | vegetarian | co?eliac | (?:lactose|gluten)\ intolerant
                | (?:type\ \w+\ )? diabetic ) \ (?: here | btw | since | so )\b .*""",
            r"I am \1",
        ),
        (r"names (?= \ \w+ (?: $ | , ) )", "I am"),
    ]
]


def with_speaker(first: Statement, earlier: Sequence[Turn]) -> Statement:
    """Not after "how is your sister?", when "got laid off" is about her."""
    if earlier and SOMEONE_ELSE.search(earlier[-1].text):
        return first
    for opening, restored in OPENINGS:
        if opening.match(first.text):
            return first.reworded(opening.sub(restored, first.text, count=1))
    return first
