"""What was learned in hindsight: how the best error goes on falling, and how far a measured gap is to be believed."""

import json
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any

import numpy as np
from scipy.interpolate import PchipInterpolator

from samplewise.core.arrays import Floats
from samplewise.insight.hindsight.features import describe
from samplewise.insight.hindsight.standings import Standings
from samplewise.insight.networks import Networks

FACTORS = np.array([2.0, 4.0, 10.0, 25.0])
"""The multiples of today's rows for which the networks answer."""
_OCTAVES = np.log2([1, *FACTORS])
_FADE = 3.0
"""Past the last factor, a line's slope fades by a factor of e in so many doublings."""
TYPICAL_FALL = 0.1
"""The networks give the inverse hyperbolic sine of a fall in this unit, so that a few huge falls don't rule them."""
_LEAST_NOISE = 0.004
"""Two models that agree on every row of a table may still differ by about this share on other rows."""


@dataclass(frozen=True, eq=False)
class Lessons:
    falls: Networks
    gap_weights: Floats
    """The weights of `gap_terms`."""
    gap_stretch: float
    """Half the width of a gap's 90% interval, in standard errors."""

    def fall_at_factors(self, standings: Standings) -> Floats:
        """How far the lowest log error falls, as (median / low / high, cases, `FACTORS`)."""
        centre, below, above = split_outputs(self.falls.outputs(describe(standings)).mean(axis=0))
        less, more = self.falls.stretch
        lines = TYPICAL_FALL * np.sinh(np.clip([centre, centre - less * below, centre + more * above], -4, 5))
        # What more rows have bought, still more rows are not expected to take back.
        lines[::2] = np.maximum(lines[::2], np.maximum.accumulate(np.where(lines[::2] > 0, lines[::2], -np.inf), -1))
        return lines

    def fall(self, standings: Standings, octaves: Floats) -> Floats:
        """The same at any numbers of doublings from today, as (median / low / high, cases, octaves)."""
        known = np.insert(self.fall_at_factors(standings), 0, 0, axis=-1)
        near = PchipInterpolator(_OCTAVES, known, axis=-1)(np.clip(octaves, 0, _OCTAVES[-1]))
        slope = (known[..., -1:] - known[..., -2:-1]) / (_OCTAVES[-1] - _OCTAVES[-2])
        centre, low, high = near - slope * _FADE * np.expm1(-np.maximum(octaves - _OCTAVES[-1], 0) / _FADE)
        return np.array([centre, np.minimum(low, centre), np.maximum(high, centre)])

    def gaps(self, standings: Standings) -> tuple[Floats, Floats]:
        """By how much model i's true log error is above model j's, and the 90% margin, as (cases, i, j)."""
        measured, noise, terms = gap_terms(standings)
        return measured + noise * (terms @ self.gap_weights), noise * self.gap_stretch

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Lessons":
        return cls(Networks.from_plain(plain), np.array(plain["gap_weights"]), plain["gap_stretch"])


def split_outputs(outputs: Floats) -> tuple[Floats, Floats, Floats]:
    """The median at each factor, and the spread below and above it."""
    centre, *spreads = np.split(outputs, 3, axis=-1)
    below, above = np.exp(np.clip(spreads, -5, 2))
    return centre, below, above


def gap_terms(standings: Standings) -> tuple[Floats, Floats, Floats]:
    """Today's measured gaps, their standard errors, and the terms that correct them by a few of those.

    The terms pull a gap towards zero, which undoes the winner's curse, towards the gap with half the rows, and
    towards the family that tends to lead.
    """
    gaps = standings.logs[:, :, None, :2] - standings.logs[:, None, :, :2]
    today, earlier = gaps[..., 0], gaps[..., 1]
    noise = np.hypot(np.nan_to_num(standings.gap_noise), _LEAST_NOISE)
    pulls = np.tanh(np.stack([today, earlier - today], axis=-1) / (2 * noise[..., None]))
    families = standings.family[:, :, None] - standings.family[:, None, :]
    return today, noise, np.concatenate([pulls, families], axis=-1)


@cache
def shipped() -> Lessons:
    return Lessons.from_plain(json.loads((resources.files(__package__) / "learned" / "lessons.json").read_bytes()))
