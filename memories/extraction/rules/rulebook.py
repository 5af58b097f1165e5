"""A rule is a pattern for a whole statement and a function that says what follows from it."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from memories.extraction.rules.statements import Statement
from memories.extraction.rules.voice import capitalised
from memories.extraction.rules.wording import FLAGS
from memories.vocabulary import Kind
from memories.writeback.proposals import Proposal

Match = re.Match[str]
Reader = Callable[[Statement, Match], Iterable[Proposal]]

ESSENTIAL = 0.9
NOTABLE = 0.7
ORDINARY = 0.5
SLIGHT = 0.35

INFERRED_CONFIDENCE = 0.6


class Rulebook:
    """Rules in order of precedence: the first that proposes anything has the statement."""

    def __init__(self) -> None:
        self.rules: list[tuple[re.Pattern[str], Reader]] = []

    def on(self, pattern: str) -> Callable[[Reader], Reader]:
        """Patterns are verbose, ignore case, and match from the start of the statement."""

        def register(reader: Reader) -> Reader:
            self.rules.append((re.compile(pattern, FLAGS), reader))
            return reader

        return register

    def read(self, statement: Statement) -> list[Proposal]:
        for pattern, reader in self.rules:
            if (match := pattern.match(statement.text)) and (found := [*reader(statement, match)]):
                return found
        return []


def proposal(kind: str, statement: Statement, text: str, **details: Any) -> Proposal:
    return Proposal(kind=kind, text=capitalised(text), quotes=statement.quotes, **details)


def fact(statement: Statement, slot: str, text: str, value: str, **details: Any) -> Proposal:
    return proposal(Kind.FACT, statement, text, slot=slot, value=value, **details)
