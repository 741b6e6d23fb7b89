"""The best model's risk from today on, and each model's own."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from samplewise.core.arrays import Floats
from samplewise.core.curve import Curve
from samplewise.insight.forecast.fan import AHEAD, Fan
from samplewise.insight.forecast.features import settled
from samplewise.insight.forecast.history import TO_90
from samplewise.insight.hindsight import lessons
from samplewise.insight.hindsight.standings import Standings, read, to_risk


class Outlook(NamedTuple):
    best: str
    best_later: str
    falls: Floats
    """How far the lowest log error falls, as (median / low / high, `AHEAD`)."""
    fan: Fan
    fans: dict[str, Fan]


def outlook_of(curves: Mapping[str, Curve], standings: Standings, size: int) -> Outlook:
    """The best line is forecast from all curves at once, since the lowest of several forecasts is too low.

    Each model's own forecast then says which of them follows that line, and how far the others stay above it.
    """
    learned, names, today = lessons.shipped(), list(curves), int(standings.size[0])
    levels = learned.gaps(standings)[0][0].mean(axis=1)
    best = int(levels.argmin())
    falls = learned.fall(standings, AHEAD)[:, 0] * read(curves[names[best]], "risk", [today]).any()
    behind = (levels - levels[best])[:, None, None]
    # From here on, every line is a fall from the best model's error today.
    lines = np.array([learned.fall(standings.only(i), AHEAD)[:, 0] for i in range(len(names))]) - behind
    octaves = math.log2(size / today)
    later = int(np.argmax([np.interp(octaves, AHEAD, line[0]) for line in lines]))
    lines[later] += (falls - lines[later]) * np.minimum(AHEAD / max(octaves, AHEAD[1]), 1)
    lines -= np.maximum(lines[:, :1] - falls[0], 0)
    # A fan leaves from its measured point, whose own noise soon wears off.
    measured = (standings.logs[0, :, 0] - standings.logs[0, best, 0])[:, None, None]
    own = lines + behind + (measured - behind) * settled(AHEAD)
    fans = {name: _fan(curves[name], today, each) for name, each in zip(names, own, strict=True)}
    return Outlook(names[best], names[later], falls, _fan(curves[names[best]], today, falls), fans)


def _fan(curve: Curve, today: int, falls: Floats) -> Fan:
    """The uncertainty of today's level moves the whole line, independently of that of the fall."""
    risk, low, high = (read(curve, name, [today])[0] for name in ("risk", "low", "high"))
    shares = np.exp(-falls * to_risk(curve.scale))
    below, above = (TO_90 * np.nan_to_num(gap) * shares[0] for gap in (risk - low, high - risk))
    centre, most, least = risk * shares
    lines = centre, centre - np.hypot(centre - least, below), centre + np.hypot(most - centre, above)
    centre, lowest, highest = np.clip(lines, 0, curve.scale.ceiling)
    return Fan(today * np.exp2(AHEAD), centre, lowest, highest, last=0)
