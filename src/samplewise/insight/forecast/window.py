"""Puts the end of any curve on one grid, half a doubling apart, in units that do not depend on the loss's."""

import math
from typing import NamedTuple

import numpy as np

from samplewise.core.arrays import Floats
from samplewise.insight.forecast.history import History

STEP = 0.5
LAGS = np.arange(17) * STEP
"""Doublings back from the last size."""


class Windows(NamedTuple):
    """One row per curve. Heights are measured from `History.origin`, as shares of the last one."""

    logs: Floats
    """Log height of the risk at each lag. Lags far before the first size repeat one value."""
    train: Floats
    """Height of the training risk at each lag, or NaN."""
    span: Floats
    """Doublings from the first size to the last."""
    spacing: Floats
    """Doublings between the last few points."""
    wobble: Floats
    """Typical noise of the logs, lately and overall."""
    jitter: Floats
    variance: Floats
    """Variance as a share of the height at the last size that has one, and that size's lag; or NaN."""
    zero: Floats
    """Height of the lowest possible risk."""
    log_size: Floats
    level: Floats
    """The last height itself for an error rate, and NaN for any loss whose unit is arbitrary."""
    shift: Floats
    """Log of the smoothed last height over the measured one."""


def window_of(history: History) -> Windows:
    x, z = history.octaves, history.logs
    heights = history.risk - history.origin
    logs = _on_grid(x, z)
    last = math.exp(logs[0])
    known = np.isfinite(history.train_risk)
    train = np.full(len(LAGS), np.nan)
    if known[-2:].all():
        train = _on_grid(x[known], np.clip((history.train_risk[known] - history.origin) / last, 0, 1e6))
    split = np.flatnonzero(np.isfinite(history.variance))
    variance = (history.variance[split[-1]] / heights[split[-1]], -x[split[-1]]) if len(split) else (np.nan,) * 2
    recent = min(len(x) - 1, 3)
    nearness = np.exp2((x[1:-1] - x[-2]) * np.array([[1.0], [0.25]]))
    row = (
        logs - logs[0],
        train,
        -x[0],
        max(-x[-1 - recent] / recent, STEP),
        nearness @ history.wobbles / nearness.sum(axis=1),
        (history.jitter[-recent:] / heights[-recent:]).mean(),
        variance,
        (history.bottom - history.origin) / last,
        math.log2(history.sizes[-1]),
        last if history.error_rate else np.nan,
        logs[0] - z[-1],
    )
    return Windows(*(np.array([value], dtype=float) for value in row))


def _on_grid(x: Floats, values: Floats) -> Floats:
    """Average the points nearest to each lag, so that a dense grid lends its precision, then interpolate."""
    nearest = np.rint(-x / STEP).astype(int)
    counts = np.bincount(nearest)
    filled = counts > 0
    lags, means = (np.bincount(nearest, column)[filled] / counts[filled] for column in (-x, values))
    if counts[0] > 1:
        # Those points all lie on one side of the last size, so their mean would trail behind the curve.
        near = max(counts[:2].sum(), 2)
        centred = x[-near:] - x[-near:].mean()
        slope = centred @ values[-near:] / (centred @ centred)
        lags, means = np.append(0, lags), np.append(means[0] + slope * lags[0], means)
    if lags[-1] < LAGS[-1]:
        # The first point seldom falls on a lag. Carry its slope past the next one.
        slope = (means[-1] - means[-2]) / max(lags[-1] - lags[-2], STEP / 8)
        further = max(STEP, 1 - lags[-1])
        lags, means = np.append(lags, lags[-1] + further), np.append(means, means[-1] + slope * further)
    return np.interp(LAGS, lags, means)
