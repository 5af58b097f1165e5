"""What two texts must share to be repeats. Symbols, letters, numbers, negation and order count."""

import regex

from memories import signing
from memories.language.calendar_words import NUMBER_NAMES
from memories.language.terms import stems, without_idle_accents

# A word or number with the marks inside it, or any symbol that is not sentence punctuation.
PIECE = regex.compile(r"\w+(?:['.,:]\d+|'\w+)*|-(?=\d)|(?<=\w)-(?!\w)|[\p{S}#%&*/@]")
# These say who speaks, or lend weight, and tell no two statements apart.
IDLE = frozenset(
    ["i", "i'm", "am", "is", "an", "the", "that", "my", "really", "very", "so", "just"]
)
ARTICLE = regex.compile(r"^\s*(?:an?|the|my|their|some)\s+(?=\w)")
INDEFINITE = regex.compile(r"(?<!\S)a(?= \w)")  # not the letter A
FINAL_S = regex.compile(r"(?<=\p{L}{2}[^s'])s\Z")
IN_DIGITS = {name: str(number) for number, name in enumerate(NUMBER_NAMES, start=1)}


def of_text(text: str) -> list[str]:
    """Only letter case, spacing and sentence punctuation are thrown away."""
    return PIECE.findall(without_idle_accents(text).replace("’", "'")) or [text]


def of_value(value: str) -> list[str]:
    """Within one slot, "the oboe" is "oboe" and "cats" is "cat"."""
    return stems(of_text(ARTICLE.sub("", value)))


def gist(text: str) -> tuple[str, ...]:
    """The same for "I live in Leeds" and "Lives in Leeds", but not for "Lived in Leeds"."""
    pieces = of_text(INDEFINITE.sub("", text))
    said = [piece for piece in pieces if piece not in IDLE] or pieces
    return tuple(_without_final_s(piece) if piece.endswith("s") else piece for piece in said)


def _without_final_s(piece: str) -> str:
    return "have" if piece == "has" else FINAL_S.sub("", piece)


def claim(text: str, slot: str = "", value: str = "") -> tuple[str, ...]:
    """The one test for a repeat: two texts say the same thing if this is equal for both."""
    return (slot, *(of_value(value) if slot and value else gist(text)))


def key_of(speaker: str, text: str) -> int:
    """Equal for two texts in which the same speaker says the same."""
    return signing.lookup_key("wording", speaker, claim(text))


def differ_in_number(one: str, other: str) -> bool:
    """ "Has two cats" and "Has 3 cats" do. "Has cats" differs from neither."""
    numbers, others = numbers_in(one), numbers_in(other)
    return not (numbers <= others or others <= numbers)


def differ_only_in_number(one: str, other: str) -> bool:
    rest, others = ([w for w in gist(text) if not numbers_in(w)] for text in (one, other))
    return rest == others and differ_in_number(one, other)


def numbers_in(text: str) -> frozenset[str]:
    pieces = (IN_DIGITS.get(piece, piece) for piece in of_text(text))
    return frozenset(piece for piece in pieces if piece[:1].isdigit())
