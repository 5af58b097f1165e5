"""Finding the telling words and entities in text that a person entered."""

import re
from dataclasses import dataclass

from django.utils import timezone

from memories.extraction import rules
from memories.language.terms import terms
from memories.models import Memory
from memories.privacy.fingerprints import stems_in
from memories.vocabulary import Kind, Role
from memories.writeback.proposals import Entity, Turn

IRREGULAR = {"is": "am", "has": "have", "was": "was", "does": "do", "goes": "go"}
DENIAL = re.compile(r"\b(?:not|no longer|instead of|rather than|formerly|was)\b.*", re.IGNORECASE)


@dataclass(frozen=True)
class Meaning:
    value: str = ""
    entities: tuple[Entity, ...] = ()
    slot: str = ""


def of_fact(text: str, member_name: str) -> Meaning:
    for wording in (text, _in_first_person(text, member_name)):
        turn = Turn(0, Role.USER, wording, timezone.now())
        facts = [one for one in rules.propose(turn, [], "") if one.kind == Kind.FACT]
        if facts and not any(fact.retracts for fact in facts):
            # A value stands for the whole text only if the rules accounted for all of it.
            unread = set(terms(wording)) - stems_in(" ".join(fact.text for fact in facts))
            value = facts[0].value if len(facts) == 1 and len(unread) < 2 else ""
            entities = tuple(entity for fact in facts for entity in fact.entities)
            return Meaning(value, entities, facts[0].slot if value else "")
    return Meaning()


def of_correction(old: Memory, text: str) -> Meaning:
    """The value is the old one if that still stands, and otherwise whatever is new."""
    name = old.member.display_name
    affirmed = DENIAL.sub("", text) or text
    read = of_fact(affirmed, name) if old.kind in (Kind.FACT, Kind.EPISODE) else Meaning()
    known = stems_in(f"{old.body} {name} user")
    new_words = [word for word in re.findall(r"\w+", affirmed) if set(terms(word)) - known]
    still_stands = old.value and stems_in(old.value) <= stems_in(affirmed)
    kept = [
        entity
        for entity in old.text.details.get("entities", ())
        if stems_in(f"{entity['name']} {entity['of']}") <= stems_in(affirmed)
    ]
    value = read.value or (old.value if still_stands else " ".join(new_words[:12]))
    return Meaning(value, read.entities or tuple(kept), read.slot)


def _in_first_person(text: str, member_name: str) -> str:
    """ "Lives in Leeds" and "Sam's sister is Ada", as the member would have said them."""
    subject = "|".join(map(re.escape, filter(None, ["the user", "user", member_name])))
    text = re.sub(rf"^(?:(?:{subject})['’]s|their|his|her) ", "my ", text, flags=re.IGNORECASE)
    verb, _, rest = re.sub(rf"^(?:{subject}) ", "", text, flags=re.IGNORECASE).partition(" ")
    verb = verb.lower()
    if verb in IRREGULAR or verb.endswith("s"):
        return f"I {IRREGULAR.get(verb) or re.sub(r'(?<=[cs]h)es$|s$', '', verb)} {rest}"
    return text
