"""Noise-free curves from formulas.

Measured curves are never that clean, but exact ones are. These also show the networks how a curve settles at
distances that few tables reach.
"""

import numpy as np

import samplewise as sw
from samplewise.insight.forecast.history import FEWEST_POINTS, History, read_history


def draw_formula(error_rate: bool, rng: np.random.Generator) -> tuple[History, History]:
    """The points to show, and later ones."""
    while True:
        last = 2 ** rng.uniform(6, 16)
        shown = np.unique(np.ceil(last * _grid(rng)))
        sizes = np.append(shown, np.ceil(last * 2 ** np.sort(np.geomspace(0.5, 12, 8) * rng.uniform(0.9, 1.1, 8))))
        level = np.exp(rng.uniform(np.log(0.01), np.log(0.5)))
        share = min(np.exp(rng.uniform(np.log(0.01), 0.3)) if rng.random() < 0.4 else rng.uniform(0, 1.15), 1)
        excess = level * share * _decay(sizes / last, rng)
        floor = level * (1 - share)
        train = np.maximum(floor - rng.uniform(0, 1.2) * excess, 0) * rng.choice([0, 1, 1, rng.random()])
        if len(shown) >= FEWEST_POINTS and not (error_rate and floor + excess[0] > 1):
            break
    loss = "zero-one" if error_rate else "squared"
    whole = read_history(sw.Curve.from_points(sizes, floor + excess, train_risk=train, loss=loss))
    return whole.part(slice(len(shown))), whole.part(slice(len(shown), None))


def _grid(rng: np.random.Generator) -> np.ndarray:
    points = round(np.exp(rng.uniform(np.log(FEWEST_POINTS), np.log(24))))
    if rng.random() < 0.2:
        return np.linspace(rng.choice([0.1, 1 / points]), 1, points)
    return np.geomspace(2 ** -rng.uniform(2, 9), 1, points)


def _decay(x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A falling function of the size `x`, which is 1 at x = 1."""
    rate, other = np.exp(rng.uniform(np.log(0.2), np.log(1.3), 2))
    family = rng.random()
    if family < 0.7:
        return x**-rate
    if family < 0.8:
        return (x**-rate + x**-other) / 2
    if family < 0.95:
        offset = x[0] * rng.uniform(-0.9, 2)
        return ((x + offset) / (1 + offset)) ** -rate
    return np.exp(4 * other * (1 - x))
