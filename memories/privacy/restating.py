"""Where a message says again what a memory says."""

from memories.language import masking, wording
from memories.language.lists import read_words
from memories.language.masking import Span
from memories.language.terms import stems, terms
from memories.privacy.fingerprints import Fingerprint, distinctive, stems_in

OTHER_PEOPLE = frozenset(
    stems(read_words("close_relations") | read_words("other_relations") | read_words("partners"))
)


def claiming(text: str, fingerprint: Fingerprint) -> list[Span]:
    """Those that make the memory's whole claim."""
    return _spans(text, lambda piece: _restates(piece, fingerprint))


def stating(text: str, fingerprint: Fingerprint) -> list[Span]:
    """Those that give the memory away, of whomever they say it."""
    return _spans(text, lambda piece: fingerprint.is_stated_in(stems_in(piece)))


def _restates(piece: str, fingerprint: Fingerprint) -> bool:
    """Whether it makes the whole claim, and not of someone else: "Jo lives in Leeds" does not."""
    claim = fingerprint.core | fingerprint.cues
    if len(claim) < 2 or not fingerprint.is_claimed_in(stems_in(piece)):
        return False
    said = terms(piece)
    subject = said[: next((at for at, term in enumerate(said) if term in claim), 0)]
    return not OTHER_PEOPLE.intersection(subject) and not (
        subject and _names_someone(piece, subject)
    )


def _names_someone(piece: str, subject: list[str]) -> bool:
    return "i" not in wording.of_text(piece) and bool(
        distinctive(subject, piece) or len(subject[0]) < 3
    )


def _spans(text: str, test: masking.Test) -> list[Span]:
    """The clauses that pass; failing that the sentences, and failing that the whole."""
    for split in (masking.clauses(text), masking.sentences(text), [(0, len(text))]):
        if found := [span for span in split if test(text[slice(*span)])]:
            return found
    return []
