"""Finds rows that lie far from the others and that a fit to the others gets wrong."""

from functools import partial
from typing import Any

import numpy as np
from scipy import special

from samplewise.core.arrays import Array, Floats
from samplewise.core.rows import Rows
from samplewise.insight.moves import ROUNDING
from samplewise.measure.rare_split import RareSplit
from samplewise.questions.explain.lab import MANY_ROWS, Lab

_MOST_SHARE = 0.2  # more rows than this are a part of the data, not an exception to it
_MOST_SHARE_FOR_CLASSES = 0.05  # no residual narrows a classifier's far rows, and dropping many changes any curve
_MOST_COLUMNS = 300  # among more inputs, every row lies about as far out as every other
_FAR = 1e-3  # a row is far out if normal features would put it that far this rarely
_GAP = 3  # or if it is in a group whose leverage is this many times that of every other row
_WRONG = 4  # times the typical error, which normal noise exceeds once in 16,000 rows
_CHUNK = 20_000  # rows to hold at once, which is 50 MB of the widest inputs


class RareRule:
    """Tells rare rows from ordinary ones. It holds no lab, since workers get a copy."""

    far: float  # the leverage, and the error, above which a row is rare
    wrong: float
    model: Any  # fitted on rows that are not far out

    def __init__(self, lab: Lab, X: Floats, shares: Floats | None) -> None:
        self._inputs, self._classifier = lab.inputs, lab.task.classifier
        self._centre = X[0] + np.average(X - X[0], axis=0, weights=shares)
        covariance = np.atleast_2d(np.cov(X - self._centre, rowvar=False, aweights=shares, ddof=0))
        scale = np.sqrt(np.where(covariance.diagonal() > 0, covariance.diagonal(), 1))
        variances, directions = np.linalg.eigh(covariance / np.outer(scale, scale))
        self.whitening = directions[:, variances > ROUNDING] / np.sqrt(variances[variances > ROUNDING]) / scale[:, None]

    def leverage(self, rows: Rows) -> Floats:
        """The hat value times the number of rows: 1 plus the squared Mahalanobis distance."""
        parts: Any = (self._inputs.matrix(rows.select(slice(i, i + _CHUNK))) for i in range(0, len(rows), _CHUNK))
        return np.concatenate([1 + np.square((X - self._centre) @ self.whitening).sum(axis=1) for X in parts])

    def errors(self, rows: Rows) -> Floats:
        """Residuals; for a classifier, 1 for each mistake."""
        predictions = np.ravel(self.model.predict(rows.features()))
        return (predictions != rows.y).astype(float) if self._classifier else rows.y - predictions

    def is_rare(self, rows: Rows) -> Array:
        """A far row on the right side can still swing a classifier, so there being far is enough."""
        rare = self.leverage(rows) > self.far
        if rare.any() and not self._classifier:
            rare[rare] = np.abs(self.errors(rows.select(np.flatnonzero(rare)))) > self.wrong
        return rare


class RareRows:
    """`mask` marks them in `Lab.population`, and `test` picks them out of any rows."""

    def __init__(self, lab: Lab, rule: RareRule) -> None:
        self.rule, self.mask = rule, rule.is_rare(lab.population)
        self.share = float(lab.frequencies[self.mask].sum())
        # A simulator's rows are new in each draw, so they need the rule. Other rows are known by position.
        self.test = rule.is_rare if lab.source.fresh_rows else partial(_is_among, lab.population.index[self.mask])
        self.split: RareSplit | None = None


def rare_rows(lab: Lab) -> RareRows | None:
    return lab.known["rare rows"] if "rare rows" in lab.known else lab.known.setdefault("rare rows", _find(lab))


def _is_among(positions: Array, rows: Rows) -> Array:
    return np.isin(rows.index, positions)


def drawn(lab: Lab, among: Array, count: int, generator: np.random.Generator) -> Rows:
    """Random rows from part of the population. Only the points of a distribution repeat."""
    positions, rows, often = np.flatnonzero(among), lab.population, lab.frequencies[among]
    if lab.source.support:
        chosen = generator.choice(positions, count, p=often / often.sum())
        return Rows(rows.X, rows.index[chosen], rows.y[chosen])
    return rows.select(generator.permutation(positions)[:count])


def _find(lab: Lab) -> RareRows | None:
    if lab.family.local or not 0 < lab.inputs.width <= _MOST_COLUMNS:
        return None
    some = lab.sample(lab.population, _CHUNK * _MOST_COLUMNS // lab.inputs.width)
    if (X := lab.inputs.matrix(some)) is None:
        return None
    rule = RareRule(lab, X, some.weights if lab.source.support else None)
    leverage = rule.leverage(lab.population)
    rule.far = _far(leverage, lab.frequencies, rule.whitening.shape[1])
    ordinary = drawn(lab, leverage <= rule.far, MANY_ROWS, np.random.default_rng(lab.main.seed))
    if leverage.max() <= rule.far or (lab.task.classifier and len(np.unique(ordinary.y)) < 2):
        return None
    rule.model = lab.fit(ordinary)
    if not lab.task.classifier:
        rule.wrong = _WRONG * np.sqrt(np.mean(rule.errors(ordinary) ** 2)) + ROUNDING * np.abs(1.0 * ordinary.y).max()
    rare = RareRows(lab, rule)
    if not 0 < rare.share <= (_MOST_SHARE_FOR_CLASSES if lab.task.classifier else 1):
        return None
    # A split puts the rare rows first, which would mislead a learner that minds the order.
    order = np.append(np.argmax(rare.mask), np.random.default_rng(0).permutation(len(rare.mask))[:MANY_ROWS])
    first, last = (lab.answers(lab.fit(lab.population.select(each)), ordinary) for each in (order, order[::-1]))
    if np.allclose(first, last):
        rare.split = RareSplit.of(lab.source, rare.test, rare.share)
    return rare


def _far(leverage: Floats, often: Floats, directions: int) -> float:
    """The leverage above which a row is far out."""
    order = np.argsort(-leverage)
    ranked = leverage[order][: np.searchsorted(np.cumsum(often[order]), _MOST_SHARE + ROUNDING, side="right") + 1]
    if len(ranked) < 2 or not directions:
        return np.inf
    far, ratios = max(1 + special.chdtri(directions, _FAR), ranked[-1] * (1 + ROUNDING)), ranked[:-1] / ranked[1:]
    if len(gaps := np.flatnonzero(ratios >= _GAP)):
        far = min(far, np.sqrt(ranked[gaps[-1]] * ranked[gaps[-1] + 1]))
    return float(far)
