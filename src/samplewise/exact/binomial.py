"""Binomial probabilities around their mode, with sound bounds on rounding and on the tails left out.

They come from running products of the ratio between neighbours. Unlike log-gamma, that keeps full precision
at any size, and its error follows from counting operations.
"""

import math
from dataclasses import dataclass

import numpy as np

from samplewise.core.arrays import Floats, Ints
from samplewise.exact.arithmetic import ROUNDING


@dataclass(frozen=True, eq=False)
class LikelyCounts:
    """One row per number of trials. Rows are padded with valid counts of weight 0, and each sums to 1."""

    counts: Floats
    weights: Floats
    dropped: Floats
    rounding: float


def rough_reach(trials: Floats | float, probability: float, cutoff: float) -> Floats:
    """A distance from the mean beyond which the probability is below `cutoff` (Bernstein's inequality)."""
    depth = -math.log(cutoff)
    return depth / 3 + np.sqrt(depth**2 / 9 + 2 * depth * trials * probability * (1 - probability))


def reach(trials: int, odds: float, cutoff: float) -> tuple[int, int]:
    """How many counts below and above the mode are at least `cutoff` times as likely as it is."""
    most = min(trials, int(rough_reach(trials, odds / (1 + odds), cutoff)) + 2)
    m = np.array([[float(trials)]])
    _, below, above = _ratios(m, odds, most, most)
    return int((below.cumprod() >= cutoff).sum()), int((above.cumprod() >= cutoff).sum())


def windows(trials: Ints, odds: float, cutoff: float) -> LikelyCounts:
    """The likely numbers of successes for each of `trials`. The odds of a success are at most 1."""
    left, right = (side + 1 for side in reach(int(trials.max()), odds, cutoff))
    m = trials[:, None].astype(float)
    mode, below, above = _ratios(m, odds, left + 1, right + 1)
    weights = np.ones((len(m), left + 1 + right))
    np.cumprod(below[:, :-1], axis=1, out=weights[:, left - 1 :: -1])
    np.cumprod(above[:, :-1], axis=1, out=weights[:, left + 1 :])
    weights *= 1 / weights.sum(axis=1, keepdims=True)
    # The ratios only shrink away from the mode, so each tail is below a geometric series.
    tails = weights[:, 0] * below[:, -1] / (1 - below[:, -1])
    tails += weights[:, -1] * above[:, -1] / (1 - above[:, -1])
    counts = mode + np.arange(-left, right + 1)
    np.maximum(counts[:, :left], 0, out=counts[:, :left])
    if (counts[:, -1] > trials).any():
        np.minimum(counts, m, out=counts)
    return LikelyCounts(counts, weights, tails, (9 * weights.shape[1] + 4) * ROUNDING)


def _ratios(m: Floats, odds: float, left: int, right: int) -> tuple[Floats, Floats, Floats]:
    """The mode, and each probability over its inner neighbour's, going down and going up from it."""
    mode = np.minimum(np.floor((m + 1) * (odds / (1 + odds))), m)
    down, up = np.arange(float(left)), np.arange(float(right))
    # The ratio that leaves 0…m is zero, and so is every product that includes it.
    below = (mode - down) / ((m - mode + 1 + down) * odds)
    above = (m - mode - up) * odds / (mode + 1 + up)
    return mode, below, above
