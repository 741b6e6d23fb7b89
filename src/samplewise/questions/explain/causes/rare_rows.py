"""Finds rows that lie far from the others and that a fit to the others gets wrong."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from scipy import special

from samplewise.core.arrays import Array, Floats
from samplewise.core.rows import Rows
from samplewise.insight.moves import ROUNDING
from samplewise.measure.rare_split import RareSplit
from samplewise.questions.explain.inputs import Inputs
from samplewise.questions.explain.lab import Lab

_MOST_SHARE = 0.2  # more rows than this are a part of the data, not an exception to it
_MOST_SHARE_FOR_CLASSES = 0.05  # no residual narrows a classifier's far rows, and dropping many changes any curve
_MOST_COLUMNS = 300  # among more inputs, every row lies about as far out as every other
_FAR = 1e-3  # a row is far out if normal features would put it that far this rarely
_GAP = 3  # or if it is in a group whose leverage is this many times that of every other row
_WRONG = 4  # times the typical error, which normal noise exceeds once in 16,000 rows
_CHUNK, _MOST_CELLS = 20_000, 2_000_000  # rows and numbers to hold at once
_NO_SPREAD = 1e-10  # a direction of the standardised inputs with less variance is rounding
ORDINARY_ROWS = 2_000  # enough for a fit to them to stand for its limit


@dataclass(frozen=True, eq=False)
class RareRule:
    """Tells rare rows from ordinary ones. `model` was fitted on rows that are not far out."""

    inputs: Inputs
    centre: Floats
    whitening: Floats
    far: float = np.inf
    model: Any = None
    wrong: float = -np.inf

    def leverage(self, rows: Rows) -> Floats:
        """The hat value times the number of rows: 1 plus the squared Mahalanobis distance."""
        parts = []
        for start in range(0, len(rows), _CHUNK):
            X = self.inputs.matrix(rows.select(slice(start, start + _CHUNK)))
            if X is None:
                raise ValueError("some features are not finite")
            parts.append(1 + np.square((X - self.centre) @ self.whitening).sum(axis=1))
        return np.concatenate(parts)

    def errors(self, rows: Rows, classifier: bool) -> Floats:
        """Residuals; for a classifier, 1 for each mistake."""
        predictions = np.ravel(self.model.predict(rows.features()))
        return (predictions != rows.y).astype(float) if classifier else rows.y - predictions

    def is_rare(self, rows: Rows) -> Array:
        rare = self.leverage(rows) > self.far
        # A far row on the right side can still swing a classifier, so there being far is enough.
        if np.isfinite(self.wrong) and rare.any():
            rare[rare] = np.abs(self.errors(rows.select(np.flatnonzero(rare)), False)) > self.wrong
        return rare


@dataclass(frozen=True, eq=False)
class RareRows:
    """`mask` and `leverage` have one entry per row of `Lab.population`. `test` picks them out of any rows."""

    rule: RareRule
    mask: Array
    leverage: Floats
    share: float
    test: Callable[[Rows], Array]
    split: RareSplit | None


_FOUND: "WeakKeyDictionary[Lab, RareRows | None]" = WeakKeyDictionary()


def rare_rows(lab: Lab) -> RareRows | None:
    if lab not in _FOUND:
        _FOUND[lab] = _find(lab)
    return _FOUND[lab]


def _is_among(positions: Array, rows: Rows) -> Array:
    return np.isin(rows.index, positions)


def frequencies(lab: Lab) -> Floats:
    """How often each row of the population is drawn."""
    rows = lab.population
    by_point = lab.source.support and rows.weights is not None
    return np.asarray(rows.weights) if by_point else np.full(len(rows), 1 / len(rows))


def drawn(lab: Lab, among: Array, count: int, generator: np.random.Generator) -> Rows:
    """Random rows from part of the population, with repeats only where it is small or weighted."""
    positions, rows = np.flatnonzero(among), lab.population
    if lab.source.support:
        probabilities = frequencies(lab)[positions]
        chosen = generator.choice(positions, count, p=probabilities / probabilities.sum())
        return Rows(rows.X, rows.index[chosen], rows.y[chosen])
    return rows.select(generator.choice(positions, min(count, len(positions)), replace=False))


def _find(lab: Lab) -> RareRows | None:
    rows, often = lab.population, frequencies(lab)
    if lab.family.local or not 0 < lab.inputs.width <= _MOST_COLUMNS:
        return None
    some = np.random.default_rng(lab.main.seed).permutation(len(rows))[: max(_CHUNK, _MOST_CELLS // lab.inputs.width)]
    if (X := lab.inputs.matrix(rows.select(some))) is None:
        return None
    rule = RareRule(lab.inputs, *_whitening(X, often[some] / often[some].sum()))
    leverage = rule.leverage(rows)
    far = _far(leverage, often, rule.whitening.shape[1])
    if not (leverage > far).any():
        return None
    ordinary = drawn(lab, leverage <= far, ORDINARY_ROWS, np.random.default_rng(lab.main.seed))
    if lab.task.classifier and len(np.unique(ordinary.y)) < 2:
        return None
    rule = replace(rule, far=far, model=lab.fit(ordinary))
    if not lab.task.classifier:
        typical = np.sqrt(np.mean(rule.errors(ordinary, False) ** 2))
        rule = replace(rule, wrong=_WRONG * typical + ROUNDING * np.abs(rows.y.astype(float)).max())
    mask = rule.is_rare(rows)
    if not 0 < (share := float(often[mask].sum())) <= (_MOST_SHARE_FOR_CLASSES if lab.task.classifier else 1):
        return None
    # A simulator's rows are new in each draw, so they need the rule. Other rows are known by position.
    test = rule.is_rare if lab.source.fresh_rows else partial(_is_among, rows.index[mask])
    return RareRows(rule, mask, leverage, share, test, RareSplit.of(lab.source, test, share))


def _whitening(X: Floats, shares: Floats) -> tuple[Floats, Floats]:
    centre = X[0] + shares @ (X - X[0])
    scale = np.sqrt(shares @ (X - centre) ** 2)
    scale[scale == 0] = 1
    scaled = (X - centre) / scale
    variances, directions = np.linalg.eigh(scaled.T @ (scaled * shares[:, None]))
    kept = variances > _NO_SPREAD
    return centre, directions[:, kept] / np.sqrt(variances[kept]) / scale[:, None]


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
