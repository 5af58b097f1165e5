"""Knowing what was blocked when it is said in other words, or in another language.

A vector would give the erased words away. A block keeps a sketch of it instead: on which side it
lies of each of many planes, drawn from the member's tombstone key. Without the key that is noise.
"""

import hashlib
from collections.abc import Collection, Sequence
from contextlib import suppress
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memories.backends import encoder
from memories.language import masking
from memories.language.masking import Span
from memories.models import Member, Memory
from memories.privacy import resemblance
from memories.privacy.fingerprints import Fingerprint, stems_in
from memories.privacy.tombstones import Sealed, key_of
from memories.vocabulary import Role

PLANES = 1024  # the cosine is then known to about 0.02
LEAST_COSINE = 0.8
# With a word in common it may be a near twin: "I fear spiders" scores 0.82 with "I fear moths".
LEAST_COSINE_IF_WORDED_ALIKE = 0.92


def sketches(member: Member, memories: Collection[Memory]) -> dict[UUID, list[str]]:
    """By memory, for those that the encoder has read."""
    key = key_of(member)
    return {
        memory_id: [row.tobytes().hex() for row in np.packbits(_sides(key, vectors), axis=1)]
        for memory_id, vectors in resemblance.vectors_of(memories).items()
    }


def spans_in(member: Member, talk: Sequence[tuple[str, str]]) -> list[list[Span]]:
    """What to mask in each of these roles' texts. It may call the encoder, so hold no lock."""
    found: list[list[Span]] = [[] for _ in talk]
    if not (member.pk and encoder.is_available()):
        return found
    stones = member.tombstones.filter(until=None, tell__has_key="meanings")
    blocks = [Sealed.read(stone.tell, stone.key or key_of(member)) for stone in stones]
    refused: list[Fingerprint] = []
    with suppress(encoder.EncoderError):
        for spans, (role, text) in zip(found, talk, strict=True) if blocks else ():
            if role == Role.USER:
                spans += _resembling(text, blocks)
                refused = [Fingerprint.of(text[start:end]) for start, end in spans]
            else:
                spans += _echoing(text, refused)
    return found


def _resembling(text: str, blocks: Sequence[Sealed]) -> list[Span]:
    """The clauses that do; and the sentences that do, though none of their clauses does alone."""
    spans = list(dict.fromkeys([*masking.clauses(text), *masking.sentences(text)]))
    pieces = [text[start:end] for start, end in spans]
    vectors = encoder.encode(pieces)
    is_blocked = np.any([_are_blocked(pieces, vectors, block) for block in blocks], axis=0)
    found: list[Span] = []
    for start, end in (spans[at] for at in np.flatnonzero(is_blocked)):
        if not any(start <= first and last <= end for first, last in found):
            found.append((start, end))
    return found


def _are_blocked(pieces: list[str], vectors: encoder.Vectors, block: Sealed) -> list[bool]:
    kept = np.frombuffer(bytes.fromhex("".join(block.meanings)), np.uint8)
    sides = np.unpackbits(kept).reshape(-1, 1, PLANES)
    cosines = np.cos(np.pi * (sides != _sides(block.key, vectors)).mean(axis=-1)).max(axis=0)
    its_words = block.fingerprint.core | block.fingerprint.cues
    return [
        cosine >= LEAST_COSINE_IF_WORDED_ALIKE
        or (cosine >= LEAST_COSINE and its_words.isdisjoint(block.hear(piece)))
        for piece, cosine in zip(pieces, cosines, strict=True)
    ]


def _echoing(reply: str, refused: Sequence[Fingerprint]) -> list[Span]:
    return [
        (start, end)
        for start, end in masking.clauses(reply)
        if any(one.is_echoed_in(stems_in(reply[start:end])) for one in refused)
    ]


def _sides(key: str, vectors: encoder.Vectors) -> NDArray[np.bool_]:
    # From a hash, since NumPy does not promise the same random numbers in its next version.
    drawn = hashlib.shake_256(key.encode()).digest(encoder.WIDTH * PLANES // 8)
    normals = np.unpackbits(np.frombuffer(drawn, np.uint8)).reshape(-1, PLANES) - np.float32(0.5)
    return vectors @ normals > 0
