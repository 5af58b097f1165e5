"""Train heads on their examples: `python -m memories.backends.training EXAMPLES.txt ...`"""

import os
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memories.backends import encoder
from memories.backends.heads import Floats, Head, Weights, forward

NETWORKS = 3  # averaged, since each alone is sure of some nonsense
HIDDEN = 64
STEPS = 2500
BATCH = 64
LEARNING_RATE = 0.005
DECAY = 0.02
DROPOUT = 0.3
NOISE = 0.03  # about the distance between a sentence and its translation


def train(head: Head) -> None:
    sections = head.examples().values()
    # As messages are read: whether people end a sentence with a full stop says nothing.
    texts = [text.rstrip(".!。！।") for section in sections for text in section]
    labels = np.repeat(np.arange(len(sections)), [len(section) for section in sections])
    inputs = head.inputs(encoder.encode(texts), texts)
    head.save(averaged([fit(inputs, labels, seed) for seed in range(NETWORKS)]))


def averaged(networks: list[Weights]) -> Weights:
    """One wider network, whose scores are the mean of theirs."""
    parts = {name: [network[name] for network in networks] for name in networks[0]}
    return {
        "hidden": np.hstack(parts["hidden"]),
        "hidden_bias": np.hstack(parts["hidden_bias"]),
        "output": np.vstack(parts["output"]) / len(networks),
        "output_bias": np.mean(parts["output_bias"], axis=0),
    }


def fit(inputs: Floats, labels: NDArray[np.intp], seed: int) -> Weights:
    """One hidden layer, by AdamW."""
    random = np.random.default_rng(seed)
    targets = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    weights = {
        "hidden": random.standard_normal((inputs.shape[1], HIDDEN), np.float32) * 0.1,
        "hidden_bias": np.zeros(HIDDEN, np.float32),
        "output": random.standard_normal((HIDDEN, targets.shape[1]), np.float32) * 0.1,
        "output_bias": np.zeros(targets.shape[1], np.float32),
    }
    mean = {name: np.zeros_like(array) for name, array in weights.items()}
    square = {name: np.zeros_like(array) for name, array in weights.items()}
    for step in range(1, STEPS + 1):
        rows = random.integers(len(inputs), size=BATCH)
        noisy = inputs[rows] + NOISE * random.standard_normal((BATCH, inputs.shape[1]), np.float32)
        kept = (random.random((BATCH, HIDDEN)) > DROPOUT).astype(np.float32) / (1 - DROPOUT)
        hidden, probabilities = forward(weights, noisy, kept)
        error = (probabilities - targets[rows]) / BATCH
        hidden_error = (error @ weights["output"].T) * kept * (hidden > 0)
        gradients = {
            "hidden": noisy.T @ hidden_error,
            "hidden_bias": hidden_error.sum(axis=0),
            "output": hidden.T @ error,
            "output_bias": error.sum(axis=0),
        }
        rate = LEARNING_RATE * min(step / 100, 1 - step / STEPS)
        for name, gradient in gradients.items():
            mean[name] += 0.1 * (gradient - mean[name])
            square[name] += 0.01 * (gradient**2 - square[name])
            direction = mean[name] / (np.sqrt(square[name]) + 1e-8)
            weights[name] -= rate * (direction + DECAY * weights[name])
    return weights


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "console.settings")
    for path in sys.argv[1:]:
        train(Head(Path(path)))
