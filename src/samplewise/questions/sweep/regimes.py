"""Reads a complexity curve: which way is simpler, and which values fit well, too little or too much."""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.curve import Curve, Sweep
from samplewise.core.sizes import is_number
from samplewise.core.uncertainty import difference, estimate
from samplewise.insight.choice import luck
from samplewise.insight.moves import EXACT_FIT, ROUNDING

# Paired draws can resolve differences far too small to matter.
_NEGLIGIBLE = 0.01
# How far the training risk may run against the order of the values, as a share of its range or the best risk.
_REVERSAL = 0.1


def read_sweep(curve: Curve) -> tuple[Sweep, tuple[str, ...]]:
    """The verdict on each value, and notes on it."""
    assert curve.values is not None
    risk, zero = curve.risk, _zero_level(curve)
    interpolates = np.abs(curve.train_risk) <= zero
    order = simple_first(curve.values.tolist(), np.where(interpolates, 0, curve.train_risk), risk)
    tied = ~_above(risk, np.nanmin(risk), ROUNDING)
    best = int(order[tied[order]][0])
    worse_than = lru_cache(maxsize=1)(partial(_worse_than, curve))
    good = ~worse_than(best) | (np.abs(risk) <= zero)

    regimes = ["failed"] * len(risk)
    leader = int(order[0])
    for i in order:
        leader = i if risk[i] < risk[leader] else leader
        # Before the best value, a rise is overfitting only if the fit to the training rows is already close.
        overfits = tied[leader] or (curve.train_risk[i] < risk[best] and worse_than(leader)[i])
        fault = "interpolating" if interpolates[i] else "overfit" if overfits else "underfit"
        regimes[i] = "good" if good[i] else fault

    reached = order[interpolates[order]]
    threshold = int(reached[0]) if 0 < len(reached) < len(order) else None
    lucky = luck(curve.evidence) if curve.evidence else 0.0
    sweep = Sweep(best, int(order[good[order]][0]), threshold, tuple(regimes), lucky)
    return sweep, _notes(curve, sweep, order, all_interpolate=len(reached) == len(order))


def _worse_than(curve: Curve, position: int) -> Array:
    """Which values have a risk above this one's by more than noise."""
    level = curve.risk[position]
    if curve.evidence is None:
        return _above(curve.risk, level, ROUNDING)
    gap = estimate(difference(curve.evidence, curve.evidence.columns([position])), training=False)
    resolved = ~(gap.mean <= gap.margin())  # with one repeat there is no margin, and any gap counts
    # A wild fit widens its own margin until no gap looks resolved, so leaving the interval counts as well.
    return (resolved & _above(curve.risk, level, _NEGLIGIBLE)) | (curve.risk > curve.high[position])


def _above(risk: Floats, level: float, share: float) -> Array:
    return risk > level + share * abs(level)


def simple_first(values: list[Any], train_risk: Floats, risk: Floats) -> Ints:
    """The positions that did not fail, from the simplest model to the most complex.

    A simpler model fits its training rows less well. Numbers keep their own order, rising or falling as the
    training risk says, which also settles ties and noise. None counts as "no limit" among equals.
    """
    positions = np.flatnonzero(~np.isnan(risk))
    misfit = np.nan_to_num(train_risk, nan=0.0)
    numbers = np.array([i for i in positions if is_number(values[i])], dtype=np.int64)
    numbers = numbers[np.argsort([float(values[i]) for i in numbers], kind="stable")]
    rank = np.full(len(values), len(values))
    if len(numbers) > 1:
        ordered = misfit[numbers]
        trend = sum(np.sign(ordered[i + 1 :] - ordered[i]).sum() for i in range(len(ordered)))
        if trend > 0 or (trend == 0 and numbers[0] > numbers[-1]):
            numbers = numbers[::-1]
        floor = np.minimum.accumulate(misfit[numbers])
        if (misfit[numbers] - floor).max() <= _REVERSAL * min(np.ptp(misfit[numbers]), abs(np.nanmin(risk))):
            misfit[numbers] = floor
    rank[numbers] = np.arange(len(numbers))
    return np.array(sorted(positions, key=lambda i: (-misfit[i], values[i] is None, rank[i])))


def _zero_level(curve: Curve) -> float:
    """A risk under this is rounding error, or the trace of a penalty too small to matter."""
    lowest = abs(np.nanmin(curve.risk))
    largest_training = np.nanmax(curve.train_risk, initial=0)
    return float(max(EXACT_FIT * lowest if np.isfinite(lowest) else 0, 1e-12 * min(largest_training, 1)))


def _notes(curve: Curve, sweep: Sweep, order: Ints, *, all_interpolate: bool) -> tuple[str, ...]:
    assert curve.values is not None
    if len(order) == 1:
        return ()
    if (curve.risk[order] == curve.risk[order[0]]).all():
        return (f"{curve.param} made no difference: every value gave the same risk.",)
    notes = []
    if all_interpolate:
        notes.append(
            "Every value fits the training rows exactly, so the interpolation threshold lies outside them, "
            "and the order given was taken as running from simple to complex."
        )
    value = curve.values.tolist()[sweep.best]
    alone = sweep.regimes.count("good") == 1
    if alone and sweep.best in (order[0], order[-1]) and is_number(value):
        notes.append(
            f"The best value, {value:g}, is at the end of those tried. If {curve.param} can go further, a "
            "better one may lie there."
        )
    return tuple(notes)
