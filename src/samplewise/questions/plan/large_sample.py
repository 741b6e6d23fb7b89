"""What fits look like with many rows, as a function of a sample's luck.

With a fixed ratio of features to rows, the coefficients of a logistic regression settle at values that solve four
equations in one row's loss (after Sur and Candès, 2019). Around those values a fit varies as the classical theory says.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.optimize import root
from scipy.special import expit, gammaincinv, ndtri
from scipy.stats import qmc

from samplewise.core.arrays import Floats
from samplewise.questions.plan.population import Fits, Population, normal_nodes

_LUCK_CASES = 2**15
SHARE_ERROR = 0.0002
"""The standard error of a share of that many Sobol points, measured over seeds."""
_NOISE_RATIO = 1.25
"""From one entry of the table of limits to the next: near enough for each to be solved from the one before."""
_LOWEST_SLOPE = 0.25
"""The table of limits ends at fits this poor. A little further on, rows are separated and no fit exists."""
_MOST_NEWTON_STEPS = 50


class Luck(NamedTuple):
    """How a sample differs from the population, in three independent numbers whose distributions are known.

    Attributes:
        level: Standard normal: more events than expected.
        signal: Standard normal: a stronger signal than the true one.
        noise: χ² with one degree of freedom less than there are features: signal in the other directions.
    """

    level: Floats
    signal: Floats
    noise: Floats


class LargeSample:
    def __init__(self, population: Population, generator: np.random.Generator) -> None:
        self.population = population
        signal, noise, level = qmc.Sobol(3, seed=generator).random(_LUCK_CASES).T.clip(1e-9)
        others = population.features - 1
        # Equally likely cases that cover every kind of sample. So does any first 2ᵏ of them.
        self._all_luck = Luck(ndtri(level), ndtri(signal), 2 * gammaincinv(others / 2, noise) if others else 0 * noise)
        (z, weights), information = population.nodes, population.information
        design, risk, inverse = np.stack([np.ones_like(z), z]), population.risk(z), np.linalg.inv(information)
        self._weight, self._centre = information[0, 0], information[0, 1] / information[0, 0]
        self._deviation = np.sqrt(inverse[1, 1])
        third = weights * risk * (1 - risk) * (1 - 2 * risk)
        influence, leverage = inverse[1] @ design, (design * (inverse @ design)).sum(axis=0)
        # The bias and skew of the signal, were it fitted alone: the terms in 1 / rows.
        self._bias = -third @ (influence * leverage) / 2
        self._skew = -third @ influence**3 / (3 * inverse[1, 1])
        # A stronger signal at the same prevalence leaves fewer rows in doubt, and so less information.
        self._thinning = -third @ (z - self._centre) / self._weight

    def fits(self, rows: float, luck: Luck | None = None) -> Fits:
        """The fits to samples with this luck; by default to every kind of sample."""
        level, signal, noise = luck or self._all_luck
        shift = self._deviation * signal / np.sqrt(rows) + (self._bias + self._skew * (signal**2 - 1)) / rows
        crowding = np.minimum(noise / rows * np.exp(np.clip(self._thinning * shift, -3, 3)), self._limits.x[-1])
        intercept, strength, inflation = self._limits(crowding).T
        offset = level / np.sqrt(rows * self._weight) - self._centre * shift
        length = inflation * np.sqrt(crowding / self._weight)
        return Fits(intercept + inflation * offset, strength + inflation * shift, length)

    def share(self, rows: float, slope: float) -> float:
        """The share of fits whose calibration slope is at least `slope`."""
        return float(np.mean(self.population.slopes(self.fits(rows)) >= slope))

    @property
    def fewest_rows(self) -> float:
        """With fewer, a typical fit lies beyond the table of limits."""
        return max((self.population.features - 1) / self._limits.x[-1], self.population.features + 2)

    @cached_property
    def _limits(self) -> PchipInterpolator:
        """By features per row: the intercept, the signal, and the factor on every classical standard error."""
        population = self.population
        table = [(0.0, population.intercept, population.spread, 1.0)]
        noise, slope = 0.1 * min(population.spread, 1), 1.0
        unknowns, step = np.array([population.intercept, population.spread, 0.0]), np.zeros(3)
        while slope > _LOWEST_SLOPE:
            found, crowding = self._settle(noise, unknowns + _NOISE_RATIO * step)
            table.append((crowding, found[0], found[1], noise * np.sqrt(self._weight / crowding)))
            slope = population.slopes(Fits(found[:1], found[1:2], np.array([noise])))[0]
            unknowns, step, noise = found, found - unknowns, noise * _NOISE_RATIO
        columns = np.array(table)
        return PchipInterpolator(columns[:, 0], columns[:, 1:])

    def _settle(self, noise: float, start: Floats) -> tuple[Floats, float]:
        """The intercept, the signal and log(leverage / noise²) of fits with this noise; and their features per row."""
        (z, along), (other, across) = self.population.nodes, normal_nodes(min(0.8, 1.5 / noise), reach=5.5)
        labels, risk = np.array([0.0, 1.0])[:, None, None], self.population.risk(z)
        weights = np.stack([along * (1 - risk), along * risk])[:, :, None] * across / self._weight

        def moments(unknowns: Floats) -> Floats:
            leverage = noise**2 * np.exp(unknowns[2])
            unseen = unknowns[0] + unknowns[1] * z[:, None] + noise * other
            misses = expit(_pulled(unseen + leverage * labels, leverage)) - labels
            terms = (1, z[:, None], other / noise, misses * leverage / noise**2)
            return np.array([np.sum(weights * misses * term) for term in terms])

        def imbalance(move: Floats) -> list[float]:
            level, signal, gain, cost = moments(start + move - 1)
            return [level, signal, cost / gain - 1]

        # The solver sizes its steps by the unknowns, so they start at 1: an intercept may be 0.
        solution = root(imbalance, np.ones(3), options={"xtol": 1e-6})
        assert np.abs(solution.fun).max() < 1e-4, solution.message
        found = start + solution.x - 1
        return found, float(noise**2 * np.exp(found[2]) * moments(found)[2] * self._weight)


def _pulled(target: Floats, leverage: float) -> Floats:
    """Solves score + leverage·σ(score) = target. From the point of inflection, Newton's steps cannot overshoot."""
    score = np.zeros_like(target)
    for _ in range(_MOST_NEWTON_STEPS):
        risk = expit(score)
        step = (score + leverage * risk - target) / (1 + leverage * risk * (1 - risk))
        score -= step
        if np.abs(step).max() < 1e-7:
            break
    return score
