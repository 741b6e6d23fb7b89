"""The least-absolute learner, whose risk settles exponentially fast on that of one slope.

A step of the risk is a sum over the borders between neighbouring slopes: the difference of their risks,
times the change in the chance that the fit lies below the border. On one side of a border that chance is
tiny. Summed under tilted probabilities that make the side typical, it has a relative precision in floats.
"""

import math
from functools import lru_cache

import numpy as np
from flint import arb, ctx, fmpq
from scipy import optimize, special

from samplewise.core.arrays import Floats, Ints
from samplewise.core.rationals import rational
from samplewise.exact.arithmetic import ROUNDING, UNDERFLOW, dot, sign, to_fmpq
from samplewise.exact.counts import NEGLIGIBLE, VANISHING, count_vectors, likely_vectors
from samplewise.exact.effort import MOST_CELLS, MOST_SECONDS, expected_vectors
from samplewise.exact.proof.base import Prover
from samplewise.exact.rules.absolute import WeightedMedian

_BITS = 128
_EXP_ERROR = 1000 * ROUNDING  # Far more than the few units in the last place of any exp.


class Border:
    """The fit lies at or below `slopes[index]` when the influence of the rows adds up to 0 or more."""

    def __init__(self, rule: WeightedMedian, index: int) -> None:
        self.rule, self.index = rule, index
        p = rule.problem.exact_p
        influence = [fmpq(0)] * len(p)
        for point, step, own in zip(rule.order, rule.influence, rule.own_slopes, strict=True):
            influence[point] = fmpq(step if own <= index else -step, max(rule.influence))
        self.rarely_below = dot(p, influence) < 0
        toward = influence if self.rarely_below else [-step for step in influence]
        self.gain = (rule.exact_risks[index] - rule.exact_risks[index + 1]) * (1 if self.rarely_below else -1)
        """What the risk gains per unit of chance on the rare side."""
        self.tilted, tilt = _tilt(rule.problem.p, np.array([float(step) for step in toward]))
        logs = [arb(share / tilted).log() for share, tilted in zip(p, self.tilted, strict=True)]
        self.rate = max((log + arb(tilt) * step).upper() for log, step in zip(logs, toward, strict=True))
        """On the rare side, no training set of n rows is over exp(n·rate) times as likely as when tilted."""
        self._logs = np.array([float(log - self.rate) for log in logs])
        self.probability = lru_cache(2)(self._probability)

    def rough_change(self, earlier: int, later: int) -> arb:
        return self.gain * arb(0, ((self.rate * earlier).exp() + (self.rate * later).exp()).upper())

    def change(self, earlier: int, later: int) -> arb:
        before = self.probability(earlier)
        return self.gain * (self.probability(later) - before)

    def _probability(self, size: int) -> arb:
        points = len(self.tilted)
        cutoff = VANISHING if count_vectors(size, points) < 5_000 else NEGLIGIBLE
        (batch,) = likely_vectors(self.tilted, np.array([size]), cutoff)
        rare = (self.rule.outcomes(batch.counts[:, 0]) <= self.index) == self.rarely_below
        counts, weights = batch.counts[:, 0, rare], batch.weights[0, rare]
        total = weights @ np.exp(self._logs @ counts)
        exponent = (np.abs(self._logs) @ counts).max(initial=0) * (points + 2) * ROUNDING
        rounding = batch.rounding + (len(weights) + 2) * ROUNDING + math.expm1(exponent) + _EXP_ERROR
        # Pruning leaves out terms of at most their weight, and scales the others up by as much.
        radius = 2 * (total * rounding + 2 * batch.dropped[0] + UNDERFLOW)
        return arb(float(total), float(radius)) * (self.rate * size).exp()


def _tilt(p: Floats, influence: Floats) -> tuple[list[fmpq], float]:
    """Probabilities ∝ p·exp(tilt·step), under which the mean step is near 0. Any tilt is sound."""

    def shares(tilt: float) -> Floats:
        return special.softmax(np.log(p) + tilt * influence)

    def drift(log_tilt: float) -> float:
        return float(shares(math.exp(log_tilt)) @ influence)

    low, high = -40.0, 25.0
    log_tilt = low if drift(low) >= 0 else high if drift(high) <= 0 else optimize.brentq(drift, low, high)
    tilted = [to_fmpq(rational(max(share, 1e-200))) for share in shares(math.exp(log_tilt))]
    total = sum(tilted)
    return [share / total for share in tilted], math.exp(log_tilt)


class Slopes(Prover):
    budget = MOST_SECONDS

    def __init__(self, rule: WeightedMedian) -> None:
        risks = rule.exact_risks
        with ctx.workprec(_BITS):
            borders = [Border(rule, i) for i in range(len(risks) - 1) if risks[i] != risks[i + 1]]
        self.borders = sorted(borders, key=lambda border: -float(border.rate))

    def seconds(self, sizes: Ints) -> Floats:
        tilted = np.array([border.tilted for border in self.borders], dtype=float)
        cells = np.array([expected_vectors(p, sizes, NEGLIGIBLE) * len(p) for p in tilted])
        return np.where(cells.max(axis=0) > MOST_CELLS, np.inf, 3e-4 + 4e-8 * cells[0])

    def sign(self, earlier: int, later: int) -> float:
        """Borders are summed properly one by one, the least rare first, until the rest cannot matter."""
        with ctx.workprec(_BITS):
            changes = [border.rough_change(earlier, later) for border in self.borders]
            for i, border in enumerate(self.borders):
                changes[i] = border.change(earlier, later)
                if not math.isnan(sign(sum(changes, arb(0)))):
                    break
            return sign(sum(changes, arb(0)))
