"""Least squares and ridge on one feature through the origin, by an integral instead of a sum over training sets.

The fitted slope misses any slope c by (U − αc) / S, where U = Σ x(y − cx) and S = α + Σ x². Writing 1 / S² as
∫ t·exp(−tS) dt makes the rows independent, each with its probability tilted by exp(−tx²). So the mean squared miss is

    ∫ exp(−αt) · m(t)ⁿ · [Var(tU) + (E(tU) − αtc)²] d(log t),        m(t) = E exp(−tx²),

with the mean and variance under the tilt. No term is negative. In log t every training set has the same integrand,
shifted and scaled, so one step of the trapezoid rule suits all distributions and sizes.
"""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from samplewise.core.arrays import Floats
from samplewise.exact.arithmetic import ROUNDING, UNDERFLOW, refusing_overflow
from samplewise.exact.effort import MOST_SECONDS
from samplewise.exact.rules.base import Rule
from samplewise.exact.rules.squares import Squares
from samplewise.paths.inputs import pieces

NUMERICAL = (
    "This curve comes from an integral in floating point, not from a sum over training sets. Its bounds and the "
    "signs of its steps are numerical, not proved, and it has no median."
)
_STEP = 0.2  # in log t; the rule is then off by 2·|Γ(2 + 2πi / step)| = 3e-19 of each training set's term
_FIRST, _LAST = 1e-17, 45.0  # below and above these values of t·S lies less than 1e-16 of a term
_GONE = 2_000.0  # a point with a larger t·x² has no tilted probability that a float can hold
_ALLOWANCE = 1e-12  # for rounding, as a share of the integral: over 100 times the worst in benchmarks/exact.py
_CHUNK_CELLS = 50_000  # stays in the cache
_SECONDS_PER_CELL = 5e-8


@dataclass(frozen=True, eq=False)
class _Tilted:
    """One row under each node's tilt, with z = tx² and v = tx(y − bx) for the best slope b.

    Attributes:
        log_mass: The log of m(t).
        size: The mean of |v|, which sets the rounding error of the mean of v.
        lean: The slope of v on z.
        rest: The variance of v around that line. Kept apart, it lets the centre move without cancellation.
    """

    log_mass: Floats
    mean_v: Floats
    size: Floats
    mean_z: Floats
    variance_z: Floats
    lean: Floats
    rest: Floats


@dataclass(frozen=True, eq=False)
class _Miss:
    """The fitted slope minus a centre, at each size: its mean and mean square, and the training loss that it saves."""

    mean: Floats
    square: Floats
    error: Floats
    saved: Floats


class Integral:
    """x is in units of its root mean square, so that the risk of a slope is the least risk plus its squared miss."""

    rounding = 64 * ROUNDING
    """The relative error of a mean over the points, which NumPy adds in pairs."""

    @staticmethod
    def suits(rule: Rule) -> bool:
        squared = rule.problem.scale.power == 2
        return squared and isinstance(rule, Squares) and rule.design.features == 1 and not rule.design.fit_intercept

    def __init__(self, rule: Rule) -> None:
        assert isinstance(rule, Squares)
        problem, design = rule.problem, rule.design
        self.sizes, self.p = rule.sizes, problem.p
        # In rationals, since the residuals of a close fit would cancel in floats.
        line = design.fit(problem.exact_p)
        exact_gaps = design.residuals(line)
        gaps = np.array([float(gap) for gap in exact_gaps])
        self.least_risk = float(np.sum(self.p * gaps**2))
        self.least_bias = float(np.sum(self.p * (gaps + rule.split.scatter[:, 0]) ** 2))

        largest = max(abs(x) for (x,) in design.X) or fmpq(1)
        x = np.array([float(x / largest) for (x,) in design.X])
        root = math.sqrt(np.sum(self.p * x**2)) or 1.0
        self.w, self.u = (x / root) ** 2, -x / root * gaps
        self.best = float(line.coef[0] * largest) * root
        self.alpha = float(rule.alpha / largest**2) / root**2

        moves = np.array([bool(x) for (x,) in design.X])
        at_origin, elsewhere = self.p[~moves].sum(), self.p[moves].sum()
        self.log_idle = -math.inf
        """The log of the chance that a row has x = 0, where a set of such rows alone has S = 0 and the slope 0."""
        if at_origin and not rule.alpha:
            self.log_idle = math.log(at_origin) if at_origin < 0.5 else math.log1p(-elsewhere)
        on_line = not any(gap for gap, counts in zip(exact_gaps, moves, strict=True) if counts)
        self.is_flat = on_line and not (line.coef[0] and (rule.alpha or at_origin))

        least = self.alpha + (0 if at_origin and rule.alpha else self.w[moves].min(initial=1))
        most = self.alpha + int(self.sizes[-1]) * max(self.w.max(), 1)
        if min(least, _FIRST / most) < UNDERFLOW:
            raise OverflowError
        first, last = math.log(_FIRST) - math.log(most), math.log(_LAST / least)
        self.t = np.exp(_STEP * np.arange(math.floor(first / _STEP), math.ceil(last / _STEP) + 1))

    @property
    def seconds(self) -> float:
        """A rough cost, the same on every machine."""
        return _SECONDS_PER_CELL * len(self.t) * (len(self.p) + len(self.sizes))

    def columns(self) -> dict[str, Floats]:
        """Those of a sum, and the `excess` over the least risk, whose `error` is far below the risk's last digit."""
        if self.seconds > MOST_SECONDS:
            raise ValueError(f"The integral would take too long at {len(self.sizes):,} sizes. Ask for fewer.")
        nodes, n = pieces(len(self.t), _CHUNK_CELLS // len(self.p)), self.sizes.astype(float)
        rows = _Tilted(*np.hstack([self._tilt(self.t[part, None]) for part in nodes]))
        parts = [self._at(rows, n[part]) for part in pieces(len(n), _CHUNK_CELLS // len(self.t))]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _tilt(self, t: Floats) -> Floats:
        """The fields of `_Tilted`, as (fields, nodes)."""
        with np.errstate(over="ignore"):
            z = np.minimum(t * self.w, _GONE)
        v = np.where(z < _GONE, t, 0) * self.u
        logs = np.log(self.p) - z
        peak = logs.max(axis=1, keepdims=True)
        q = np.exp(logs - peak)
        total = q.sum(axis=1, keepdims=True)
        q /= total

        def mean(values: Floats) -> Floats:
            return (q * values).sum(axis=1, keepdims=True)

        # The n-th power of a mass near 1 needs its distance from 1 in full.
        lost = (self.p * np.expm1(-z)).sum(axis=1, keepdims=True)
        log_mass = np.where(lost > -0.5, np.log1p(np.maximum(lost, -0.5)), peak + np.log(total))
        mean_v, size, mean_z = mean(v), mean(np.abs(v)), mean(z)
        v, z = v - mean_v, z - mean_z
        variance_z = mean(z * z)
        # Any line will do where z varies by rounding alone.
        varies = variance_z > (_ALLOWANCE * mean_z) ** 2 + UNDERFLOW
        lean = np.divide(mean(v * z), variance_z, out=np.zeros_like(mean_z), where=varies)
        return np.hstack([log_mass, mean_v, size, mean_z, variance_z, lean, mean((v - lean * z) ** 2)]).T

    def _at(self, rows: _Tilted, n: Floats) -> dict[str, Floats]:
        weights = _STEP * np.exp(n[:, None] * rows.log_mass - self.alpha * self.t)
        from_best = self._miss(rows, weights, n, np.zeros(len(n)))
        drift = from_best.mean
        from_mean = self._miss(rows, weights, n, drift)
        # Any centre gives the training risk. Where the penalty outweighs the rows, only 0 keeps it from cancelling.
        saved = from_best.saved
        if (strong := self.alpha > n).any():
            from_zero = self._miss(rows, weights[strong], n[strong], np.full(strong.sum(), -self.best))
            saved[strong] = from_zero.saved - self.best**2
        return {
            "risk": self.least_risk + from_best.square,
            "excess": from_best.square,
            "error": from_best.error,
            "train_risk": np.maximum(self.least_risk - saved, 0),
            "median": np.full(len(n), np.nan),
            "bias": self.least_bias + drift**2,
            "variance": from_mean.square,
        }

    def _miss(self, rows: _Tilted, weights: Floats, n: Floats, offset: Floats) -> _Miss:
        """Around the best slope plus `offset`. `weights` is (sizes, nodes)."""
        centre, idle = self.best + offset, np.exp(n * self.log_idle)
        count, shift, pull = n[:, None], offset[:, None], np.outer(centre, self.alpha * self.t)
        middle = count * (rows.mean_v - shift * rows.mean_z) - pull
        terms = weights * (count * (rows.rest + rows.variance_z * (rows.lean - shift) ** 2) + middle**2)
        mean = (weights * middle).sum(axis=1) - idle * centre
        square = terms.sum(axis=1) + idle * centre**2
        # The terms of `middle` may cancel, so its error follows their size and not its own.
        doubt = self.rounding * (count * rows.size + np.abs(pull))
        error = _ALLOWANCE * square + (weights * doubt * (2 * np.abs(middle) + doubt)).sum(axis=1)
        error += UNDERFLOW * (1 + centre**2 + n * np.max(rows.size) ** 2)
        saved = ((terms / self.t).sum(axis=1) + self.alpha * (square + 2 * centre * mean)) / n
        return _Miss(mean, square, error, saved)


def in_place_of_sum(rule: Rule, patience: float) -> Integral | None:
    """The integral, if there is one and the sum would take more seconds than this. Only the sum has proofs."""
    if rule.least_seconds > patience and Integral.suits(rule):
        with suppress(ValueError), refusing_overflow():  # the sum takes a wider range of numbers
            return Integral(rule)
    return None
