"""What two texts must share to be repeats. Symbols, letters, numbers, negation and order count."""

import regex

from memories.language.terms import stems, without_idle_accents

# A word or number with the marks inside it, or any symbol that is not sentence punctuation.
PIECE = regex.compile(r"\w+(?:['.,:]\d+|'\w+)*|-(?=\d)|(?<=\w)-(?!\w)|[\p{S}#%&*/@]")
# These say who speaks, or lend weight, and tell no two statements apart.
IDLE = frozenset(
    ["i", "i'm", "am", "is", "an", "the", "that", "my", "really", "very", "so", "just"]
)
ARTICLE = regex.compile(r"^\s*(?:an?|the|my|their|some)\s+(?=\w)")


def of_text(text: str) -> list[str]:
    """Only letter case, spacing and sentence punctuation are thrown away."""
    return PIECE.findall(without_idle_accents(text).replace("’", "'")) or [text]


def of_value(value: str) -> list[str]:
    """Within one slot, "the oboe" is "oboe" and "cats" is "cat"."""
    return stems(of_text(ARTICLE.sub("", value)))


def gist(text: str) -> tuple[str, ...]:
    """The same for "I live in Leeds" and "Lives in Leeds"."""
    pieces = of_text(regex.sub(r"(?<!\S)a(?= \w)", "", text))  # not the letter A
    return tuple(stems(piece for piece in pieces if piece not in IDLE) or pieces)
