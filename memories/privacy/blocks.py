"""Knowing what was blocked when it is said in other words, or in another language.

A vector would give the erased words away. A block keeps a sketch of it instead: on which side it
lies of each of many planes, drawn from the member's tombstone key. Without the key that is noise.
"""

import hashlib
from collections.abc import Collection, Sequence
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memories import analysis
from memories.analysis import Analysis
from memories.backends import encoder
from memories.language import masking
from memories.language.masking import Span
from memories.models import Member, Memory
from memories.privacy import resemblance
from memories.privacy.tombstones import Sealed, Tombstones, key_of

PLANES = 1024  # the cosine is then known to about 0.02
LEAST_COSINE = 0.8
# With a word in common it may be a near twin: "I fear spiders" scores 0.82 with "I fear moths".
LEAST_COSINE_IF_WORDED_ALIKE = 0.92


def sketches(member: Member, memories: Collection[Memory]) -> dict[UUID, list[str]]:
    """By memory. It calls the encoder, so hold no lock."""
    key, found = key_of(member), {}
    for memory_id, wordings in resemblance.wordings_of(memories).items():
        analyses = analysis.analyse(list(wordings.values()))
        if vectors := [one.vector for one in analyses if one.vector is not None]:
            packed = np.packbits(_sides(key, np.array(vectors)), axis=1)
            found[memory_id] = [row.tobytes().hex() for row in packed]
    return found


def of(member: Member) -> list[Sealed]:
    """The member's blocks that have a sketch."""
    return [one for one in Tombstones(member).blocks if one.meanings]


def spans_in(said: Analysis, blocks: Sequence[Sealed]) -> list[Span]:
    """The clauses that say what is blocked; and the sentences that do, though none of their
    clauses does alone. It calls the encoder, so hold no lock."""
    if not blocks:
        return []
    text, known = said.text, {one.text: one.vector for one in said.encoded}
    spans = list(dict.fromkeys([*masking.clauses(text), *masking.sentences(text)]))
    spans = [span for span in spans if masking.has_words(text[slice(*span)])]
    pieces = [text[start:end] for start, end in spans]
    new = [one for one in pieces if one not in known]
    if not pieces or (encoded := analysis.encode(new)) is None:
        return []
    known |= zip(new, encoded, strict=True)
    vectors = np.array([known[one] for one in pieces])
    sides = {key: _sides(key, vectors) for key in {block.key for block in blocks}}
    is_blocked = np.any([_are_blocked(pieces, sides[one.key], one) for one in blocks], axis=0)
    found: list[Span] = []
    for start, end in (spans[at] for at in np.flatnonzero(is_blocked)):
        if not any(start <= first and last <= end for first, last in found):
            found.append((start, end))
    return found


def _are_blocked(pieces: list[str], sides: NDArray[np.bool_], block: Sealed) -> list[bool]:
    kept = np.frombuffer(bytes.fromhex("".join(block.meanings)), np.uint8)
    sketched = np.unpackbits(kept).reshape(-1, 1, PLANES)
    cosines = np.cos(np.pi * (sketched != sides).mean(axis=-1)).max(axis=0)
    its_words = block.fingerprint.core | block.fingerprint.cues
    return [
        cosine >= LEAST_COSINE_IF_WORDED_ALIKE
        or (cosine >= LEAST_COSINE and its_words.isdisjoint(block.hear(piece)))
        for piece, cosine in zip(pieces, cosines, strict=True)
    ]


def _sides(key: str, vectors: encoder.Vectors) -> NDArray[np.bool_]:
    # From a hash, since NumPy does not promise the same random numbers in its next version.
    drawn = hashlib.shake_256(key.encode()).digest(encoder.WIDTH * PLANES // 8)
    normals = np.unpackbits(np.frombuffer(drawn, np.uint8)).reshape(-1, PLANES) - np.float32(0.5)
    return vectors @ normals > 0
