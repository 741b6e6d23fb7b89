"""The points of a curve that a forecast can use, and where their last descent starts."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.curve import Curve
from samplewise.core.losses import Scale
from samplewise.core.setup import Setup
from samplewise.core.words import counted
from samplewise.insight.gain import Z90
from samplewise.insight.moves import wobbles
from samplewise.insight.peaks import tallest_peak

FEWEST_POINTS = 4
_FEWEST_AFTER_PEAK = 3
TO_90 = Z90 / 1.96
"""A 90% interval is this share of a 95% one."""
# Moves of the log risk: one under the first is never a peak, and one over the second is never noise.
_SMALLEST_MOVE, _CERTAIN_MOVE = 0.04, 0.4
_COLUMNS = ("sizes", "risk", "low", "high", "train_risk", "variance")


@dataclass(frozen=True, eq=False)
class History:
    """Points with a finite risk, by size. The other columns hold NaN where the curve does not have them."""

    sizes: Ints
    risk: Floats
    low: Floats
    """With `high`, a 90% interval; equal to `risk` where the curve has none."""
    high: Floats
    train_risk: Floats
    variance: Floats
    scale: Scale
    setup: Setup
    bottom: float
    ceiling: float
    noise: float
    """No risk lies below this; minus infinity unless the source knows the truth."""

    def part(self, index: slice | Array) -> "History":
        return replace(self, **{name: getattr(self, name)[index] for name in _COLUMNS})

    @property
    def error(self) -> Floats:
        return (self.high - self.low) / (2 * Z90)

    @cached_property
    def origin(self) -> float:
        """Logs are taken of the height above this point, which lies just under `bottom` so that 0 has one."""
        if self.scale.error_rate:
            return -0.004
        heights = self.risk - self.bottom
        return self.bottom - max(0.004 * float(heights[-1] or heights.max()), 1e-300)

    @cached_property
    def logs(self) -> Floats:
        return np.log(self.risk - self.origin)

    @cached_property
    def octaves(self) -> Floats:
        """Doublings from the last size: 0 there, and negative before."""
        return np.log1p((self.sizes - self.sizes[-1]) / self.sizes[-1]) / math.log(2)

    @cached_property
    def wobbles(self) -> Floats:
        return wobbles(self.octaves, self.logs)

    @cached_property
    def clear_move(self) -> Floats:
        """For each point, the least change of the log that noise is unlikely to explain."""
        scatter = np.sort(self.wobbles)[(len(self.wobbles) - 1) // 2] / 0.6745
        noise = np.fmax(scatter, self.error / (self.risk - self.origin) / 2)
        return np.clip(2 * math.sqrt(2 * math.log(len(noise))) * noise, _SMALLEST_MOVE, _CERTAIN_MOVE)

    @cached_property
    def peak(self) -> int | None:
        falls = self.logs - self.logs[-1]
        return tallest_peak(self.logs, lambda top, rise: min(rise, falls[top]) > self.clear_move[top])

    @cached_property
    def descent(self) -> "History":
        """The points from the peak on; all of them if there is no peak, or too little after it."""
        if self.peak is None or len(self.sizes) - self.peak < _FEWEST_AFTER_PEAK:
            return self
        return self.part(slice(self.peak, None))


def read_history(curve: Curve) -> History:
    if not isinstance(curve, Curve):
        raise ValueError(
            f"A forecast needs a Curve, not {type(curve).__name__}. Measure one with learning_curve, "
            "or import one with Curve.from_points(sizes, risk)."
        )
    if curve.values is not None:
        raise ValueError(
            f"This curve varies {curve.param or 'a hyperparameter'}, not the number of rows, so it says "
            "nothing about more data. Measure a learning_curve at the value that you chose."
        )
    usable = np.isfinite(curve.risk)
    # An infinite risk is the tallest of peaks.
    after_infinite = usable & ~np.maximum.accumulate(np.isposinf(curve.risk)[::-1])[::-1]
    if after_infinite.sum() >= FEWEST_POINTS:
        usable = after_infinite
    if usable.sum() < FEWEST_POINTS:
        raise ValueError(
            f"Too few points: a forecast needs at least {FEWEST_POINTS} sizes with a finite risk, but the "
            f"curve has {counted(int(usable.sum()), 'such size')}. Measure more sizes."
        )
    lowest, spread = curve.risk[usable].min(), np.ptp(curve.risk[usable])
    shrink = 1.0 if curve.method == "exact" else TO_90
    with np.errstate(invalid="ignore"):
        below, above = (np.where(np.isfinite(gap), gap, 0) for gap in curve.risk - [curve.low, curve.high])
    return History(
        sizes=curve.sizes,
        risk=curve.risk,
        low=curve.risk - shrink * np.abs(below),
        high=curve.risk + shrink * np.abs(above),
        train_risk=curve.train_risk,
        variance=np.full(len(usable), np.nan) if curve.variance is None else curve.variance,
        scale=curve.scale,
        setup=curve.setup,
        # A custom loss can be negative. Its true bottom is unknown, so leave ample room.
        bottom=0.0 if lowest >= 0 else float(lowest - 4 * (spread or -lowest)),
        ceiling=max(curve.scale.ceiling, float(curve.risk[usable].max())),
        noise=-math.inf if curve.noise is None else float(np.fmax(curve.noise[usable][-1], -math.inf)),
    ).part(usable)
