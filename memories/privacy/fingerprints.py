"""The words that give a memory away: what erasure, tombstones and the pre-send check look for."""

from collections.abc import Iterable, Set
from dataclasses import dataclass
from math import ceil

from memories.language import frequency
from memories.language.lists import read_words
from memories.language.terms import (
    ANALYSER,
    IDEOGRAPH,
    LONGEST_TOLD_APART,
    STOPWORDS,
    stems,
    terms,
    unaccented,
    words,
)

COMMON = frozenset(stems(read_words("common_words")))
SHARE_THAT_TELLS = 0.6


def distinctive(some_terms: Iterable[str], within: str = "") -> frozenset[str]:
    """Those that are not common words, in English or in the language of the text `within`."""
    said = words(within)
    is_english = 2 * sum(word in STOPWORDS for word in said) >= len(said)
    everyday = () if is_english else set(stems(frequency.everyday_words(said)))
    return frozenset(
        term
        for term in some_terms
        if term not in COMMON
        and term not in everyday
        and (len(term) > 2 or (len(term) == 2 and not term.isascii()))
    )


@dataclass(frozen=True)
class Fingerprint:
    core: frozenset[str]  # the terms of its value, or of its whole text
    rare: frozenset[str]  # those of the core that seldom turn up by chance
    cues: frozenset[str]  # the rest of its text

    @classmethod
    def of(cls, text: str, value: str = "", *, ignoring: Iterable[str] = ()) -> "Fingerprint":
        """`ignoring` holds names and successors' texts, whose words give nothing away."""
        ignored = {term for other in ignoring for term in terms(other)}
        whole = frozenset(terms(text)) - STOPWORDS  # "thats" and "hows" are stemmed to these
        # A name such as "Will" is a stopword, and still the whole of its fact.
        core = frozenset(terms(value) or stems(words(value))) or whole
        core = core - ignored or core
        # Single ideographs help a search, but too many sentences share them.
        core = frozenset(term for term in core if not IDEOGRAPH.fullmatch(term)) or core
        return cls(core, distinctive(core, text), whole - core)

    @property
    def telling(self) -> frozenset[str]:
        return self.rare or self.core

    @property
    def least_telling(self) -> int:
        """How many of the telling terms a text must hold to state the memory."""
        return ceil(SHARE_THAT_TELLS * len(self.rare)) or len(self.core)

    def is_stated_in(self, heard: Set[str]) -> bool:
        """Whether these terms, met anywhere, state or reveal the memory."""
        heard = self._in_its_spelling(heard)
        if not self.rare:
            enough_context = len(self.core) > 1 or not self.cues or bool(self.cues & heard)
            return bool(self.core) and self.core <= heard and enough_context
        most_rare = len(self.rare & heard) >= self.least_telling
        return most_rare and 2 * len(self.core & heard) >= len(self.core)

    def is_claimed_in(self, heard: Set[str]) -> bool:
        """Whether they say the same of it: "live in Leeds", and not "work at Leeds Library"."""
        heard = self._in_its_spelling(heard)
        return bool(self.core) and self.core <= heard and (not self.cues or bool(self.cues & heard))

    def is_echoed_in(self, heard: Set[str]) -> bool:
        """Whether these terms, in a direct reply, pick the memory up."""
        return bool(self.telling & heard)

    def _in_its_spelling(self, heard: Set[str]) -> Set[str]:
        """Accents tell short words apart, but not beside a rare word that both texts have."""
        if "".join([*self.core, *heard]).isascii():
            return heard
        if not any(len(term) > LONGEST_TOLD_APART for term in self.rare & heard):
            return heard
        bare = {unaccented(term) for term in heard}
        return heard | {term for term in self.core if unaccented(term) in bare}


def stems_in(text: str, analyser: int = ANALYSER) -> frozenset[str]:
    return frozenset(stems(words(text, analyser)))
