"""Small classifiers over the encoder's vectors, each trained on one file of examples.

The file has `[label]` headings, one example a line and `#` comments. Its weights lie beside it,
and `python -m memories.backends.training FILE` makes them again.
"""

import hashlib
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memories.backends.encoder import Vectors

Floats = NDArray[np.float32]
Weights = dict[str, Floats]


class Head:
    def __init__(self, examples: Path) -> None:
        self.examples_path = examples
        self.weights_path = examples.with_suffix(".npz")

    def probabilities(self, vectors: Vectors) -> dict[str, Floats]:
        """For each label, one probability a vector."""
        labels, weights = self._trained
        return dict(zip(labels, forward(weights, vectors)[1].T, strict=True))

    def examples(self) -> dict[str, list[str]]:
        by_label: dict[str, list[str]] = {}
        for line in self.examples_path.read_text(encoding="utf-8").splitlines():
            if line.startswith("[") and line.endswith("]"):
                section = by_label.setdefault(line[1:-1], [])
            elif line and not line.startswith("#"):
                section.append(line)
        return by_label

    def digest(self) -> str:
        return hashlib.sha256(repr(self.examples()).encode()).hexdigest()

    def is_up_to_date(self) -> bool:
        """Whether the weights were trained on the examples as they are now."""
        with np.load(self.weights_path) as saved:
            return str(saved["digest"]) == self.digest()

    def save(self, weights: Weights) -> None:
        halved = {name: array.astype(np.float16) for name, array in weights.items()}
        labels = list(self.examples())
        np.savez_compressed(
            self.weights_path, allow_pickle=False, labels=labels, digest=self.digest(), **halved
        )

    @cached_property
    def _trained(self) -> tuple[list[str], Weights]:
        with np.load(self.weights_path) as saved:
            names = set(saved) - {"labels", "digest"}
            return saved["labels"].tolist(), {n: saved[n].astype(np.float32) for n in names}


def forward(weights: Weights, inputs: Floats, kept: Floats | float = 1) -> tuple[Floats, Floats]:
    """The hidden layer and the probabilities. Training drops hidden units through `kept`."""
    hidden = np.maximum(inputs @ weights["hidden"] + weights["hidden_bias"], 0) * kept
    scores = hidden @ weights["output"] + weights["output_bias"]
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return hidden, odds / odds.sum(axis=-1, keepdims=True)
