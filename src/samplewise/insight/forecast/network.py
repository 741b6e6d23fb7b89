"""The learned part: small networks that turn the features into a mix of simple curves."""

from collections.abc import Sequence
from functools import cache
from importlib import resources
from typing import NamedTuple

import numpy as np

from samplewise.core.arrays import Floats
from samplewise.insight.forecast.features import Description

_KNOTS = np.array([0.0, 1.0, 2.0, 4.0, 7.0])
"""Slopes are set at these doublings ahead. They are linear in between, and fade out after the last."""
_FADE = 3.0
_SETTLING = 0.3
RAMPS = len(_KNOTS) + 1


class Weights(NamedTuple):
    layers: list[Floats]
    """Each is (networks, inputs + 1, outputs), with the bias as its last row."""
    stretch: Floats
    """Factors on the spread below and above: for the lowest risk, a table's curve, any other, and rows in time."""


@cache
def shipped() -> Weights:
    with (resources.files(__package__) / "learned" / "weights.npz").open("rb") as file, np.load(file) as stored:
        return Weights([stored[name].astype(float) for name in stored if name.startswith("arr")], stored["stretch"])


def outputs(layers: Sequence[Floats], features: Floats) -> Floats:
    """Of rows of features, as the mean over the networks."""
    for depth, layer in enumerate(layers):
        features = (np.maximum(features, 0) if depth else features) @ layer[:, :-1] + layer[:, -1:]
    return features.mean(axis=0)


def mixes(output: Floats) -> tuple[Floats, Floats, Floats]:
    """The weights of the terms for the median fall, and the positive ones for the spread below and above it."""
    spread = np.exp(np.clip(output[..., -2 * RAMPS :], -12, 5))
    return output[..., : -2 * RAMPS], spread[..., :RAMPS], spread[..., RAMPS:]


def settled(octaves: Floats) -> Floats:
    """How much of the last point's own noise has worn off, so many doublings later."""
    return -np.expm1(-octaves / _SETTLING)


def terms(description: Description, octaves: Floats) -> tuple[Floats, Floats, Floats]:
    """The curves that `mixes` weigh, as (octaves, terms). They start at 0 and only grow, and so does a spread."""
    octaves, widths = octaves[:, None], np.diff(_KNOTS)
    into = np.clip(octaves - _KNOTS[:-1], 0, widths)
    rising, fading = into**2 / (2 * widths), -_FADE * np.expm1(-np.maximum(octaves - _KNOTS[-1], 0) / _FADE)
    slopes = np.hstack([into - rising, fading]) + np.hstack([0 * octaves, rising])
    ramps = description.unit / 2 * np.hstack([settled(octaves), slopes])
    laws = -np.log1p(description.share * (np.exp2(-description.rate * octaves) - 1))
    return np.hstack([laws, ramps]), ramps, ramps
