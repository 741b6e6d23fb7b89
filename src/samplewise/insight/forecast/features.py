"""What the networks see of one or more curves: their ends on one grid, in units that do not depend on the loss's."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from samplewise.core.arrays import Array, Floats
from samplewise.insight.forecast.history import History

_STEP = 0.5
_LAGS = np.arange(17) * _STEP
"""Doublings back from the last size."""
_FORGETTING = np.array([[0.4], [1.0], [2.5]])
"""For each of three power laws, how many times a point's weight halves per doubling back."""
_RATES = np.exp2(np.arange(-36, 9) / 8)
_POWERS = np.exp2(np.outer(_LAGS, _RATES))
_MOVE = 0.1
"""A typical move of the log risk over a doubling. Larger ones are compressed."""


class Description(NamedTuple):
    features: Floats
    unit: float
    """The size of the recent moves."""
    luck: float
    """How far the last log risk lies below its close neighbours' trend."""
    share: Floats
    """For each power law, the share of the risk that can go, and the `rate` at which it does."""
    rate: Floats


def describe(histories: Sequence[History], *, lowest: bool) -> Description:
    """They end at one size. `lowest` asks about the best of them and the constant, and not about the curve itself.

    Models have no names here. Each counts towards a role, such as the leader's, as far as it acts that way.
    """
    best = min(histories, key=lambda history: history.risk[-1])
    logs, train, traits = map(np.array, zip(*(_sketch(each, best) for each in histories), strict=True))
    leading = softmax(-3 * logs[:, 0] / _MOVE)
    z, last = leading @ (logs - logs[:, :1]), leading @ logs[:, 0]
    span, spacing, wobble, early_wobble, error, variance = leading @ traits
    unit = min(np.abs(z[[1, 2, 4]]).mean() + wobble + np.nan_to_num(error) / 2, 1) + 0.01
    seen, zero = span + _STEP / 4 >= _LAGS, (best.bottom - best.origin) / (best.risk[-1] - best.origin)
    fitted, share, rate, misfit = _power_laws(np.exp(z.clip(-30, 30)), seen, zero)
    columns = [
        [lowest, math.log(unit), math.log(min(max(span, 1), 10)), min(span, 3), math.log(min(spacing, 3)), zero],
        np.arcsinh(np.array([3 * last, 3 * wobble, early_wobble, error, variance, z[seen].min()]) / unit),
        [np.isnan(error), np.isnan(variance), variance, math.log(error + 0.01)],
        *_of_shape(z, leading @ train - zero, zero, unit),
        *(np.arcsinh(np.log1p(share * (np.exp2(-ahead * rate) - 1)) / unit) for ahead in (1, 4)),
        np.arcsinh(3 * np.log(fitted) / unit),
        np.log([*rate, *(misfit / unit + 0.003), wobble / unit + 0.01]),
        *_of_roles(logs - last, train, traits[:, -1]),
        *_of_setting(best, error, z[-1]),
    ]
    # Whatever a curve lacks is NaN up to here. It becomes 0, beside a feature that says it is missing.
    return Description(np.nan_to_num(np.hstack(columns)).clip(-8, 8), unit, last, share, rate)


def _sketch(history: History, best: History) -> tuple[Floats, Floats, Floats]:
    """The log height over the last of `best`, the training risk as a share of its own last, and single figures."""
    x, heights = history.octaves, np.maximum(history.risk, best.bottom) - best.origin
    known, train = np.isfinite(history.train_risk), np.full(len(_LAGS), np.nan)
    if known[-2:].all():
        train = _on_grid(x[known], np.clip((history.train_risk[known] - best.origin) / heights[-1], 0, 3))
    recent, nearness = min(len(x) - 1, 3), np.exp2(np.outer([1, 0.25], x[1:-1] - x[-2]))
    variances = (history.variance / heights)[np.isfinite(history.variance)]
    traits = (
        -x[0],
        max(-x[-1 - recent] / recent, _STEP),
        *nearness @ history.wobbles / nearness.sum(axis=1),
        min(history.error[-1] / heights[-1], 1) or np.nan,
        variances[-1].clip(0, 1) if len(variances) else np.nan,
    )
    return _on_grid(x, np.log(heights / (best.risk[-1] - best.origin))), train, np.array(traits)


def _on_grid(x: Floats, values: Floats) -> Floats:
    """Average the points nearest to each lag, so that a dense grid lends its precision, then interpolate."""
    nearest = np.rint(-x / _STEP).astype(int)
    counts = np.bincount(nearest)
    lags, means = (np.bincount(nearest, column)[counts > 0] / counts[counts > 0] for column in (-x, values))
    if counts[0] > 1:
        # Those points all lie on one side of the last size, so their mean would trail behind the curve.
        near = counts[:2].sum()
        centred = x[-near:] - x[-near:].mean()
        slope = centred @ values[-near:] / (centred @ centred)
        lags, means = np.append(0, lags), np.append(means[0] + slope * lags[0], means)
    # The first point seldom falls on a lag. Carry its slope past the next one.
    slope, further = (means[-1] - means[-2]) / max(lags[-1] - lags[-2], _STEP / 8), max(_STEP, 1 - lags[-1])
    return np.interp(_LAGS, np.append(lags, lags[-1] + further), np.append(means, means[-1] + slope * further))


def _power_laws(heights: Floats, seen: Array, zero: float) -> tuple[Floats, Floats, Floats, Floats]:
    """Fits of floor + excess · n^−rate by relative least squares: last height, excess's share, rate and misfit."""
    trust = np.exp2(-_FORGETTING * _LAGS) * (seen | (_LAGS <= _STEP))
    weights, y = trust / heights**2, heights - zero
    total = weights.sum(axis=1, keepdims=True)
    moments = _POWERS, _POWERS**2, y[:, None] * _POWERS, y[:, None], y[:, None] ** 2
    mean_x, mean_xx, mean_xy, mean_y, mean_yy = (weights @ each / total for each in moments)
    excess = np.maximum((mean_xy - mean_x * mean_y) / np.maximum(mean_xx - mean_x**2, 1e-12), 0)
    floor = np.maximum(mean_y - excess * mean_x, 0)
    excess = np.where(floor > 0, excess, np.maximum(mean_xy, 0) / mean_xx)
    squares = np.maximum(mean_yy - floor * mean_y - excess * mean_xy, 0) * total / trust.sum(axis=1, keepdims=True)
    # The small penalty settles ties, as when two points fit every rate, in favour of a typical one.
    best = np.arange(len(trust)), (squares + 1e-12 * np.log2(2 * _RATES) ** 2).argmin(axis=1)
    fitted = (floor + excess + zero)[best]
    return fitted, excess[best] / fitted, _RATES[best[1]], np.sqrt(squares[best])


def _of_shape(z: Floats, train: Floats, zero: float, unit: float) -> list[Any]:
    marks, near, train = [0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 16], [0, 1, 2, 4, 8], np.maximum(train, 0)
    gap = np.exp(np.minimum(z, 10)) - zero - train
    log_gap = np.log(np.maximum(gap, 0) + 0.02)
    return [
        np.arcsinh(np.hstack([3 * np.diff(z[marks]) / np.diff(marks), z[[2, 3, 4, 6, 8]]]) / unit),
        np.arcsinh(2 * z[[2, 6, 16]]),
        [np.isnan(train[0]), train[0], train[4], log_gap[0], np.arcsinh(gap[0] / unit)],
        np.log1p(train[[0, 2]] / 0.005) / 3,
        np.arcsinh(3 * np.diff(train[near]) / unit),
        np.arcsinh(2 * np.diff(log_gap[near])),
    ]


def _of_roles(logs: Floats, train: Floats, variance: Floats) -> list[Any]:
    """The average model, the one that would lead two doublings on, and those that fit their rows least and best."""
    logs = logs[:, :7:2]
    moves = np.arcsinh(np.hstack([logs[:, :2], np.diff(logs)]) / _MOVE)
    each = np.column_stack([moves, train[:, 0], train[:, 0] - train[:, 2], variance])
    fit = np.nan_to_num(train[:, 0] * np.exp(logs[:, 0].clip(0, 1)), nan=0.5)
    roles = softmax(np.array([0 * fit, logs[:, 2] - 2 * logs[:, 0], fit, -fit]) / _MOVE, axis=1)
    return [math.log(len(logs)), (roles @ np.nan_to_num(each)).ravel() * (len(logs) > 1)]


def _of_setting(best: History, error: float, first: float) -> list[Any]:
    setup, scale, size, height = best.setup, best.scale, best.sizes[-1], best.risk[-1] - best.origin
    level = min(height, 1) if scale.bounded else np.nan
    lead = math.log((max(setup.baseline, best.bottom) - best.origin) / height) if setup.baseline else np.nan
    events = size * setup.minority_rows / setup.rows if setup.minority_rows and setup.rows else np.nan
    return [
        [scale.error_rate, scale.bounded, scale.noise_is_floor, scale.power == 1, scale.likelihood],
        [bool(setup.rows), bool(setup.time), bool(setup.groups), np.clip(math.log2(size), 4, 18) / 4],
        [level, math.log(level), math.log(1.02 - level), math.log(1.02 - min(level * math.exp(min(first, 10)), 1))],
        [math.log(min(setup.features or np.nan, 100) / 15)],
        [np.isnan(lead), np.arcsinh(lead / _MOVE), np.tanh(lead / (3 * error)), math.log(min(events, 200) / 200)],
    ]
