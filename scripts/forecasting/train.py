"""Rebuild the forecaster's weights from the stored curves: make forecaster"""

from itertools import pairwise
from pathlib import Path

import numpy as np
from forecasting.examples import Examples, examples
from forecasting.stored import fold_of

from samplewise.insight.forecast import network

WEIGHTS = Path(network.__file__).with_name("learned") / "weights.npz"
CREDIT = "Fitted in part on LCDB 1.0 (Mohr, Viering, Loog and van Rijn, 2022). NOTICE.txt has its MIT licence."
NETWORKS, HIDDEN, STEPS, BATCH = 12, (64, 64, 64), 4_000, 256
LEARNING_RATE, WEIGHT_DECAY, DROPOUT = 4e-3, 0.3, 0.1
KINDS = {
    "race": (0.11, 0.45),
    "three": (0.11, 0.45),
    "few": (0.05, 0.45),
    "alone": (0.09, 0.45),
    "in time": (0.015, 0.45),
    "cut": (0.05, 0.1),
    "lcdb": (1.1, 0),
    "posing": (0.08, 0),
    "lcdb race": (0.05, 0.15),
    "formula": (0.07, 0),
}
"""Each kind's weight in the training, and the noise on its features in standard deviations, since tables are few."""
TAIL = 0.05
ROUND, SPREAD = 20, 2
"""The median's loss is rounded off within a twentieth of a curve's recent moves. The spread's loss counts double."""
CALIBRATED = {("race", "three"): 0.04, ("alone",): 0.05, ("lcdb",): 0.035, ("in time",): 0.05}
"""For each row of `Weights.stretch`, the kinds that set it, and the share to leave on each side of the interval.

Related curves miss together, so it takes a smaller share to keep a new collection of them near 90%.
"""


def fit(found: Examples, used: np.ndarray, networks: int = NETWORKS, steps: int = STEPS) -> network.Weights:
    """Each network leaves out its own share of the families, which then shows how wide the intervals must be."""
    labels, chances = found.labels, _chances(found.labels) * used
    hands = np.where(labels["kind"] != "formula", fold_of(labels["family"], networks, seed=1), -1)
    trained = [_trained(found, chances * (hands != k), steps, np.random.default_rng(k)) for k in range(networks)]
    layers = [np.array(layer) for layer in zip(*trained, strict=True)]
    return network.Weights(layers, _stretch(found, layers, hands, chances))


def _stretch(found: Examples, layers: list[np.ndarray], hands: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Shuffled targets are left out. They are easy to cover, and would make the intervals too narrow for the rest."""
    outputs = np.zeros((len(hands), layers[-1].shape[-1]))
    for hand in range(len(layers[0])):
        outputs[hands == hand] = network.outputs([layer[[hand]] for layer in layers], found.features[hands == hand])
    centre, below, above = lines(outputs, found.terms)
    misses, stretch = ((centre - found.falls) / (below + 1e-9), (found.falls - centre) / (above + 1e-9)), []
    chances = chances * ~found.labels["task"].str.contains("shuffled").to_numpy(bool)
    for kinds, tail in CALIBRATED.items():
        mass = (chances * found.labels["kind"].isin(kinds).to_numpy())[:, None] * np.isfinite(found.falls)
        known = mass > 0
        stretch.append([np.quantile(m[known], 1 - tail, weights=mass[known], method="inverted_cdf") for m in misses])
    return np.array(stretch)


def lines(outputs: np.ndarray, terms: np.ndarray) -> list[np.ndarray]:
    """The fall at each later size, and the spread below and above it. The last terms are the spread's."""
    return [(terms[..., -mix.shape[1] :] @ mix[..., None])[..., 0] for mix in network.mixes(outputs)]


def _chances(labels) -> np.ndarray:
    """How often to draw each example. A task with many, or a family with many tasks, counts less than in proportion."""
    of_task = labels.groupby(["kind", "task"])["task"].transform("size")
    weight = (of_task * labels.groupby(["kind", "family"])["task"].transform("nunique")) ** -0.5
    share = labels["kind"].map({kind: share for kind, (share, _) in KINDS.items()})
    return (share * weight / weight.groupby(labels["kind"]).transform("sum")).to_numpy()


def _trained(found: Examples, chances: np.ndarray, steps: int, rng: np.random.Generator) -> list[np.ndarray]:
    """One network, by AdamW."""
    batches, kinds = rng.choice(len(chances), (steps, BATCH), p=chances / chances.sum()), found.labels["kind"]
    mean, spread = (sample := found.features[batches[:50].ravel()]).mean(axis=0), sample.std(axis=0) + np.float32(0.05)
    noise = rng.standard_normal((32 * BATCH, len(mean)), np.float32)
    noisy = kinds.map({kind: size for kind, (_, size) in KINDS.items()}).to_numpy(np.float32)[:, None]
    worth = found.labels["worth"] / found.labels.groupby("kind")["worth"].transform("mean") / BATCH
    worth, real = worth.to_numpy(np.float32)[:, None], (kinds != "formula").to_numpy()[:, None]
    # Start near the average of the power laws, which are the first terms.
    start = np.repeat([0.25, 0, -0.5], [found.terms.shape[-1] - network.RAMPS, network.RAMPS, 2 * network.RAMPS])
    widths = pairwise((len(mean), *HIDDEN, len(start)))
    layers = [np.vstack([rng.normal(0, a**-0.5, (a, b)), np.zeros(b)]).astype(np.float32) for a, b in widths]
    layers[-1][:-1], layers[-1][-1] = layers[-1][:-1] / 10, start
    momentum, power = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    for step, rows in enumerate(batches):
        values = [(found.features[rows] - mean) / spread + noisy[rows] * noise[rng.integers(31 * BATCH) :][:BATCH]]
        for depth, layer in enumerate(layers[:-1]):
            values.append(np.maximum(values[-1] @ layer[:-1] + layer[-1], 0))
            if depth == 0:
                values[-1] *= (rng.random(values[-1].shape, np.float32) > DROPOUT) / np.float32(1 - DROPOUT)
        blame = worth[rows] * _gradient(values[-1] @ layers[-1][:-1] + layers[-1][-1], found, rows, real[rows])
        rate = LEARNING_RATE * min(1, (step + 1) / 50) * (1 - step / steps)
        for depth, layer in reversed(list(enumerate(layers))):
            gradient = np.vstack([values[depth].T @ blame, blame.sum(axis=0)])
            blame = (blame @ layer[:-1].T) * (values[depth] > 0) if depth else None
            momentum[depth] += 0.1 * (gradient - momentum[depth])
            power[depth] += 0.01 * (gradient**2 - power[depth])
            layer[:-1] *= 1 - rate * WEIGHT_DECAY
            layer -= rate * momentum[depth] / (np.sqrt(power[depth] / (1 - 0.99 ** (step + 1))) + 1e-7)
    layers[0][:-1] /= spread[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    return [layer.astype(np.float16).astype(np.float32) for layer in layers]


def _gradient(outputs: np.ndarray, found: Examples, rows: np.ndarray, real: np.ndarray) -> np.ndarray:
    """Of the pinball loss of the three lines. Formulas teach the median only: they would make the interval too sure."""
    terms, falls = found.terms[rows], found.falls[rows]
    centre, below, above = lines(outputs, terms)
    # A miss of the log matters in proportion to the risk that is left.
    miss, weight = np.nan_to_num(centre - falls), np.isfinite(falls) * np.exp(np.clip(-centre, -2, 0.5))
    pull = weight * np.clip(ROUND * miss / found.unit[rows, None], -1, 1)
    parts = [(pull[:, None] @ terms)[:, 0]]
    for missed, mix in zip((miss > below, -miss > above), network.mixes(outputs)[1:], strict=True):
        pull = SPREAD * weight * real * (np.float32(TAIL) - missed)
        parts.append((pull[:, None] @ terms[..., -network.RAMPS :])[:, 0] * mix)
    return np.hstack(parts)


def save(weights: network.Weights) -> None:
    layers = (layer.astype(np.float16) for layer in weights.layers)
    np.savez(WEIGHTS, *layers, stretch=weights.stretch.round(3), credit=CREDIT.encode())


if __name__ == "__main__":
    everything = examples()
    save(fit(everything, np.ones(len(everything.labels), bool)))
