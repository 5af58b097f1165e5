"""Finding what a person typed in a column, whatever its case and accents."""

import re
import unicodedata
from collections import defaultdict
from functools import cache

from django.db.models import Q

from memories.language.terms import fold

ALPHABETS = [range(0x41, 0x250), range(0x370, 0x590), range(0x1E00, 0x2000)]
LOOSE_ACCENTS = "[\u0300-\u036f]*"  # some keyboards send a letter and its accent apart


def containing(field: str, typed: str) -> Q:
    """A pattern, since SQLite's `icontains` knows only ASCII and neither database folds accents."""
    letters = unicodedata.normalize("NFC", typed)
    return Q(**{f"{field}__regex": "".join(map(_any_spelling, letters))})


def _any_spelling(letter: str) -> str:
    alike = _letters_by_fold().get(fold(letter))
    return f"[{alike}]{LOOSE_ACCENTS}" if alike else re.escape(letter)


@cache
def _letters_by_fold() -> dict[str, str]:
    found: dict[str, str] = defaultdict(str)
    for alphabet in ALPHABETS:
        for letter in filter(str.isalpha, map(chr, alphabet)):
            found[fold(letter)] += letter
    return dict(found)
