"""What the networks see of a window, and the curves that they mix into its continuation."""

from dataclasses import dataclass

import numpy as np

from samplewise.core.arrays import Floats
from samplewise.insight.forecast.power_law import PowerLaws, fit_power_laws
from samplewise.insight.forecast.window import LAGS, STEP, Windows

_FORGETTING = (0.4, 1.0, 2.5)
# Slopes are set at these doublings ahead. They are linear in between, and fade out after the last.
_KNOTS = (0.0, 1.0, 2.0, 4.0, 7.0)
_FADE = 3.0
_SETTLING = 0.3
CENTRE_TERMS = len(_FORGETTING) + len(_KNOTS) + 1
SPREAD_TERMS = len(_KNOTS) + 1


@dataclass(frozen=True, eq=False)
class Description:
    """One row per window. `scale` is the size of its recent moves, the unit of most features."""

    features: Floats
    scale: Floats
    laws: list[PowerLaws]

    def terms(self, octaves: Floats) -> tuple[Floats, Floats]:
        """Curves that start at 0, as (windows, octaves, terms): the forecast's, and its spread's.

        The spread's terms only grow, so any positive mix of them does.
        """
        spread = self.scale[:, None, None] * _ramps(octaves)
        laws = np.stack([law.change(octaves) for law in self.laws], axis=-1)
        return np.concatenate([laws, spread], axis=-1), spread


def describe(windows: Windows) -> Description:
    z = windows.logs
    scale = np.minimum(np.abs(z[:, [1, 2, 4]]).mean(axis=1) + windows.wobble[:, 0], 1.0) + 0.01
    laws = [fit_power_laws(windows, forgetting) for forgetting in _FORGETTING]
    unit = scale[:, None]
    columns = [
        np.log(scale),
        *_of_risk(windows, unit),
        *_of_setting(windows),
        *_of_training(windows, unit),
        *_of_noise(windows, unit),
        *(column for law in laws for column in _of_law(law, unit)),
    ]
    # Whatever a curve lacks is NaN up to here. It becomes 0, beside a feature that says it is missing.
    features = np.column_stack(columns)
    return Description(np.where(np.isnan(features), 0, features).clip(-8, 8), scale, laws)


def settled(octaves: Floats) -> Floats:
    """How much of the last point's own noise has worn off, so many doublings later."""
    return -np.expm1(-octaves / _SETTLING)


def _of_risk(windows: Windows, unit: Floats) -> list[Floats]:
    z = windows.logs
    marks = [0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 16]
    seen = windows.span[:, None] + STEP / 4 >= LAGS
    steps = np.diff(z[:, marks]) / np.diff(marks)
    lowest = np.where(seen, z, 0).min(axis=1, keepdims=True)
    return [
        np.arcsinh(3 * steps / unit),
        np.arcsinh(z[:, [2, 3, 4, 6, 8]] / unit),
        np.arcsinh(2 * z[:, [2, 6, 16]]),
        np.arcsinh(lowest / unit),
    ]


def _of_setting(windows: Windows) -> list[Floats]:
    level = np.clip(windows.level, 0, 1)
    return [
        np.log(np.clip(windows.span, 1, 10)),
        np.clip(windows.span, 1, 3),
        np.log(np.minimum(windows.spacing, 3)),
        np.clip(windows.log_size, 4, 18) / 4,
        level,
        np.log(level),
        np.log(1.02 - level),
        np.log(1.02 - np.minimum(level * np.exp(np.minimum(windows.logs[:, -1], 10)), 1)),
        windows.zero,
    ]


def _of_training(windows: Windows, unit: Floats) -> list[Floats]:
    train = np.clip(windows.train - windows.zero[:, None], 0, 3)
    gap = np.exp(np.minimum(windows.logs, 10)) - windows.zero[:, None] - train
    log_gap = np.log(np.maximum(gap, 0) + 0.02)
    return [
        np.isnan(train[:, 0]).astype(float),
        train[:, [0, 4]],
        np.log1p(train[:, [0, 2]] / 0.005) / 3,
        np.arcsinh(gap[:, :1] / unit),
        log_gap[:, 0],
        np.arcsinh(3 * np.diff(train[:, [0, 1, 2, 4, 8]]) / unit),
        np.arcsinh(2 * np.diff(log_gap[:, [0, 1, 2, 4, 8]])),
    ]


def _of_noise(windows: Windows, unit: Floats) -> list[Floats]:
    share, lag = windows.variance[:, :1].clip(0, 1), windows.variance[:, 1]
    return [
        np.log(windows.wobble / unit + 0.01),
        np.isnan(windows.jitter).astype(float),
        np.arcsinh(3 * windows.jitter[:, None] / unit),
        np.isnan(lag).astype(float),
        share,
        np.arcsinh(share / unit),
        np.minimum(lag, 2),
    ]


def _of_law(law: PowerLaws, unit: Floats) -> list[Floats]:
    return [
        np.arcsinh(law.change(np.array([1.0, 4.0])) / unit),
        np.arcsinh(3 * np.log(law.floor + law.excess)[:, None] / unit),
        np.log(law.rate),
        np.log(law.misfit[:, None] / unit + 0.003),
    ]


def _ramps(octaves: Floats) -> Floats:
    """A quick step, then the integral of each knot's share of the slope."""
    knots = np.array(_KNOTS)
    widths = np.diff(knots)
    into = np.clip(octaves[..., None] - knots[:-1], 0, widths)
    rising = into**2 / (2 * widths)
    ramps = np.zeros((*octaves.shape, SPREAD_TERMS))
    ramps[..., 0] = settled(octaves)
    ramps[..., 1:-1] = into - rising
    ramps[..., 2:] += rising
    ramps[..., -1] -= _FADE * np.expm1(-np.maximum(octaves - knots[-1], 0) / _FADE)
    return ramps / 2
