"""Holding the model to its evidence: a real quote, by the right speaker, bearing on the claim."""

import re
from collections.abc import Sequence

from memories.extraction.llm.replies import KINDS, Claim
from memories.language.dates import date_said, due_said
from memories.language.masking import MASK
from memories.language.terms import terms, words
from memories.ledger.writer import Quote
from memories.privacy.fingerprints import distinctive, stems_in
from memories.vocabulary import CLOSABLE, SHARED_HISTORY, Kind, Role
from memories.writeback.proposals import Entity, Proposal, Turn

KNOWN_SLOT = re.compile(
    r"""user\. (?: name | nickname | city | origin | job | employer | birthday | age | pronouns
                 | partner | diet | favourite\.\w+ | likes | dislikes | allergies | pets | people
                 | activities | fears | health | languages | notes )
      | (?: person | pet ) : \w+ \. \w+""",
    re.VERBOSE,
)
LESSON_SLOT = re.compile(r"lesson\.(?:address|tone|length|other)")
SHORT_ANSWER_WORDS = 4
WORDS_TO_INFER_FROM = 3
LONGEST_TEXT = 500


def ground(
    claim: Claim, turns: Sequence[Turn], first_new: int, names: Sequence[str]
) -> Proposal | None:
    """`turns` are as the model saw them, numbered from 1; only those from `first_new` count."""
    kind = claim.kind.strip().lower().replace(" ", "_")
    if kind not in KINDS or len(claim.text) > LONGEST_TEXT or MASK in claim.quote:
        return None
    found = _locate(claim, turns, first_new, user_only=kind not in SHARED_HISTORY)
    if found is None:
        return None
    position, quote = found
    turn, quotes = turns[position], [quote]
    said = turn.text[quote.start : quote.end]
    grounds = said
    if position and len(words(turn.text)) <= SHORT_ANSWER_WORDS and turn.role == Role.USER:
        question = turns[position - 1]
        if question.role == Role.PERSONA and "?" in question.text:
            quotes.append(Quote(question.id, 0, len(question.text)))
            grounds = f"{question.text} {said}"
    heard = stems_in(grounds)
    if not _bears_on(claim, kind, said, heard, names):
        return None
    slot = _slot(kind, claim.slot)
    return Proposal(
        kind=kind,
        text=claim.text,
        quotes=tuple(quotes),
        slot=slot,
        value=claim.value if stems_in(claim.value) <= heard & stems_in(claim.text) else "",
        entities=_entities(claim, stems_in(turn.text) | heard),
        importance=claim.importance,
        confidence=claim.confidence,
        inferred=claim.inferred and kind == Kind.FACT,
        third_party=slot.startswith("person:") or slot in ("user.people", "user.partner"),
        occurred_on=None if kind in CLOSABLE else date_said(said, turn.sent_at),
        due_at=due_said(said, turn.sent_at) if kind in CLOSABLE else None,
        closes=claim.closes and kind in CLOSABLE,
    )


def _locate(
    claim: Claim, turns: Sequence[Turn], first_new: int, *, user_only: bool
) -> tuple[int, Quote] | None:
    pieces = claim.quote.strip('"“” ').split()
    if not pieces:
        return None
    spaced = r"\s+".join(re.sub("['’]", "['’]", re.escape(piece)) for piece in pieces)
    pattern = re.compile(spaced, re.IGNORECASE)
    # Small models miscount, so the number says only where to look first.
    for position in sorted(range(first_new, len(turns)), key=lambda at: at + 1 != claim.message):
        turn = turns[position]
        if (turn.role == Role.USER or not user_only) and (match := pattern.search(turn.text)):
            return position, Quote(turn.id, *match.span())
    return None


def _bears_on(
    claim: Claim, kind: str, said: str, heard: frozenset[str], names: Sequence[str]
) -> bool:
    if kind == Kind.LESSON or (claim.inferred and kind == Kind.FACT):
        # Neither takes effect on the model's word alone.
        return len(words(said)) >= WORDS_TO_INFER_FROM or bool(heard & set(terms(claim.text)))
    claimed = set(terms(claim.text)) - set(terms(" ".join(["user", *names]))) or stems_in(
        claim.text
    )
    telling = distinctive(claimed) or claimed
    needed = 2 if kind == Kind.FACT else 3  # half of a fact's words, a third of a summary's
    return bool(telling) and needed * len(telling & heard) >= len(telling)


def _slot(kind: str, given: str) -> str:
    slot = given.strip().lower().replace(" ", "_").replace("favorite", "favourite")
    if kind == Kind.FACT:
        return slot if KNOWN_SLOT.fullmatch(slot) else "user.notes"
    if kind == Kind.LESSON:
        return slot if LESSON_SLOT.fullmatch(slot) else "lesson.other"
    return ""


def _entities(claim: Claim, heard: frozenset[str]) -> tuple[Entity, ...]:
    return tuple(
        Entity(
            name=entity.name,
            type=entity.type,
            relation=entity.relation,
            of=entity.of if stems_in(entity.of) <= heard else "",
        )
        for entity in claim.entities[:10]
        if stems_in(entity.name) and stems_in(entity.name) <= heard
    )
