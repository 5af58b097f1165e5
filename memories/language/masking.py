"""Erasing part of a text. The mask keeps the length, so that other quotes' offsets still hold."""

from collections.abc import Callable, Iterable, Iterator

import regex

MASK = "█"
MASKED = regex.compile(f"{MASK}+")
SENTENCE_END = r"[.!?…]+(?=\s|$)|[\n。！？]"
SENTENCE_BREAK = regex.compile(rf"(?<![.!?…])(?:{SENTENCE_END})")
CLAUSE_BREAK = regex.compile(
    rf"(?<![.!?…])(?:{SENTENCE_END})|[,;:](?=\s)|[，；、—]|\s-\s|\b(?:and|but|because|although)\b",
    regex.IGNORECASE,
)
WORD = regex.compile(r"\w+")

Span = tuple[int, int]
Test = Callable[[str], bool]


def _between(breaks: regex.Pattern[str], text: str) -> Iterator[Span]:
    start = 0
    for end, following in [*(found.span() for found in breaks.finditer(text)), (len(text), 0)]:
        piece = text[start:end]
        if piece.strip():
            yield end - len(piece.lstrip()), start + len(piece.rstrip())
        start = following


def sentences(text: str) -> Iterator[Span]:
    return _between(SENTENCE_BREAK, text)


def clauses(text: str) -> Iterator[Span]:
    return _between(CLAUSE_BREAK, text)


def mask(text: str, spans: Iterable[Span]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = MASK * len(characters[start:end])
    return "".join(characters)


def unmask(masked: str, spans: Iterable[Span], original: str) -> str:
    characters = list(masked)
    for start, end in spans:
        characters[start:end] = original[start:end]
    return "".join(characters)


def mask_smallest(text: str, tells: Test) -> str:
    """Mask the clauses that tell it; failing that the sentences, and failing that the whole."""
    for split in (clauses, sentences):
        if not tells(text):
            return text
        text = mask(text, [(start, end) for start, end in split(text) if tells(text[start:end])])
    return MASK * len(text) if tells(text) else text


def mask_words(text: str, tells: Test) -> str:
    return mask(text, [word.span() for word in WORD.finditer(text) if tells(word[0])])


def has_words(text: str) -> bool:
    return WORD.search(text) is not None


def readable(text: str) -> str:
    return MASKED.sub("[erased]", text) if MASK in text else text
