"""What the bias-variance split says about a rise, and about the model at its largest size."""

from dataclasses import dataclass

import numpy as np

from samplewise.core.curve import Curve


@dataclass(frozen=True)
class Limit:
    """At `size`, `part` is the larger of variance and bias ("bias + noise" where they are not apart)."""

    size: int
    part: str
    variance_share: float


def limit(curve: Curve) -> Limit | None:
    if curve.variance is None or curve.bias_plus_noise is None:
        return None
    known = np.flatnonzero(np.isfinite(curve.variance))
    if not len(known) or not curve.risk[last := known[-1]] > 0:
        return None
    name, rest = ("bias + noise", curve.bias_plus_noise) if curve.bias is None else ("bias", curve.bias)
    part = "variance" if curve.variance[last] > rest[last] else name
    return Limit(int(curve.sizes[last]), part, float(curve.variance[last] / curve.risk[last]))


def carrier(curve: Curve, start: int, end: int) -> str | None:
    """Which part makes up more than half of the rise between two points. Noise does not change with size."""
    low = curve.variance if curve.variance_low is None else curve.variance_low
    high = curve.variance if curve.variance_high is None else curve.variance_high
    half = (curve.risk[end] - curve.risk[start]) / 2
    if low is None or high is None or not half > 0:
        return None
    if low[end] - high[start] > half:
        return "variance"
    return "bias" if high[end] - low[start] <= half else None
