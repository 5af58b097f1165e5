"""Vectors, from the bundled wordllama weights or from an endpoint that the operator names.

Where wordllama has no wheel, local vectors are of spelling alone, and meaning is the encoder's.
"""

import re
import zlib
from collections.abc import Sequence
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from memories.backends import deadlines, oversize
from memories.backends.llm import ModelError, connect, describe_failures
from memories.language.terms import STOPWORDS

Vector = NDArray[np.int8]

EMBEDDED_CHARACTERS = 4000  # the average of any more words says nothing
QUERY_TIMEOUT_SECONDS = 2
HAS_WORDLLAMA = find_spec("wordllama") is not None
SPELLING_WIDTH = 256
WORD = re.compile(r"\w+")


def is_local() -> bool:
    return not settings.EMBEDDING_MODEL


def has_vocabulary() -> bool:
    """Whether `local_model` made the vectors, and so can name the words near a word."""
    return is_local() and HAS_WORDLLAMA


def embedder_id() -> int:
    """Vectors are compared only with others that bear the same id. 0 marks a missing vector."""
    name = settings.EMBEDDING_MODEL or ("wordllama" if HAS_WORDLLAMA else "trigrams")
    return 1 + zlib.crc32(name.encode())


def embed(texts: Sequence[str]) -> list[Vector]:
    clipped = [text[:EMBEDDED_CHARACTERS] for text in texts]
    if is_local():
        return _embed_locally(clipped) if HAS_WORDLLAMA else list(map(_spelling, clipped))
    remotely = partial(_embed_remotely, timeout=settings.MODEL_TIMEOUT)
    return oversize.embed_what_fits(remotely, clipped)


def embed_query(text: str) -> Vector | None:
    """None when the endpoint fails: recall then goes on by words alone."""
    if is_local():
        return embed([text])[0]
    try:
        return _embed_remotely([text[:EMBEDDED_CHARACTERS]], timeout=QUERY_TIMEOUT_SECONDS)[0]
    except ModelError:
        return None


@cache
def local_model() -> Any:
    import wordllama  # late: importing it configures logging, unless Django has already

    model = wordllama.WordLlama.load(
        cache_dir=Path(wordllama.__file__).parent, disable_download=True
    )
    model.tokenizer.no_padding()  # its own batches pad every text to the longest
    return model


def _embed_locally(texts: list[str]) -> list[Vector]:
    model = local_model()
    tokens = (model.tokenizer.encode(text, add_special_tokens=False).ids for text in texts)
    sums = [model.embedding.take(ids, axis=0).sum(axis=0) for ids in tokens]
    return list(_quantise(np.array(sums))) if sums else []


def _spelling(text: str) -> Vector:
    """Each three letters of each content word add 1 or -1 at a place that their hash picks."""
    words = [f" {word} " for word in WORD.findall(text.casefold()) if word not in STOPWORDS]
    trigrams = {word[at : at + 3] for word in words for at in range(len(word) - 2)}
    hashes = np.array([zlib.crc32(trigram.encode()) for trigram in trigrams], np.int64)
    signs = np.where(hashes & SPELLING_WIDTH, 1, -1)
    return _quantise(np.bincount(hashes % SPELLING_WIDTH, signs, SPELLING_WIDTH).astype(np.float32))


def _embed_remotely(texts: list[str], *, timeout: float) -> list[Vector]:
    client = connect(settings.EMBEDDING_BASE_URL, settings.EMBEDDING_API_KEY)
    with describe_failures(), deadlines.deadline(timeout):
        reply = client.with_options(timeout=timeout, max_retries=0).embeddings.create(
            model=settings.EMBEDDING_MODEL,
            input=[text or " " for text in texts],
            encoding_format="float",
        )
        if len(reply.data) != len(texts):
            raise ModelError("The endpoint returned the wrong number of vectors.")
        return [_quantise(np.array(item.embedding, np.float32)) for item in reply.data]


def _quantise(vector: NDArray[np.float32]) -> Vector:
    """Or each row of several."""
    largest = np.abs(vector).max(axis=-1, keepdims=True)
    return np.rint(vector * (127 / np.where(largest, largest, 1))).astype(np.int8)
