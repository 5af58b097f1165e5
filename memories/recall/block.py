"""Memories as prompt text. Only this module writes square brackets or starts a line."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import regex

from memories.language import masking
from memories.language.terms import term_ids, terms
from memories.recall.recalled import RecalledMemory
from memories.vocabulary import SHARED_HISTORY, Kind, Role

BRACKETS = str.maketrans("[]［］【】〔〕⟦⟧〚〛", "()" * 6)
# Controls, and the invisible characters that reorder or smuggle text. Joiners belong to emoji.
INVISIBLE = regex.compile(r"[[\p{Cc}\p{Cf}]--[\s\u200c\u200d]]", regex.V1)
LONGEST_EPISODE = 900

FACTS, HISTORY, LESSONS, PASSING, EPISODES = range(5)
SECTION_OF: dict[str, int] = {
    Kind.FACT: FACTS,
    **dict.fromkeys(SHARED_HISTORY, HISTORY),
    Kind.LESSON: LESSONS,
    Kind.CONTEXT: PASSING,
    Kind.EPISODE: EPISODES,
}
KIND_LABEL = dict(Kind.choices)


def inert(text: str) -> str:
    """One line, with nothing in it that could pass for a label or a heading."""
    if not text.isprintable():
        text = INVISIBLE.sub("", text)
    if "[" in text or "]" in text or not text.isascii():
        text = text.translate(BRACKETS)
    return " ".join(text.split())


def tokens(text: str) -> int:
    """An estimate that errs high: three bytes a token, which is one for a Chinese character."""
    return (len(text.encode()) + 2) // 3


@dataclass(frozen=True)
class Writer:
    user_name: str
    persona_id: int
    persona_name: str
    asked: Sequence[int] = ()

    def heading(self, section: int) -> str:
        return [
            f"[Known facts about {inert(self.user_name) or 'the user'}]",
            "[Character Memory]",
            "[Lessons]",
            "[Right now]",
            "[Earlier messages]",
        ][section]

    def line(self, card: RecalledMemory) -> str:
        kind, notes = card.traits.kind, "".join(f" ({note})" for note in self._notes(card))
        if kind == Kind.EPISODE:
            said = inert(self._excerpt(card.text))
            return f"{_day(card, card.stated_at)}{notes} [{self._speaker(card)}]: {said}"
        label = f"{KIND_LABEL[kind]}: " if kind in SHARED_HISTORY else ""
        return f"- {label}{inert(card.text)}{notes}"

    def context(self, lines: Iterable[tuple[RecalledMemory, str]]) -> str:
        sections: dict[int, list[tuple[RecalledMemory, str]]] = {}
        for card, line in lines:
            sections.setdefault(SECTION_OF[card.traits.kind], []).append((card, line))
        sections.get(EPISODES, []).sort(key=lambda pair: (pair[0].stated_at, pair[0].id))
        return "\n\n".join(
            "\n".join([self.heading(section), *(line for _, line in sections[section])])
            for section in sorted(sections)
        )

    def identity(self, cards: Sequence[RecalledMemory]) -> str:
        headings = {
            Kind.CORE: f"[Who {inert(self.persona_name)} is]",
            Kind.COMMITMENT: "[Commitments]",
        }
        return "\n\n".join(
            "\n".join([heading, *lines])
            for kind, heading in headings.items()
            if (lines := [f"- {inert(card.text)}" for card in cards if card.traits.kind == kind])
        )

    def _speaker(self, card: RecalledMemory) -> str:
        if card.speaker == Role.USER:
            return "User"
        name = inert(card.persona_name or self.persona_name)
        return f"{name} (the persona)" if name.casefold() == "user" else name

    def _notes(self, card: RecalledMemory) -> Iterable[str]:
        traits = card.traits
        if traits.persona_id not in (None, self.persona_id):
            yield f"learned as {inert(card.persona_name or '')}"
        if traits.fiction:
            yield "in role-play"
        if card.inferred:
            yield "inferred"
        if card.occurred_on:
            yield str(card.occurred_on)
        elif traits.kind in SHARED_HISTORY:
            yield f"said {_day(card, card.stated_at)}"
        if card.closed_at:
            yield "done"
        elif card.due_at:
            yield f"due {_day(card, card.due_at)}"

    def _excerpt(self, text: str) -> str:
        """A long message, from the sentence that best matches the query."""
        if len(text) <= LONGEST_EPISODE:
            return text
        asked = set(self.asked)
        start, _ = max(
            masking.sentences(text),
            key=lambda span: len(asked.intersection(term_ids(terms(text[slice(*span)])))),
            default=(0, 0),
        )
        end = start + LONGEST_EPISODE
        return f"{'…' * (start > 0)}{text[start:end]}{'…' * (end < len(text))}"


def fragment(definition: str) -> str:
    return f"[CONTEXT: {inert(definition)}]"


def _day(card: RecalledMemory, moment: datetime) -> date:
    """On the sender's own calendar."""
    return (moment + timedelta(minutes=card.utc_offset)).date()
