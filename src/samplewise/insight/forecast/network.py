"""The learned part: small networks that turn a window's features into the weights of its terms."""

import json
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any

import numpy as np

from samplewise.core.arrays import Floats
from samplewise.insight.forecast.features import CENTRE_TERMS, SPREAD_TERMS, Description

WEIGHT_UNIT = 1e-3
"""The data file holds weights as whole multiples of this."""


@dataclass(frozen=True, eq=False)
class Networks:
    """Networks of one shape. Each layer is (members, inputs + 1, outputs), with the bias as its last row."""

    layers: list[Floats]
    stretch: Floats
    """Factors on the spread below and above, which make the interval hold on curves that were held out."""

    def outputs(self, features: Floats) -> Floats:
        values = features[None]
        for depth, layer in enumerate(self.layers):
            values = (np.maximum(values, 0) if depth else values) @ layer[:, :-1] + layer[:, -1:]
        return values

    def predict(self, description: Description, octaves: Floats) -> Floats:
        """Change of the log height, and its spread below and above, as (3, windows, octaves)."""
        mixes = split_outputs(self.outputs(description.features))
        centre, below, above = (mix.mean(axis=0)[..., None] for mix in mixes)
        centre_terms, spread_terms = description.terms(octaves)
        lines = centre_terms @ centre, *(spread_terms @ (self.stretch[:, None, None, None] * [below, above]))
        return np.array(lines)[..., 0]

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Networks":
        return cls([np.array(layer) * WEIGHT_UNIT for layer in plain["layers"]], np.array(plain["stretch"]))


def split_outputs(outputs: Floats) -> tuple[Floats, Floats, Floats]:
    """Weights of the forecast's terms, and the positive weights of the spread below and above it."""
    spread = np.exp(np.clip(outputs[..., CENTRE_TERMS:], -12, 5))
    return outputs[..., :CENTRE_TERMS], spread[..., :SPREAD_TERMS], spread[..., SPREAD_TERMS:]


@cache
def shipped(error_rate: bool) -> Networks:
    """The ensemble for error rates, or the one for every other loss."""
    name = "error_rates.json" if error_rate else "other_losses.json"
    return Networks.from_plain(json.loads((resources.files(__package__) / "learned" / name).read_bytes()))
