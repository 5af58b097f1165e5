"""What a vague follow-up is about: "and where did I stay?" takes Porto from the window."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from memories.language.lists import read_lines
from memories.language.marks import PROPER_NAME
from memories.language.terms import STOPWORDS, stems, words
from memories.privacy.fingerprints import distinctive

MOST_WORDS_OF_ITS_OWN = 3
MESSAGES_READ, CHARACTERS_READ = 4, 600
MOST_BORROWED = 3


@cache
def _openers_and_pointers() -> tuple[frozenset[str], frozenset[str]]:
    """Not on import: reading words with accents takes the word lists, which are slow to load."""
    openers, *pointers = read_lines("follow_ups")
    return frozenset(words(openers)), frozenset(words(" ".join(pointers)))


def borrowed_words(text: str, window: Sequence[str]) -> list[str]:
    """The likeliest first. None unless the message is vague; `window` is oldest first."""
    earlier = [one[:CHARACTERS_READ] for one in window if one != text][-MESSAGES_READ:]
    if not earlier or not _is_vague(text):
        return []
    salience: Counter[str] = Counter()
    for age, message in enumerate(reversed(earlier)):
        content = [word for word in dict.fromkeys(words(message)) if word not in STOPWORDS]
        rare, names = distinctive(stems(content)), words(" ".join(PROPER_NAME.findall(message)))
        for word, stem in zip(content, stems(content), strict=True):
            if stem in rare:
                # A word counts for more as a name, in a short message, and the later it came.
                salience[word] += (1 + 2 * (word in names)) / len(content) ** 0.5 * 0.7**age
    ranked = [one for one in salience.most_common() if one[0] not in words(text)][:MOST_BORROWED]
    return [word for word, score in ranked if 2 * score >= ranked[0][1]]


def _is_vague(text: str) -> bool:
    said = words(text)
    if not said or sum(word not in STOPWORDS for word in said) > MOST_WORDS_OF_ITS_OWN * (
        1 if text.isascii() else 2  # other languages' little words are not stopwords
    ):
        return False
    openers, pointers = _openers_and_pointers()
    leans = said[0] in openers or not pointers.isdisjoint(said)
    return leans and not PROPER_NAME.search(text)
