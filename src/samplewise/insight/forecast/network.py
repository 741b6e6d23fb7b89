"""The learned part: small networks that turn a window's features into the weights of its terms."""

import json
from functools import cache
from importlib import resources

import numpy as np

from samplewise.core.arrays import Floats
from samplewise.insight.forecast.features import CENTRE_TERMS, SPREAD_TERMS, Description
from samplewise.insight.networks import Networks


def predict(networks: Networks, description: Description, octaves: Floats) -> Floats:
    """Change of the log height, and its spread below and above, as (3, windows, octaves)."""
    mixes = split_outputs(networks.outputs(description.features))
    centre, below, above = (mix.mean(axis=0)[..., None] for mix in mixes)
    centre_terms, spread_terms = description.terms(octaves)
    lines = centre_terms @ centre, *(spread_terms @ (networks.stretch[:, None, None, None] * [below, above]))
    return np.array(lines)[..., 0]


def split_outputs(outputs: Floats) -> tuple[Floats, Floats, Floats]:
    """Weights of the forecast's terms, and the positive weights of the spread below and above it."""
    spread = np.exp(np.clip(outputs[..., CENTRE_TERMS:], -12, 5))
    return outputs[..., :CENTRE_TERMS], spread[..., :SPREAD_TERMS], spread[..., SPREAD_TERMS:]


@cache
def shipped(error_rate: bool) -> Networks:
    """The ensemble for error rates, or the one for every other loss."""
    name = "error_rates.json" if error_rate else "other_losses.json"
    return Networks.from_plain(json.loads((resources.files(__package__) / "learned" / name).read_bytes()))
