"""Fits of floor + excess · n^−rate to many windows at once."""

from typing import NamedTuple

import numpy as np

from samplewise.core.arrays import Floats
from samplewise.insight.forecast.window import LAGS, STEP, Windows

_RATES = np.exp2(np.arange(-36, 9) / 8)
_POWERS = np.exp2(np.outer(LAGS, _RATES))


class PowerLaws(NamedTuple):
    """One entry per window, in its heights. `misfit` is the root mean square of the relative residuals."""

    floor: Floats
    excess: Floats
    rate: Floats
    misfit: Floats

    def change(self, octaves: Floats) -> Floats:
        """Change of the log height over so many doublings, as (windows, octaves)."""
        share = (self.excess / (self.floor + self.excess))[:, None]
        return np.log1p(share * (np.exp2(-self.rate[:, None] * octaves) - 1))


def fit_power_laws(windows: Windows, forgetting: float) -> PowerLaws:
    """Least squares on relative residuals. A point's weight halves `forgetting` times per doubling back."""
    heights = np.exp(np.clip(windows.logs, -30, 30))
    trust = np.exp2(-forgetting * LAGS) * (windows.span[:, None] + STEP / 4 >= LAGS)
    trust[:, 1] = np.exp2(-forgetting * STEP)
    weights = trust / heights**2
    total = weights.sum(axis=1, keepdims=True)
    weights /= total
    zero = windows.zero[:, None]
    y = heights - zero
    mean_y, mean_yy = (weights * y).sum(axis=1, keepdims=True), (weights * y * y).sum(axis=1, keepdims=True)
    mean_x, mean_xx, mean_xy = weights @ _POWERS, weights @ _POWERS**2, (weights * y) @ _POWERS
    excess = np.maximum((mean_xy - mean_x * mean_y) / np.maximum(mean_xx - mean_x**2, 1e-12), 0)
    floor = mean_y - excess * mean_x
    excess = np.where(floor < 0, np.maximum(mean_xy, 0) / mean_xx, excess)
    floor = np.maximum(floor, 0)
    squares = mean_yy - floor * mean_y - excess * mean_xy
    # The small penalty settles ties, as when two points fit every rate, in favour of a typical one.
    best = np.arange(len(y)), (squares + 1e-12 * np.log2(2 * _RATES) ** 2).argmin(axis=1)
    misfit = np.sqrt(np.maximum(squares[best], 0) * total[:, 0] / trust.sum(axis=1))
    return PowerLaws(floor[best] + windows.zero, excess[best], _RATES[best[1]], misfit)
