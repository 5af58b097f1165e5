"""Small classifiers over the encoder's vectors, each trained on one file of examples.

The file has `[label]` headings, one example a line and `#` comments. A line
`@include FILE LABEL ...` stands for those examples of another file. The weights lie beside it, and
`python -m tools.train_heads FILE` makes them again.

A vector says little of person, tense or mood. If the file has the line `# reads wording`, its head
also sees the words that recur in the examples, which mostly carry those, and must be given texts.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import ClassVar
from weakref import WeakSet

import numpy as np
import regex
from numpy.typing import NDArray

from memories.backends.encoder import Vectors
from memories.language.terms import UNSPACED

Floats = NDArray[np.float32]
Weights = dict[str, Floats]

WORD = regex.compile(rf"[{UNSPACED}]|\w+")
WORDING_WEIGHT = 0.15
LAYERS = ("hidden", "hidden_bias", "output", "output_bias")


class Head:
    every: ClassVar[WeakSet["Head"]] = WeakSet()

    def __init__(self, examples: Path) -> None:
        self.every.add(self)
        self.examples_path = examples
        self.weights_path = examples.with_suffix(".npz")

    def probabilities(self, vectors: Vectors, texts: Sequence[str] = ()) -> dict[str, Floats]:
        """For each label, one probability a vector."""
        labels, columns, weights = self.trained
        return dict(zip(labels, forward(weights, inputs(vectors, texts, columns)).T, strict=True))

    def examples(self) -> dict[str, list[str]]:
        by_label: dict[str, list[str]] = {}
        for line in self.examples_path.read_text(encoding="utf-8").splitlines():
            if line.startswith("[") and line.endswith("]"):
                section = by_label.setdefault(line[1:-1], [])
            elif line.startswith("@include "):
                _, path, *labels = line.split()
                others = Head(self.examples_path.parent / path).examples()
                section += [text for label in labels for text in others[label]]
            elif line and not line.startswith("#"):
                section.append(line)
        return by_label

    @cached_property
    def trained(self) -> tuple[list[str], dict[str, int], Weights]:
        with np.load(self.weights_path) as saved:
            columns = {part: column for column, part in enumerate(saved["wording"].tolist())}
            weights = {name: saved[name].astype(np.float32) for name in LAYERS}
            return saved["labels"].tolist(), columns, weights


def inputs(vectors: Vectors, texts: Sequence[str], columns: Mapping[str, int]) -> Floats:
    """Each vector, followed by a column for each piece of wording that the head knows."""
    if not columns:
        return vectors
    found = np.zeros((len(texts), len(columns)), np.float32)
    for row, text in zip(found, texts, strict=True):
        row[[columns[part] for part in wording(text) if part in columns]] = WORDING_WEIGHT
    return np.hstack([vectors, found])


def forward(weights: Weights, rows: Floats) -> Floats:
    hidden = np.maximum(rows @ weights["hidden"] + weights["hidden_bias"], 0)
    scores = hidden @ weights["output"] + weights["output_bias"]
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def wording(text: str) -> set[str]:
    """Its words, its pairs of words, how it starts and ends, and roughly its length."""
    words = WORD.findall(text.casefold().replace("'", "").replace("’", ""))
    pairs = map(" ".join, zip(["^", *words], [*words, "$"], strict=True))
    return {*words, *pairs, f"#{min(len(words) // 5, 5)}"}
