"""Words close in meaning to a query's, from the embedding model's own vocabulary.

They come from no one's memories, so using them tells nothing of what a room may not hear.
"""

import threading
from functools import cache

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from memories.backends import embedder
from memories.language.terms import STOPWORDS, stems, term_ids

DIMENSIONS = 128  # the model is trained so that its first dimensions can stand alone
MOST = 30
LEAST_LIKENESS = 0.3
WORD_START = "▁"

_found: LRUCache[int, dict[int, float]] = LRUCache(8192)  # by digest: it holds no words
_lock = threading.Lock()


def of(words: list[str]) -> list[dict[int, float]]:
    """For each word, the ids of related terms and their likeness to it."""
    if not embedder.has_vocabulary():
        return [{} for _ in words]
    keys = term_ids(words)
    with _lock:
        found = {key: _found[key] for key in keys if key in _found}
    if new := {key: word for key, word in zip(keys, words, strict=True) if key not in found}:
        found |= zip(new, _nearest(list(new.values())), strict=True)
        with _lock:
            _found.update(found)
    return [found[key] for key in keys]


@cache
def vocabulary() -> tuple[list[int], NDArray[np.float32]]:
    model = embedder.local_model()
    whole_words = {
        word: token_id
        for token, token_id in sorted(model.tokenizer.get_vocab().items())
        if token.startswith(WORD_START) and _is_content(word := token[1:])
    }
    return term_ids(stems(whole_words)), _unit(model.embedding[list(whole_words.values())])


def _is_content(word: str) -> bool:
    is_english = word.isascii() and word.isalpha() and word.islower()
    return is_english and len(word) > 2 and word not in STOPWORDS


def _nearest(words: list[str]) -> list[dict[int, float]]:
    ids, vectors = vocabulary()
    nearest = []
    for word, vector in zip(words, _unit(np.array(embedder.embed(words))), strict=True):
        likeness = vectors @ vector if _is_content(word) else np.zeros(0)
        close = np.flatnonzero(likeness >= LEAST_LIKENESS)
        best = close[np.argsort(likeness[close], kind="stable")[-MOST:]].tolist()
        nearest.append({ids[at]: min(0.99, round(float(likeness[at]), 2)) for at in best})
    return nearest


def _unit(vectors: NDArray[np.number]) -> NDArray[np.float32]:
    short = vectors[:, :DIMENSIONS].astype(np.float32)
    return short / np.maximum(np.linalg.norm(short, axis=1, keepdims=True), 1e-6)
