"""Finds the peak of a curve. Callers say only which rises and falls are clear."""

from collections.abc import Callable

import numpy as np

from samplewise.core.arrays import Array


def tallest_peak(level: Array, is_clear: Callable[[int, float], bool] = lambda top, rise: True) -> int | None:
    """The position with the highest clear rise up to it, of those that a fall follows and nothing later tops.

    `is_clear` gets a position and its height above the lowest level before it. NaN marks a missing level.
    """
    rise, backwards = level - np.fmin.accumulate(level), level[::-1]
    later_high, later_low = (extreme.accumulate(backwards)[::-1] for extreme in (np.fmax, np.fmin))
    reached = ~(np.diff(level, prepend=np.inf) <= 0)
    tops = np.flatnonzero(reached & (rise > 0) & (level >= later_high) & (level > later_low)).tolist()
    return next((top for top in sorted(tops, key=lambda top: -rise[top]) if is_clear(top, rise[top])), None)
