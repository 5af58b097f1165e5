"""The local sentence encoder: what a text means, in any of about 50 languages, as a vector.

It is optional. `confidante models pull` installs it, and callers ask `is_available` first.
"""

import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

Vectors = NDArray[np.float32]  # rows of length 1, so that a product is a cosine

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WIDTH = 384
TOKENIZER = "sentencepiece.bpe.model"
MOST_TOKENS = 128  # what it was trained on
MOST_CHARACTERS = 1000
TOKENS_PER_BATCH = 256  # a query waits for one batch at most, and padding stays slight
START, END, UNKNOWN = 0, 2, 3

_loading = threading.Lock()


def folder() -> Path:
    return Path(settings.MODELS_DIR) / NAME.partition("/")[2]


def is_available() -> bool:
    return folder().is_dir()


def encode(texts: Sequence[str]) -> Vectors:
    """One row for each text. It takes milliseconds a text, so call it outside locks."""
    vectors = np.zeros((len(texts), WIDTH), np.float32)
    if not texts:
        return vectors
    with _loading:
        model = _model(folder())
    tokens = [model.tokenize(text) for text in texts]
    longest_first = sorted(range(len(texts)), key=lambda at: -len(tokens[at]))
    while longest_first:
        size = TOKENS_PER_BATCH // len(tokens[longest_first[0]])
        batch, longest_first = longest_first[:size], longest_first[size:]
        vectors[batch] = model.encode([tokens[at] for at in batch])
    return normalised(vectors)


def encode_query(text: str) -> Vectors | None:
    """One vector, or None where the encoder is not installed."""
    return encode([text])[0] if is_available() else None


def normalised(vectors: NDArray[np.float32]) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)


def pack(vector: Vectors) -> bytes:
    """As stored: `WIDTH` signed bytes, scaled to fill them."""
    return bytes(np.rint(vector * (127 / (np.abs(vector).max() or 1))).astype(np.int8))


def unpack(stored: Sequence[bytes | memoryview]) -> Vectors:
    rows = np.frombuffer(b"".join(stored), np.int8).reshape(-1, WIDTH)
    return normalised(rows.astype(np.float32))


class _Model:
    def __init__(self, path: Path) -> None:
        # Late, so that only a process that encodes pays for them. Nor would the encoder's
        # thread survive a fork.
        import ctranslate2
        import sentencepiece

        self.tokenizer = sentencepiece.SentencePieceProcessor(model_file=str(path / TOKENIZER))
        self.encoder = ctranslate2.Encoder(str(path), device="cpu", intra_threads=1)

    def tokenize(self, text: str) -> list[int]:
        readable = text[:MOST_CHARACTERS].encode(errors="replace")
        pieces = self.tokenizer.encode(readable)[: MOST_TOKENS - 2]
        # The model numbers its pieces one higher than SentencePiece, whose 0 is "unknown".
        return [START, *(piece + 1 if piece else UNKNOWN for piece in pieces), END]

    def encode(self, batch: list[list[int]]) -> list[NDArray[np.float32]]:
        states = np.array(self.encoder.forward_batch(batch).last_hidden_state)
        return [state[: len(ids)].mean(axis=0) for state, ids in zip(states, batch, strict=True)]


_model = cache(_Model)
