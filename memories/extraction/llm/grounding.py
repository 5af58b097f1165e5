"""Holding the model to its evidence: a real quote, by the right speaker, bearing on the claim."""

import re
import unicodedata
from collections.abc import Sequence

import regex

from memories.extraction.llm.replies import KINDS, Claim
from memories.language.dates import date_said, due_said
from memories.language.masking import MASK
from memories.language.quoting import own_words
from memories.language.terms import terms, words
from memories.ledger.writer import Quote
from memories.privacy.fingerprints import distinctive, stems_in
from memories.vocabulary import CLOSABLE, SHARED_HISTORY, Kind, Role
from memories.writeback.proposals import Entity, Proposal, Turn
from memories.writeback.slots import PLANS

KNOWN_SLOT = re.compile(
    r"""user\. (?: name | nickname | city | origin | job | employer | birthday | age | pronouns
                 | partner | diet | favourite\.\w+ | likes | dislikes | allergies | pets | people
                 | activities | fears | health | languages | notes | plans )
      | (?: person | pet ) : \w+ \. \w+""",
    re.VERBOSE,
)
LESSON_SLOT = re.compile(r"lesson\.(?:address|tone|length|other)")
# Hiragana is left out: it holds the grammar, which is what gets reworded.
SYLLABLE = regex.compile(r"[\p{Han}\p{Katakana}\p{Hangul}]|[\p{Thai}\p{Lao}\p{Khmer}]{2}")
THE_USER = regex.compile("用户|用戶|ユーザー|사용자|ผู้ใช้")
SHORT_ANSWER_WORDS = 4
WORDS_TO_INFER_FROM = 3
LONGEST_TEXT = 500


class UngroundedError(Exception):
    """Says why, in words that quote nobody."""


def ground(claim: Claim, turns: Sequence[Turn], first_new: int, names: Sequence[str]) -> Proposal:
    """`turns` are as the model saw them, numbered from 1; only those from `first_new` count."""
    kind = claim.kind.strip().lower().replace(" ", "_")
    if kind not in KINDS or len(claim.text) > LONGEST_TEXT:
        raise UngroundedError("it is of no known kind, or too long")
    found = MASK not in claim.quote and _locate(claim, kind, turns, first_new)
    if not found:
        raise UngroundedError("its quote is not among the speaker's own words")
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
    if not _bears_on(claim, kind, said, grounds, names):
        raise UngroundedError("its quote does not bear it out")
    slot = _slot(kind, claim.slot)
    is_ahead = kind in CLOSABLE or slot == PLANS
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
        occurred_on=None if is_ahead else date_said(said, turn.sent_at),
        due_at=due_said(said, turn.sent_at) if is_ahead else None,
        closes=claim.closes and kind in CLOSABLE,
    )


def _locate(
    claim: Claim, kind: str, turns: Sequence[Turn], first_new: int
) -> tuple[int, Quote] | None:
    wanted, _ = _bare(claim.quote)
    # Small models miscount, so the number says only where to look first.
    for position in sorted(range(first_new, len(turns)), key=lambda at: at + 1 != claim.message):
        turn = turns[position]
        if wanted and (turn.role == Role.USER or kind in SHARED_HISTORY):
            text, offsets = _bare(turn.text if kind in SHARED_HISTORY else own_words(turn.text))
            if (start := text.find(wanted)) >= 0:
                last = offsets[start + len(wanted) - 1]
                return position, Quote(turn.id, offsets[start], last + 1)
    return None


def _bare(text: str) -> tuple[str, list[int]]:
    """Without the spaces, punctuation and widths that models change, and where each was."""
    kept = [
        (folded, offset)
        for offset, character in enumerate(text)
        for folded in unicodedata.normalize("NFKD", character).casefold()
        if folded in "#%&@" or unicodedata.category(folded)[0] not in "PZC"
    ]
    return "".join(folded for folded, _ in kept), [offset for _, offset in kept]


def _bears_on(claim: Claim, kind: str, said: str, grounds: str, names: Sequence[str]) -> bool:
    heard = stems_in(grounds)
    if kind == Kind.LESSON or (claim.inferred and kind == Kind.FACT):
        # Neither takes effect on the model's word alone.
        return len(words(said)) >= WORDS_TO_INFER_FROM or bool(heard & set(terms(claim.text)))
    if syllables := set(SYLLABLE.findall(THE_USER.sub("", claim.text))):
        # Pairs of characters, which are these scripts' terms, do not survive rewording.
        return 3 * sum(one in grounds for one in syllables) >= len(syllables)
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
