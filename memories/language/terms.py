"""Text as search sees it: stems without case or accents, and pairs of characters where a script
has no spaces."""

import hashlib
import re
import threading
import unicodedata
from collections.abc import Iterable

import regex
import Stemmer
from django.conf import settings

from memories.language import frequency
from memories.language.lists import read_lines, read_words

# Stored terms and tombstones record the version that made them. Raise it when `words` or
# `wording.claim` changes, and keep the earlier rules of `words`: a tombstone cannot be made again.
ANALYSER = 3
LONGEST_TOLD_APART = 4  # letters; a longer word means the same with or without its accents

# Korean has spaces, but glues its particles to the word before.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
TOKEN = regex.compile(
    rf"(?P<unspaced>[{UNSPACED}]+)|(?P<word>[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+)", regex.V1
)
ASCII_WORD = re.compile(r"[a-z0-9]+")
OTHER_LETTER = regex.compile(r"[[\p{L}\p{N}\p{M}]--[a-z0-9]]", regex.V1)
IDEOGRAPH = regex.compile(r"\p{Han}")
# Accents, and the vowel points of Arabic and Hebrew. In Cyrillic, й, ў and ї are letters.
ACCENT = regex.compile(
    r"(?!(?<=[\u0438\u0443])\u0306|(?<=\u0456)\u0308)"
    r"[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u05c7\u064b-\u0652\u0670]"
)
ACCENT_BEFORE_3 = regex.compile(r"[\u0300-\u036f]")
CLITIC = regex.compile(r"\B(?:n['’]t|['’](?:s|m|d|re|ve|ll))\b")
IRREGULAR_NEGATIVE = regex.compile(r"\b(?:can|won|ain|shan)['’]t\b")
ACCENTED_WORD = regex.compile(r"\b[a-z]*[\p{Latin}--[a-z]]\p{Latin}*", regex.V1)
# Several have one form after a final consonant (LVT), and another after a vowel (LV).
KOREAN_PARTICLES = regex.compile(
    r"""(?<=\p{Hangul}) (?: (?<=\p{HST=LVT}) (?: 이에요 | 이야 | 이랑 | 으로 | [이은을과] )
                         | (?<=\p{HST=LV}) (?: 예요 | [가는를와랑로야] )
                         | 입니다 | 에서 | 에게 | 한테 | 까지 | 부터 | 처럼 | 보다 | [에의도만]
                         ){1,3} (?!\p{Hangul})""",
    regex.VERBOSE,
)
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


def fold(text: str, analyser: int = ANALYSER) -> str:
    if text.isascii():
        return text.lower()
    accent = ACCENT if analyser >= 3 else ACCENT_BEFORE_3
    bare = accent.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(UNDECOMPOSABLE)


def without_idle_accents(text: str, analyser: int = ANALYSER) -> str:
    """As `fold`, but a word keeps its accents if without them it is another: "thé" and "the"."""
    if text.isascii():
        return text.lower()
    text, pieces, at = unicodedata.normalize("NFKC", text).casefold(), [], 0
    for found in ACCENTED_WORD.finditer(text):
        if len(found[0]) <= LONGEST_TOLD_APART and frequency.is_another_word(fold(found[0])):
            pieces += [fold(text[at : found.start()], analyser), found[0]]
            at = found.end()
    return "".join([*pieces, fold(text[at:], analyser)])


def words(text: str, analyser: int = ANALYSER) -> list[str]:
    """Every word, folded but neither stemmed nor filtered."""
    if analyser == 1 or text.isascii():
        plain = fold(text, analyser)
    else:
        plain = KOREAN_PARTICLES.sub("", without_idle_accents(text, analyser))
    plain, found = CLITIC.sub("", IRREGULAR_NEGATIVE.sub("", plain)), []
    if not OTHER_LETTER.search(plain):
        return ASCII_WORD.findall(plain)  # the same, in a seventh of the time
    for unspaced, word in TOKEN.findall(plain):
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


def unaccented(term: str) -> str:
    """The term as it is when typed without accents, unless that is a stopword, as for "thé"."""
    bare = fold(term)
    return term if bare == term or bare in STOPWORDS else stems([bare])[0]


def term_ids(some_terms: Iterable[str]) -> list[int]:
    """Keyed, so that a dictionary cannot read stored terms back."""
    keyed = hashlib.blake2s(f"term {settings.LEDGER_KEY}".encode().ljust(64), digest_size=4)
    ids = []
    for term in some_terms:
        digest = keyed.copy()
        digest.update(term.encode())
        ids.append(int.from_bytes(digest.digest()))
    return ids
