"""Trains one small network with AdamW, on whatever loss the caller gives the gradient of."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from samplewise.insight.networks import WEIGHT_UNIT, Networks

Batch = tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]
"""Features, and the function from the network's outputs on them to the gradient of the loss."""


class Recipe(NamedTuple):
    hidden: tuple[int, ...]
    steps: int
    learning_rate: float
    weight_decay: float
    dropout: float


def train(
    batch: Callable[[int], Batch], sample: np.ndarray, start: np.ndarray, recipe: Recipe, rng: np.random.Generator
) -> list[np.ndarray]:
    """Layers, rounded as they are stored. `sample` sets the features' scale, and `start` the first outputs."""
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + np.float32(0.05)
    layers = _fresh_layers((len(mean), *recipe.hidden, len(start)), start, rng)
    momentum, power = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    for step in range(recipe.steps):
        features, gradient_of = batch(step)
        values = [(features - mean) / spread]
        for depth, layer in enumerate(layers[:-1]):
            values.append(np.maximum(values[-1] @ layer[:-1] + layer[-1], 0))
            if depth == 0:
                kept = rng.random(values[-1].shape, np.float32) > recipe.dropout
                values[-1] *= kept / np.float32(1 - recipe.dropout)
        blame = gradient_of(values[-1] @ layers[-1][:-1] + layers[-1][-1])
        # A short warm-up, then a linear decay.
        rate = recipe.learning_rate * min(1, (step + 1) / 50) * (1 - step / recipe.steps)
        for depth in reversed(range(len(layers))):
            gradient = np.vstack([values[depth].T @ blame, blame.sum(axis=0)])
            if depth:
                blame = (blame @ layers[depth][:-1].T) * (values[depth] > 0)
            momentum[depth] += 0.1 * (gradient - momentum[depth])
            power[depth] += 0.01 * (gradient**2 - power[depth])
            layers[depth][:-1] *= 1 - rate * recipe.weight_decay
            layers[depth] -= rate * momentum[depth] / (np.sqrt(power[depth] / (1 - 0.99 ** (step + 1))) + 1e-7)
    # Fold the scaling of the features into the first layer.
    layers = [layer.astype(float) for layer in layers]
    layers[0][:-1] /= spread[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    return [np.rint(layer / WEIGHT_UNIT) * WEIGHT_UNIT for layer in layers]


def _fresh_layers(widths: tuple[int, ...], start: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    layers = [np.vstack([rng.normal(0, a**-0.5, (a, b)), np.zeros(b)]) for a, b in pairwise(widths)]
    layers[-1] *= 0.1
    layers[-1][-1] = start
    return [layer.astype(np.float32) for layer in layers]


def as_plain(networks: Networks) -> dict:
    """What `Networks.from_plain` reads."""
    layers = [np.rint(layer / WEIGHT_UNIT).astype(int).tolist() for layer in networks.layers]
    return {"stretch": networks.stretch.tolist(), "layers": layers}
