"""A new home, in any wording: the encoder says that it is one, and the gazetteer says where."""

from collections.abc import Sequence
from dataclasses import replace

from memories.extraction.updates.news import LIKELY, SOMEWHERE, SURE, Fact, Sentence
from memories.language import frequency, gazetteer, quoting
from memories.language.gazetteer import Relation
from memories.language.terms import terms, words
from memories.ledger.writer import Quote
from memories.writeback.proposals import Entity, Proposal
from memories.writeback.slots import HOME

WORTH_A_LOOK = 0.02  # an unfamiliar name can drown the rest of a sentence
SHORT_MESSAGE = 160  # characters


def read(sentence: Sentence, known: Sequence[Fact]) -> Proposal | None:
    odds = sentence.odds
    if odds["moved"] + odds["lives"] < WORTH_A_LOOK or any(p.slot == HOME for p in sentence.read):
        return None
    homes = [fact for fact in known if fact.slot == HOME or fact.news in ("lives", "moved")]
    sentence = _with_its_place(sentence)
    of_others = {one.value.lower() for one in sentence.read if one.slot.endswith(".city")}
    own = [one for one in _places_in(sentence) if one.lower() not in of_others]
    named = gazetteer.narrowest([one for one in own if terms(one) or one.isupper()])
    if of_others and not named:
        return None
    elsewhere = [
        place
        for place in named
        if all(gazetteer.relation(place, home.value) != Relation.NESTED for home in homes)
    ]
    if len(places := elsewhere or named) == 1:
        # Only the whole sentence tells "I'm in Bruges now" from "…, on holiday".
        odds = sentence.odds_with(places[0], SOMEWHERE)[0]
        if odds["moved"] + odds["lives"] >= SURE:
            # A home in the member's own words has no slot by which to be replaced.
            unslotted = [home for home in homes if not home.slot]
            left = tuple(home.key for home in unslotted if _lies_apart(home, places[0]))
            unplaced = tuple(home.key for home in unslotted if not gazetteer.named_in(home.text))
            return replace(_lives_in(sentence, places[0]), ends=left, doubts=unplaced)
    may_be_new = odds["moved"] + odds["lives"] * bool(elsewhere)
    if homes and (elsewhere or not named) and may_be_new >= (LIKELY if elsewhere else SURE):
        return sentence.as_fact(doubts=tuple(home.key for home in homes))
    return None


def _places_in(sentence: Sentence) -> list[str]:
    """After "moved to", lyon needs no capital, though it is a word in some other language."""
    named = gazetteer.named_in(sentence.text)
    if named or sentence.odds["moved"] < SURE or not _is_english(sentence.text):
        return named
    unusual = [word for word in words(sentence.text) if "en" not in frequency.languages_of(word)]
    return [word for word in unusual if gazetteer.named_in(word.title())]


def _is_english(text: str) -> bool:
    return text.isascii() and not frequency.everyday_words(words(text))


def _with_its_place(sentence: Sentence) -> Sentence:
    """In "we're in Toronto now. finally moved" the place is in another sentence."""
    text = sentence.turn.text
    if (
        sentence.odds["moved"] < SURE
        or len(text) > SHORT_MESSAGE
        or quoting.own_words(text) != text
    ):
        return sentence
    if gazetteer.named_in(sentence.text) or not gazetteer.named_in(text):
        return sentence
    return replace(sentence, quote=Quote(sentence.turn.id, 0, len(text)))


def _lies_apart(home: Fact, place: str) -> bool:
    relations = {gazetteer.relation(one, place) for one in gazetteer.named_in(home.text)}
    return relations == {Relation.APART}


def _lives_in(sentence: Sentence, place: str) -> Proposal:
    is_english = _is_english(sentence.text.replace(place, ""))
    name = place.title() if place.islower() else place
    return sentence.as_fact(
        slot=HOME,
        value=name,
        entities=(Entity(name=name, type="place", relation="home", of=""),),
        **({"text": f"Lives in {name}"} if is_english else {}),
    )
