"""Small classifiers over the encoder's vectors, each trained on one file of examples.

The file has `[label]` headings, one example a line and `#` comments. Its weights lie beside it,
and `python -m memories.backends.training FILE` makes them again. A line `@include FILE LABEL ...`
stands for those examples of another file.

A vector says little of person, tense or mood. If the file has the line `# reads wording`, its head
also sees the words that recur in the examples, which mostly carry those, and must be given texts.
"""

import hashlib
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import regex
from numpy.typing import NDArray

from memories.backends.encoder import Vectors

Floats = NDArray[np.float32]
Weights = dict[str, Floats]

WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]|\w+")
LEAST_USES = 5  # in the examples: rarer wording would be learned by heart
WORDING_WEIGHT = 0.15


class Head:
    def __init__(self, examples: Path) -> None:
        self.examples_path = examples
        self.weights_path = examples.with_suffix(".npz")

    def probabilities(self, vectors: Vectors, texts: Sequence[str] = ()) -> dict[str, Floats]:
        """For each label, one probability a vector."""
        labels, weights = self._trained
        return dict(zip(labels, forward(weights, self.inputs(vectors, texts))[1].T, strict=True))

    def inputs(self, vectors: Vectors, texts: Sequence[str]) -> Floats:
        if not (columns := self._wording_columns):
            return vectors
        wording = np.zeros((len(texts), len(columns)), np.float32)
        for row, text in zip(wording, texts, strict=True):
            row[[columns[part] for part in _wording(text) if part in columns]] = WORDING_WEIGHT
        return np.hstack([vectors, wording])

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
    def _wording_columns(self) -> dict[str, int]:
        if "# reads wording" not in self.examples_path.read_text(encoding="utf-8").splitlines():
            return {}
        texts = [text for section in self.examples().values() for text in section]
        uses = Counter(part for text in texts for part in _wording(text))
        recurring = sorted(part for part, count in uses.items() if count >= LEAST_USES)
        return {part: column for column, part in enumerate(recurring)}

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
    return hidden.astype(np.float32, copy=False), odds / odds.sum(axis=-1, keepdims=True)


def _wording(text: str) -> set[str]:
    """Its words, its pairs of words, how it starts and ends, and roughly its length."""
    words = WORD.findall(text.casefold().replace("'", "").replace("’", ""))
    pairs = map(" ".join, zip(["^", *words], [*words, "$"], strict=True))
    return {*words, *pairs, f"#{min(len(words) // 5, 5)}"}
