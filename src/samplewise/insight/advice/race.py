"""Whether a model that is behind on few rows is worth measuring on more."""

import math

import numpy as np

from samplewise.core.curve import Curve
from samplewise.insight.hindsight import lessons
from samplewise.insight.hindsight.standings import standings_of

CATCH_UP_CAUTION = 0.7
"""The share of the 90% margin by which a rival must be expected to stay behind."""
_FEWEST_ROWS = 200
"""Below this, boosting can hardly split, and its place says nothing of where it will end."""


def can_catch_up(rival: Curve, leader: Curve, size: int) -> bool:
    """False only if `rival` is clearly behind at their last shared size, and expected to stay so up to `size` rows."""
    shared = min(rival.last_size, leader.last_size)
    if shared < _FEWEST_ROWS:
        return bool(rival.last_size)
    standings = standings_of([rival, leader], [rival.setup.family, leader.setup.family], shared)
    learned, octaves = lessons.shipped(), np.linspace(0, math.log2(max(size / shared, 1)), 4)
    gap, margin = (part[0, 0, 1] for part in learned.gaps(standings))
    (fall, _, most), (leaders_fall, least, _) = (learned.fall(standings.only(i), octaves)[:, 0] for i in range(2))
    doubt = np.sqrt(margin**2 + (most - fall) ** 2 + (leaders_fall - least) ** 2)
    return not (gap - fall + leaders_fall > CATCH_UP_CAUTION * doubt).all()
