"""The ends of several curves on one grid, in units that do not depend on the loss's."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samplewise.core.arrays import Array, Floats
from samplewise.core.curve import Curve
from samplewise.core.evidence import Evidence
from samplewise.core.losses import Scale
from samplewise.core.uncertainty import difference, estimate

LAGS = np.arange(4)
"""Halvings back from today's size."""
FAMILIES = ("linear", "forest", "boosting")
"""The families that the advice has learned to tell apart. It reads any other from its curve alone."""
_OFFSET = 0.004
"""Added to a risk before its log is taken, as a share of the constant's risk, so that a risk of 0 has one."""


class Standings(NamedTuple):
    """One row per case. The first group has a column per model, and NaN stands for whatever is not known."""

    logs: Floats
    """Log error at each lag."""
    train: Floats
    """Training risk as a share of the risk, at each lag."""
    skew: Floats
    """Log of the mean error over the median error, today."""
    variance: Floats
    """Variance as a share of the risk, one halving back."""
    noise: Floats
    """Standard error of today's log error."""
    family: Floats
    """One indicator for each of `FAMILIES`."""
    gap_noise: Floats
    """Standard error of the difference of today's log errors, for each pair of models."""

    size: Floats
    features: Floats
    events: Floats
    """Training rows of the rarest class."""
    baseline: Floats
    """Log error of the best constant."""
    kind: Floats
    """Indicators of an error rate, of a distance from the target, of a ranking and of a likelihood."""

    def only(self, model: int | Array) -> "Standings":
        """The same cases without the other models. `model` is a position, or a (cases, models) mask."""
        kept = np.arange(self.logs.shape[1]) == model if isinstance(model, int) else model
        return self._replace(logs=np.where(kept[..., None], self.logs, np.nan))


def to_risk(scale: Scale) -> float:
    """A move of the log risk over one of `Standings.logs`, which reads any squared distance by its root."""
    return 2.0 if scale.noise_is_floor else 1.0


def to_error(scale: Scale) -> float:
    """The same for the log of the error that people are shown."""
    return to_risk(scale) / (scale.power or 1)


def standings_of(curves: Sequence[Curve], families: Sequence[str | None], today: int) -> Standings:
    """Every curve must have a finite risk at `today` rows, or on both sides of it."""
    setup, scale = curves[0].setup, curves[0].scale
    power, sizes = 1 / to_risk(scale), today / 2.0**LAGS
    risks, train, medians = (
        np.array([read(curve, name, sizes) for curve in curves]) for name in ("risk", "train_risk", "median")
    )
    offset = max(_OFFSET ** (1 / power) * (setup.baseline or risks.min(axis=0).max()), 1e-300)
    heights = risks + offset
    ends = [_evidence_at(curve, today, power / height) for curve, height in zip(curves, heights[:, 0], strict=True)]
    # Only the losses that come with a baseline are known well enough to be told apart.
    other = setup.baseline is not None and not scale.quadratic and not scale.power
    row = (
        power * np.log(heights),
        (train + offset) / heights,
        power * np.log(heights[:, 0] / np.maximum(medians[:, 0] + offset, _OFFSET * heights[:, 0])),
        [np.nan if c.variance is None else read(c, "variance", sizes[1:2])[0] for c in curves] / heights[:, 1],
        [np.nan if end is None else estimate(end, training=False).error[0] for end in ends],
        [[family == known for known in FAMILIES] for family in families],
        [[gap_noise(first, second) for second in ends] for first in ends],
        today,
        setup.features or np.nan,
        setup.rarest_class_rows * today / setup.rows if setup.rarest_class_rows and setup.rows else np.nan,
        power * math.log(setup.baseline + offset) if setup.baseline else np.nan,
        (
            scale.error_rate,
            bool(scale.power) or scale.noise_is_floor,
            other and scale.bounded,
            other and not scale.bounded,
        ),
    )
    return Standings(*(np.array([value], dtype=float) for value in row))


def read(curve: Curve, name: str, sizes: Array | list[int]) -> Floats:
    """A column at other sizes: straight in log n between its finite values, and level outside them."""
    column = getattr(curve, name)
    known = np.isfinite(column)
    if not known.any():
        return np.full(len(sizes), np.nan)
    return np.interp(np.log(sizes), np.log(curve.sizes[known]), column[known])


def _evidence_at(curve: Curve, size: int, factor: float) -> Evidence | None:
    """The draws at the usable size nearest to `size`, times `factor`."""
    if curve.evidence is None:
        return None
    distance = np.where(np.isfinite(curve.risk), np.abs(np.log(curve.sizes / size)), np.inf)
    end = curve.evidence.columns([int(distance.argmin())])
    scaled = ("repeat_risks", "row_effects", "training_effects")
    return replace(end, **{name: getattr(end, name) * factor for name in scaled})


def gap_noise(first: Evidence | None, second: Evidence | None) -> float:
    """Curves with different numbers of repeats still share their test rows, and their first draws."""
    if first is None or second is None:
        return np.nan
    if first is second:
        return 0.0
    if first.row_effects.shape != second.row_effects.shape or first.repeats_per_draw != second.repeats_per_draw:
        return math.hypot(estimate(first).error[0], estimate(second).error[0])
    shared = min(len(first.repeat_risks), len(second.repeat_risks))
    first, second = (
        replace(
            end,
            repeat_risks=end.repeat_risks[:shared],
            repeat_weights=end.repeat_weights[:shared],
            training_effects=end.training_effects[:0],
        )
        for end in (first, second)
    )
    return float(estimate(difference(first, second)).error[0])
