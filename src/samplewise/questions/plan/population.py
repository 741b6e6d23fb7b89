"""The population that a plan assumes, and how good any fit is on it. All by quadrature, with no test rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import brentq
from scipy.special import expit, xlogy

from samplewise.core.arrays import Array, Floats
from samplewise.paths.logistic.descent import Descent
from samplewise.paths.logistic.objective import Binomial
from samplewise.sources.simulator import Simulator

_REACH = 7.0
"""Standard deviations. Beyond them lies a share of 1e-12."""
FINE_STEP = 0.004
"""For sums with a kink or a running total, whose error falls only as the square of the step."""
_TABLED_ANGLES = 25


def normal_nodes(step: float, reach: float = _REACH) -> tuple[Floats, Floats]:
    """Points and weights for a mean over a standard normal. Even steps follow a steep sigmoid; Gauss's do not."""
    count = int(np.ceil(reach / step))
    points = step * np.arange(-count, count + 1, dtype=np.float64)
    weights = np.exp(-(points**2) / 2)
    return points, weights / weights.sum()


class Fits(NamedTuple):
    """Logistic models. Normal features look alike in all directions, so three numbers say all about each.

    Attributes:
        signal: The coefficients' part along the true ones. NaN if the rows were separated, so that no fit exists.
        noise: The length of the rest.
    """

    intercept: Floats
    signal: Floats
    noise: Floats


@dataclass(frozen=True)
class Population:
    """Independent standard normal features with equal effects. The true log odds are `intercept + spread·z`."""

    features: int
    intercept: float
    spread: float

    @classmethod
    def matching(cls, features: int, prevalence: float, auc: float) -> "Population":
        z, weights = normal_nodes(FINE_STEP)

        def intercept(spread: float) -> float:
            return brentq(lambda value: expit(value + spread * z) @ weights - prevalence, -500, 500)

        def excess_auc(spread: float) -> float:
            events = expit(intercept(spread) + spread * z) * weights
            others = weights - events
            return events @ (others.cumsum() - others / 2) / (prevalence * (1 - prevalence)) - auc

        spread = brentq(excess_auc, 1e-3, 50)
        return cls(features, intercept(spread), spread)

    def risk(self, z: Floats) -> Floats:
        return expit(self.intercept + self.spread * z)

    def position(self, X: Floats) -> Floats:
        """Each row's z."""
        return X @ np.full(self.features, self.features**-0.5)

    def simulator(self) -> Simulator:
        def risk_population(n: int, generator: np.random.Generator) -> tuple[Floats, Array]:
            X = generator.standard_normal((n, self.features))
            return X, (generator.random(n) < self.risk(self.position(X))).astype(np.int64)

        return Simulator(risk_population)

    @cached_property
    def nodes(self) -> tuple[Floats, Floats]:
        """Close enough for a relative error of about 1e-7 in the mean of a sigmoid of z."""
        return normal_nodes(min(0.5, 1.1 / self.spread))

    @cached_property
    def information(self) -> Floats:
        """One row's Fisher information on the intercept and the signal. Any other direction has the intercept's."""
        z, weights = self.nodes
        design, risk = np.stack([np.ones_like(z), z]), self.risk(z)
        return (design * weights * risk * (1 - risk)) @ design.T

    @property
    def cox_snell(self) -> float:
        """The R² of the true model: 1 − exp(−2 × its gain in mean log likelihood)."""
        z, weights = self.nodes

        def likelihood(risk: Floats) -> Floats:
            return xlogy(risk, risk) + xlogy(1 - risk, 1 - risk)

        return float(-np.expm1(-2 * (likelihood(self.risk(z)) @ weights - likelihood(self.risk(z) @ weights))))

    def slopes(self, fits: Fits) -> Floats:
        """The coefficient of a logistic regression of all outcomes on each fit's log odds; 0 where none exists."""
        length = np.hypot(fits.signal, fits.noise)
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.nan_to_num(self._damping(fits.noise / length) * self.spread * fits.signal / length**2)

    def errors(self, fits: Fits) -> Floats:
        """Each fit's mean absolute distance from the true probabilities; NaN where no fit exists."""
        z, weights = normal_nodes(min(0.1, 0.25 / self.spread), reach=5.5)
        scores, truth = fits.intercept[:, None] + fits.signal[:, None] * z, self.risk(z)
        errors = np.zeros(len(scores))
        for across, share in zip(*normal_nodes(0.4, reach=4.0), strict=True):
            errors += share * np.abs(expit(scores + fits.noise[:, None] * across) - truth) @ weights
        return errors

    @cached_property
    def _damping(self) -> CubicSpline:
        """By the sine of a fit's angle to the truth: how far the signal that it misses flattens the rest."""
        z, weights = self.nodes
        design, labels = np.column_stack([np.ones(2 * len(z)), np.tile(z, 2)]), np.repeat([0, 1], len(z))
        # The least angles matter most, and the right angle itself gives 0 / 0.
        sines = 0.9999 * np.linspace(0, 1, _TABLED_ANGLES) ** 1.5
        found, factors = np.array([[self.intercept, self.spread]]), []
        for sine, cosine in zip(sines, np.sqrt(1 - sines**2), strict=True):
            risk = np.minimum(self.risk(cosine * z[:, None] + sine * z) @ weights, 1)  # the sum can round up
            objective = Binomial(design, labels, np.concatenate([weights * (1 - risk), weights * risk]), np.zeros(2))
            solved = Descent().minimise(objective, found, 1e-7 * self.information[0, 0])
            assert solved is not None
            found = solved
            factors.append(found[0, 1] / (self.spread * cosine))
        return CubicSpline(sines, factors)
