"""Texts as the encoder reads them: a sentence at a time, so that none is lost in a long message."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import regex

from memories.backends import encoder
from memories.language.masking import MASK, Span

LONGEST = 240  # characters; a longer sentence is read in parts
MOST_APART = 40  # sentences of one text; beyond that, short neighbours are read together

STOP = r"(?<!\b(?:Mrs?|Ms|[DS]r|Sra|St|Mt|Mme|Prof))(?<![.!…])[.!…]++(?=\s|$)|[\n。！।]"
BREAK = regex.compile(rf"(?P<asks>[.!…]{{0,9}}+[?？؟][?？!]*+(?!\w+=))|{STOP}")
PART = regex.compile(
    rf".{{1,{LONGEST}}}$ | .{{60,{LONGEST}}}[,;，、] | .{{60,{LONGEST}}}\s | .{{{LONGEST}}}",
    regex.VERBOSE | regex.DOTALL,
)
QUESTION_MARKS = frozenset("?？؟¿")
LETTER_OR_DIGIT = regex.compile(r"[\p{L}\p{N}]")


@dataclass(frozen=True)
class Sentence:
    start: int
    end: int
    text: str  # with its question mark, but without a full stop
    vector: encoder.Vectors
    is_whole: bool

    @property
    def is_statement(self) -> bool:
        return self.is_whole and MASK not in self.text and QUESTION_MARKS.isdisjoint(self.text)


def read(texts: Sequence[str]) -> list[list[Sentence]]:
    spans = [list(_spans(text)) for text in texts]
    said = {text[a:b] for text, its in zip(texts, spans, strict=True) for a, b, _ in its}
    vectors = dict(zip(said, encoder.encode([one.replace(MASK, "") for one in said]), strict=True))
    return [
        [Sentence(a, b, text[a:b], vectors[text[a:b]], is_whole) for a, b, is_whole in its]
        for text, its in zip(texts, spans, strict=True)
    ]


def vectors_of(sentences: Sequence[Sentence]) -> encoder.Vectors:
    return np.array([one.vector for one in sentences], np.float32).reshape(-1, encoder.WIDTH)


def mean_of(sentences: Sequence[Sentence]) -> encoder.Vectors:
    """The vector of their whole text, in which longer sentences count for more."""
    lengths = np.array([one.end - one.start for one in sentences], np.float32)
    return encoder.normalised(lengths @ vectors_of(sentences))


def _spans(text: str) -> Iterator[tuple[int, int, bool]]:
    sentences = list(_sentences(text))
    joined: list[Span] = sentences[:MOST_APART]
    for start, end in sentences[MOST_APART:]:
        if end - joined[-1][0] <= LONGEST:
            start = joined.pop()[0]
        joined.append((start, end))
    whole = set(sentences)
    for start, end in joined:
        for part in PART.finditer(text, start, end):
            yield *part.span(), part.span() in whole


def _sentences(text: str) -> Iterator[Span]:
    start = 0
    for stop in [*BREAK.finditer(text), None]:
        end = len(text) if stop is None else stop.end() if stop["asks"] else stop.start()
        piece = text[start:end]
        if LETTER_OR_DIGIT.search(piece):
            yield end - len(piece.lstrip()), start + len(piece.rstrip())
        start = stop.end() if stop else end
