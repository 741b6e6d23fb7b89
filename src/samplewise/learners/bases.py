"""The basis functions that `BayesianLinear` chooses among. Column 0 of every design is the constant."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.preprocessing import PolynomialFeatures

from samplewise.core.arrays import Floats

MOST_FUNCTIONS = 3_000
_MOST_SEARCHED = 300
_DEGREES = range(10)
_BUMPS = (3, 6, 12, 24, 48)
_WIDTHS_IN_SPACINGS = (1, 2)
# With fewer rows than this per degree or bump, some basis passes through the noise by luck and wins.
_ROWS_PER_STEP = 3


@dataclass(frozen=True)
class Polynomial:
    degree: int

    def design(self, X: Floats) -> Floats:
        return PolynomialFeatures(self.degree).fit_transform(X)

    def describe(self) -> dict[str, Any]:
        return {"basis": "polynomial", "degree": self.degree}


@dataclass(frozen=True, eq=False)
class Bumps:
    centres: Floats
    width: float

    def design(self, X: Floats) -> Floats:
        bumps = np.exp(cdist(X, self.centres, "sqeuclidean") / (-2 * self.width**2))
        return np.column_stack([np.ones(len(X)), bumps])

    def describe(self) -> dict[str, Any]:
        return {"basis": "gaussian", "bumps": len(self.centres), "width": self.width}


def polynomials(X: Floats, degree: int | None) -> Iterator[Polynomial]:
    """The degree given, or else every degree that the rows support and that is cheap enough to try."""
    features = X.shape[1]
    supported = [d for d in _DEGREES if d * _ROWS_PER_STEP <= len(X)]
    cheap = [d for d in supported if d <= 1 or math.comb(features + d, d) <= _MOST_SEARCHED]
    for candidate in cheap if degree is None else [degree]:
        if math.comb(features + candidate, candidate) > MOST_FUNCTIONS:
            raise ValueError(
                f"A polynomial of degree {candidate} in {features:,} features has more than "
                f"{MOST_FUNCTIONS:,} terms. Lower the degree, use fewer features, or set basis='gaussian'."
            )
        yield Polynomial(int(candidate))


def gaussians(X: Floats, bumps: int | None, width: float | None) -> Iterator[Bumps]:
    """The number and width given, or else a few of each."""
    distinct = np.unique(X, axis=0)
    most = min(len(distinct), max(len(X) // _ROWS_PER_STEP, 1))
    counts = sorted({min(count, most) for count in _BUMPS}) if bumps is None else [bumps]
    for count in counts:
        centres = _centres(distinct, count)
        spacing = _spacing(centres, distinct)
        for candidate in [width] if width else [spacing * factor for factor in _WIDTHS_IN_SPACINGS]:
            yield Bumps(centres, float(candidate))


def _centres(distinct: Floats, count: int) -> Floats:
    if distinct.shape[1] == 1 and count > 1:
        return np.linspace(distinct[0], distinct[-1], count)
    if count >= len(distinct):
        return distinct
    from sklearn.cluster import KMeans  # slow to load, and seldom needed

    return KMeans(count, n_init=1, max_iter=20, random_state=0).fit(distinct).cluster_centers_


def _spacing(centres: Floats, distinct: Floats) -> float:
    """The mean distance from a centre to its nearest neighbour; for a lone centre, to the rows."""
    if len(centres) == 1:
        return float(cdist(centres, distinct).mean()) or 1.0
    return float(np.partition(cdist(centres, centres), 1)[:, 1].mean()) or 1.0
