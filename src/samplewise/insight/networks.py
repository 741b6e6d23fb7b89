"""An ensemble of small networks, as the learned files hold it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from samplewise.core.arrays import Floats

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

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Networks":
        return cls([np.array(layer) * WEIGHT_UNIT for layer in plain["layers"]], np.array(plain["stretch"]))
