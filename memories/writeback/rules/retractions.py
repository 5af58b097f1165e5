"""Turn "I no longer live in Leeds" into the statement that it withdraws."""

import re

from memories.writeback.rules.statements import Statement
from memories.writeback.rules.voice import conjugated
from memories.writeback.rules.wording import FLAGS

NO_LONGER = re.compile(r"(?P<subject> .+? )\ no\ longer\ (?P<rest> .+ )", FLAGS)
NOT_ANY_MORE = re.compile(
    r"""(?P<subject> .+? )\ (?: do\ | (?P<does> does\ ) )? not\ (?P<verb> \w+ ) (?P<rest> .*? )
        \ any\ ?(?: more | longer )\b""",
    FLAGS,
)
STOPPED = re.compile(
    r"I\ (?:have\ )? (?: stopped | quit | gave\ up | given\ up )\ (?P<verb> \w+ing )\ (?P<rest> .+ )",
    FLAGS,
)
SPELLED_OTHERWISE = {
    "being": "am",
    "living": "live",
    "running": "run",
    "driving": "drive",
    "riding": "ride",
    "writing": "write",
    "baking": "bake",
    "knitting": "knit",
    "liking": "like",
}


def no_longer_true(statement: Statement) -> Statement | None:
    if match := NO_LONGER.match(statement.text):
        return statement.reworded(f"{match['subject']} {match['rest']}")
    if match := NOT_ANY_MORE.match(statement.text):
        verb = conjugated(match["verb"]) if match["does"] else match["verb"]
        return statement.reworded(f"{match['subject']} {verb}{match['rest']}")
    if match := STOPPED.match(statement.text):
        gerund = match["verb"].lower()
        verb = SPELLED_OTHERWISE.get(gerund, gerund.removesuffix("ing"))
        return statement.reworded(f"I {verb} {match['rest']}")
    return None
