"""Text as search sees it: stems without case or accents, and pairs of characters where a script
has no spaces."""

import threading
import unicodedata
import zlib
from collections.abc import Iterable

import regex
import Stemmer

from memories.language.lists import read_lines, read_words

# Korean has spaces, but glues its particles to the word before.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
TOKEN = regex.compile(
    rf"(?P<unspaced>[{UNSPACED}]+)|(?P<word>[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+)", regex.V1
)
IDEOGRAPH = regex.compile(r"\p{Han}")
ACCENT = regex.compile(r"[\u0300-\u036f]")
CLITIC = regex.compile(r"\B(?:n['’]t|['’](?:s|m|d|re|ve|ll))\b")
IRREGULAR_NEGATIVE = regex.compile(r"\b(?:can|won|ain|shan)['’]t\b")
UNDECOMPOSABLE = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})

STOPWORDS = read_words("stopwords")
BASE_FORM = {
    form: line.split()[0] for line in read_lines("irregular_forms") for form in line.split()[1:]
}


class _Stemmers(threading.local):
    def __init__(self) -> None:
        # A stemmer is not thread-safe, and its cache would outlive an erasure.
        self.english = Stemmer.Stemmer("english", 0)


_stemmers = _Stemmers()


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(UNDECOMPOSABLE)


def words(text: str) -> list[str]:
    """Every word, folded but neither stemmed nor filtered."""
    found = []
    for unspaced, word in TOKEN.findall(CLITIC.sub("", IRREGULAR_NEGATIVE.sub("", fold(text)))):
        if word:
            found.append(word)
        elif len(unspaced) == 1:
            found.append(unspaced)
        else:
            found += [unspaced[at : at + 2] for at in range(len(unspaced) - 1)]
            found += IDEOGRAPH.findall(unspaced)
    return found


def stems(plain_words: Iterable[str]) -> list[str]:
    return _stemmers.english.stemWords([BASE_FORM.get(word, word) for word in plain_words])


def terms(text: str) -> list[str]:
    return stems(word for word in words(text) if word not in STOPWORDS)


def term_ids(some_terms: Iterable[str]) -> list[int]:
    return [zlib.crc32(term.encode()) for term in some_terms]
