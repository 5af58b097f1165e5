"""Finding the telling words and entities in text that a person entered."""

import re
from dataclasses import dataclass

from django.utils import timezone

from memories.extraction import rules
from memories.language.terms import STOPWORDS, stems, terms
from memories.language.wording import gist
from memories.models import Memory
from memories.privacy.fingerprints import stems_in
from memories.vocabulary import Kind, Role
from memories.writeback.proposals import Entity, Turn

IRREGULAR = {"is": "am", "has": "have", "was": "was", "does": "do", "goes": "go"}
GRAMMAR = frozenset(stems(STOPWORDS - {"a", "no", "not"}))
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
            read = set(gist(" ".join(fact.text for fact in facts)))
            unread = {piece for piece in set(gist(wording)) - read if piece not in GRAMMAR}
            value = facts[0].value if len(facts) == 1 and not unread else ""
            entities = tuple(entity for fact in facts for entity in fact.entities)
            has_slot = len(facts) == 1 and len(unread) < 2
            return Meaning(value, entities, facts[0].slot if has_slot else "")
    return Meaning()


def of_correction(old: Memory, text: str) -> Meaning:
    """The value is the old one if that still stands, and otherwise whatever is new."""
    name = old.member.display_name
    affirmed = DENIAL.sub("", text) or text
    read = of_fact(affirmed, name) if old.kind == Kind.FACT else Meaning()
    known = stems_in(f"{old.body} {name} user")
    new_words = [word for word in re.findall(r"\w+", affirmed) if set(terms(word)) - known]
    still_stands = old.value and stems_in(old.value) <= stems_in(affirmed)
    kept = [
        entity
        for entity in old.text.details.get("entities", ())
        if stems_in(f"{entity['name']} {entity['of']}") <= stems_in(affirmed)
    ]
    value = read.value or (old.value if still_stands else " ".join(new_words[:12]))
    return Meaning(value, read.entities or tuple(kept), _slot_after(old, affirmed, read.slot))


def _slot_after(old: Memory, text: str, read: str) -> str:
    """The old slot while the words are about the same matter, and otherwise the one they give."""
    if old.kind != Kind.FACT:
        return old.slot
    if read:  # a program's own name for the slot is kept
        return old.slot if old.slot and of_fact(old.body, "").slot == read else read
    said = set(terms(text))
    matter = set(terms(f"{old.body} {old.slot.rpartition('.')[2]}")) - stems_in(old.value)
    is_bare_value = len(text.split()) == 1
    return old.slot if is_bare_value or said & matter else ""


def _in_first_person(text: str, member_name: str) -> str:
    """ "Lives in Leeds" and "Sam's sister is Ada", as the member would have said them."""
    subject = "|".join(map(re.escape, filter(None, ["the user", "user", member_name])))
    text = re.sub(rf"^(?:(?:{subject})['’]s|their|his|her) ", "my ", text, flags=re.IGNORECASE)
    verb, _, rest = re.sub(rf"^(?:{subject}) ", "", text, flags=re.IGNORECASE).partition(" ")
    verb = verb.lower()
    if verb in IRREGULAR or verb.endswith("s"):
        return f"I {IRREGULAR.get(verb) or re.sub(r'(?<=[cs]h)es$|s$', '', verb)} {rest}"
    return text
