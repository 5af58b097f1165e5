"""Embedding a batch when the endpoint refuses part of it as too long."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from memories.backends.llm import ModelError

Vectors = list[NDArray[np.int8]]

# OpenAI, Ollama and vLLM answer 400, Hugging Face's server 413 or 422, and llama.cpp 500.
REFUSALS = frozenset({400, 413, 422, 500})
SHORTEST = 32  # characters; what is refused at this length is not refused for its length


def embed_what_fits(embed: Callable[[list[str]], Vectors], texts: Sequence[str]) -> Vectors:
    """A text that is too long is embedded by its beginning; one that never passes gets zeros."""
    try:
        return embed(list(texts))
    except ModelError as error:
        if error.status not in REFUSALS:
            raise
    [sample] = embed(["sample"])  # if this fails too, the fault is not in the texts

    def halved(refused: Sequence[str]) -> Vectors:
        middle = len(refused) // 2
        if middle:
            return tried(refused[:middle]) + tried(refused[middle:])
        [text] = refused
        return tried([text[: len(text) // 2]]) if len(text) > SHORTEST else [np.zeros_like(sample)]

    def tried(some: Sequence[str]) -> Vectors:
        try:
            return embed(list(some))
        except ModelError as error:
            if error.status not in REFUSALS:
                raise
        return halved(some)

    return halved(texts)
