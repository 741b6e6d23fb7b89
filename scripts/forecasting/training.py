"""Trains an ensemble on the pinball loss of its three lines, and calibrates it on families held out."""

from functools import partial
from typing import NamedTuple

import numpy as np
from forecasting.corpus import Record, deal_families
from forecasting.examples import AS_MEASURED, FORMULA, Examples
from networks import Batch, Recipe, train

from samplewise.insight.forecast.features import CENTRE_TERMS, SPREAD_TERMS, describe
from samplewise.insight.forecast.network import split_outputs
from samplewise.insight.forecast.window import Windows
from samplewise.insight.networks import Networks

RECIPE = Recipe(hidden=(64, 64, 64), steps=2_500, learning_rate=4e-3, weight_decay=0.3, dropout=0.1)
BATCH = 256
FORMULA_SHARE = 0.05
TAIL = 0.05
# What a curve may lack, and how often training hides it.
VIEWS = {
    ("train", "jitter", "variance"): 0.35,
    ("jitter", "variance"): 0.3,
    ("train", "variance"): 0.05,
    ("variance",): 0.1,
    (): 0.2,
}


class Tensors(NamedTuple):
    """The examples in single precision. `features` has one slice per view."""

    features: np.ndarray
    centre_terms: np.ndarray
    spread_terms: np.ndarray
    changes: np.ndarray
    weights: np.ndarray
    scale: np.ndarray
    real: np.ndarray


def fit_ensemble(
    examples: Examples, records: list[Record], importance: np.ndarray, members: int, steps: int = RECIPE.steps
) -> Networks:
    """Each member leaves out its own share of the families, which then shows how wide intervals must be."""
    real = examples.kind != FORMULA
    used = np.unique(examples.record[real])
    hands = np.full(len(records), -1)
    hands[used] = deal_families([records[i].family for i in used], members, seed=1)
    hand = np.where(real, hands[examples.record], -1)
    probability = _probabilities(examples, importance)
    tensors = _tensors(examples)
    networks, misses, masses = [], [], []
    for member in range(members):
        networks.append(_train(tensors, probability * (hand != member), steps, np.random.default_rng(member)))
        held_out = np.flatnonzero((hand == member) & (examples.kind == AS_MEASURED))
        for view in range(2):
            misses.append(_misses(networks[-1], tensors, view, held_out))
            in_reach = examples.weights[held_out] * (np.abs(examples.octaves[held_out] - 2.75) < 1.8)
            masses.append(in_reach * probability[held_out, None])
    miss, mass = np.concatenate(misses, axis=1).reshape(2, -1), np.concatenate(masses).ravel()
    stretch = np.array([np.quantile(side, 1 - TAIL, weights=mass, method="inverted_cdf") for side in miss])
    return Networks([np.array(layer) for layer in zip(*networks, strict=True)], stretch.astype(float).round(3))


def _probabilities(examples: Examples, importance: np.ndarray) -> np.ndarray:
    """How often to draw each example. A long curve gives many, so each of them counts for less."""
    real = examples.kind != FORMULA
    record = examples.record[real]
    probability = np.full(len(real), FORMULA_SHARE / max((~real).sum(), 1))
    probability[real] = importance[record] / np.sqrt(np.bincount(record)[record])
    probability[real] *= (1 - FORMULA_SHARE) / probability[real].sum()
    return probability


def _tensors(examples: Examples) -> Tensors:
    windows = examples.windows
    features = [describe(_without(windows, hidden)).features.astype(np.float32) for hidden in VIEWS]
    description = describe(windows)
    # Errors count in units of the curve's own moves, or the few wild curves would decide everything.
    level = np.nan_to_num(windows.level, nan=0.3)
    weights = examples.weights * (level / (level * description.scale + 0.003) ** 0.9)[:, None]
    parts = (
        features,
        *description.terms(examples.octaves),
        examples.changes - windows.shift[:, None],
        weights / weights.mean(),
        description.scale[:, None],
        (examples.kind != FORMULA)[:, None],
    )
    return Tensors(*(np.asarray(part, np.float32) for part in parts))


def _without(windows: Windows, names: tuple[str, ...]) -> Windows:
    return windows._replace(**{name: np.full_like(getattr(windows, name), np.nan) for name in names})


def _train(tensors: Tensors, probability: np.ndarray, steps: int, rng: np.random.Generator) -> list[np.ndarray]:
    rows = rng.choice(len(probability), (steps, BATCH), p=probability / probability.sum())
    views = rng.choice(len(VIEWS), (steps, BATCH), p=list(VIEWS.values()))

    def batch(step: int) -> Batch:
        return tensors.features[views[step], rows[step]], partial(_loss_gradient, tensors=tensors, rows=rows[step])

    # Start near the average of the power laws, which are the first terms.
    start = np.repeat([0.25, 0, -0.5], [CENTRE_TERMS - SPREAD_TERMS, SPREAD_TERMS, 2 * SPREAD_TERMS])
    sample = tensors.features[views[:100].ravel(), rows[:100].ravel()]
    return train(batch, sample, start, RECIPE._replace(steps=steps), rng)


def _lines(outputs: np.ndarray, tensors: Tensors, rows: np.ndarray) -> list[np.ndarray]:
    """The forecast at each later point, and the spread below and above it."""
    terms = (tensors.centre_terms[rows], *[tensors.spread_terms[rows]] * 2)
    return [(part @ mix[..., None])[..., 0] for part, mix in zip(terms, split_outputs(outputs), strict=True)]


def _loss_gradient(outputs: np.ndarray, tensors: Tensors, rows: np.ndarray) -> np.ndarray:
    centre, below, above = _lines(outputs, tensors, rows)
    error = centre - tensors.changes[rows]
    # An error of the log matters in proportion to the risk.
    weights = tensors.weights[rows] * np.exp(np.clip(centre, -2, 0.5)) / BATCH
    of_centre = weights * np.clip(20 * error / tensors.scale[rows], -1, 1)
    # Formulas teach the forecast only: they would make its interval too sure.
    weights *= tensors.real[rows]
    of_spreads = (weights * (np.float32(TAIL) - missed) for missed in (error > below, -error > above))
    spread_terms = tensors.spread_terms[rows]
    spreads = zip(of_spreads, split_outputs(outputs)[1:], strict=True)
    return np.hstack(
        [
            (of_centre[:, None] @ tensors.centre_terms[rows])[:, 0],
            *((pull[:, None] @ spread_terms)[:, 0] * mix for pull, mix in spreads),
        ]
    )


def _misses(layers: list[np.ndarray], tensors: Tensors, view: int, rows: np.ndarray) -> np.ndarray:
    """How many spreads below and above the forecast each later point lies."""
    outputs = Networks([layer[None] for layer in layers], np.ones(2)).outputs(tensors.features[view, rows])[0]
    centre, below, above = _lines(outputs, tensors, rows)
    error = centre - tensors.changes[rows]
    return np.array([error / (below + 1e-12), -error / (above + 1e-12)])
