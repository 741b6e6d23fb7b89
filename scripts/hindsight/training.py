"""Fits the lessons of hindsight, and calibrates them on families that were held out."""

import numpy as np
from forecasting.corpus import deal_families
from hindsight.cases import Cases
from networks import Batch, Recipe, train
from sklearn.linear_model import HuberRegressor

from samplewise.insight.hindsight.features import describe
from samplewise.insight.hindsight.lessons import FACTORS, TYPICAL_FALL, Lessons, gap_terms, split_outputs
from samplewise.insight.hindsight.standings import Standings
from samplewise.insight.networks import Networks

RECIPE = Recipe(hidden=(48, 32), steps=1_000, learning_rate=6e-3, weight_decay=1.5, dropout=0.1)
MEMBERS = 6
BATCH = 128
FEATURE_NOISE = 0.25
"""Added to each feature in training, in its standard deviations: there are only so many tables to learn from."""
BORROWED = 0.3
"""The share of the training that LCDB gets."""
TAIL = 0.05
CALIBRATED_TAILS = (0.02, 0.045)
"""Below and above. They leave about a tenth of new cases outside, and fewer below, where a miss wastes a budget."""
VIEWS = 8
SUBSETS = {
    (1, 1, 1): 0.1,
    (1, 1, 0): 0.1,
    (1, 0, 1): 0.1,
    (0, 1, 1): 0.1,
    (1, 0, 0): 0.2,
    (0, 1, 0): 0.2,
    (0, 0, 1): 0.2,
}
HIDDEN = {"train": 0.1, "variance": 0.2, "noise": 0.1, "baseline": 0.2, "features": 0.15}
"""How often a view lacks each of these, if it lacks any. As many views lack a family, or the kind of loss."""
UNKNOWN = 0.2
_ROUNDED = 0.2
"""The median's loss is a parabola up to a miss of this size, which wastes fewer of the cases."""


def fit_lessons(cases: Cases, borrowed: Cases, members: int = MEMBERS, recipe: Recipe = RECIPE) -> Lessons:
    """Each member leaves out its own share of the families, which then shows how wide intervals must be."""
    rng = np.random.default_rng(0)
    own, others = (map(np.array, zip(*_views(each, rng), strict=True)) for each in (cases, borrowed))
    features, falls = (np.hstack(parts) for parts in zip(own, others, strict=True))
    hands, weights = deal_families(cases.labels["family"], members, seed=1), cases.weights
    # Half of the training is on all three models, as the command runs them.
    views, lent = [VIEWS, *[1] * VIEWS], borrowed.weights * BORROWED / borrowed.weights.sum()
    networks, outputs = [], np.zeros((len(weights), 3 * len(FACTORS)))
    for member in range(members):
        kept = weights * (hands != member)
        chances = np.outer(views, np.append(kept * (1 - BORROWED) / kept.sum(), lent))
        networks.append(_train(features, falls, chances, recipe, rng))
        alone = Networks([layer[None] for layer in networks[-1]], np.ones(2))
        outputs[hands == member] = alone.outputs(features[0, np.flatnonzero(hands == member)])[0]
    centre, below, above = split_outputs(outputs)
    truth = falls[0, : len(weights)]
    known = np.isfinite(truth)
    mass = (weights[:, None] * known)[known]
    misses = (centre - truth) / below, (truth - centre) / above
    stretch = [_quantile(miss[known], 1 - tail, mass) for miss, tail in zip(misses, CALIBRATED_TAILS, strict=True)]
    layers = [np.array(layer) for layer in zip(*networks, strict=True)]
    return Lessons(Networks(layers, np.round(stretch, 3)), *_fit_gaps(cases))


def _views(cases: Cases, rng: np.random.Generator) -> list[tuple[np.ndarray, np.ndarray]]:
    """Features and true falls: first of all the models, then of some, and with some of what is known hidden."""
    subsets, count = np.array(list(SUBSETS), bool), len(cases.labels)
    views = []
    for view in range(VIEWS + 1):
        kept = rng.choice(subsets, count, p=list(SUBSETS.values())) | (view == 0)
        standings = _partly_hidden(cases.standings, rng) if view % 2 else cases.standings
        falls = np.arcsinh(cases.falls(kept).clip(-1, 1.5) / TYPICAL_FALL)
        views.append((describe(standings.only(kept)).astype(np.float32), falls.astype(np.float32)))
    return views


def _partly_hidden(standings: Standings, rng: np.random.Generator) -> Standings:
    count, models = standings.logs.shape[:2]
    return standings._replace(
        family=standings.family * (rng.random((count, models, 1)) > UNKNOWN),
        kind=standings.kind * (rng.random((count, 1)) > UNKNOWN),
        **{name: np.where(rng.random(count) < p, np.nan, getattr(standings, name).T).T for name, p in HIDDEN.items()},
    )


def _train(
    features: np.ndarray, falls: np.ndarray, chances: np.ndarray, recipe: Recipe, rng: np.random.Generator
) -> list[np.ndarray]:
    features, falls = features.reshape(chances.size, -1), falls.reshape(chances.size, -1)
    rows = rng.choice(chances.size, (recipe.steps, BATCH), p=chances.ravel() / chances.sum())
    noise = FEATURE_NOISE * features.std(axis=0) * rng.standard_normal((32 * BATCH, features.shape[1]), np.float32)
    known, falls, tail = np.isfinite(falls).astype(np.float32) / BATCH, np.nan_to_num(falls), np.float32(TAIL)

    def batch(step: int) -> Batch:
        def gradient(outputs: np.ndarray) -> np.ndarray:
            centre, below, above = split_outputs(outputs)
            miss = centre - falls[rows[step]]
            pulls = (
                np.clip(miss / _ROUNDED, -1, 1),
                2 * below * (tail - (miss > below)),
                2 * above * (tail - (-miss > above)),
            )
            return np.hstack([known[rows[step]] * pull for pull in pulls])

        first = rng.integers(len(noise) - BATCH)
        return features[rows[step]] + noise[first : first + BATCH], gradient

    start = np.append(np.log(FACTORS) / 2.5, np.full(2 * len(FACTORS), -0.5))
    return train(batch, features[rows[:30].ravel()], start, recipe, rng)


def _fit_gaps(cases: Cases) -> tuple[np.ndarray, float]:
    measured, noise, terms = gap_terms(cases.standings)
    pairs = (slice(None), *np.triu_indices(measured.shape[1], 1))
    today = cases.truth[..., 0]
    misses = ((today[:, :, None] - today[:, None, :] - measured) / noise)[pairs].ravel()
    terms, mass = terms[pairs].reshape(len(misses), -1), np.repeat(cases.weights, len(pairs[1]))
    fit = HuberRegressor(fit_intercept=False, alpha=1.0).fit(terms, misses, sample_weight=mass / mass.mean())
    return fit.coef_.round(3), round(_quantile(np.abs(misses - fit.predict(terms)), 1 - 2 * TAIL, mass), 3)


def _quantile(values: np.ndarray, level: float, mass: np.ndarray) -> float:
    return float(np.quantile(values, level, weights=mass, method="inverted_cdf"))
