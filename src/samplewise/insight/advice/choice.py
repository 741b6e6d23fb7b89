"""Which model to use today, and which rivals are worth measuring further."""

import math
from collections.abc import Mapping

from samplewise.core.curve import Curve
from samplewise.insight.gain import Gain, gain_over, log_gap

AS_GOOD = 0.01
"""A model whose error is within this share of another's is no worse in practice."""
_SWITCH_CAUTION = 0.6
"""The share of its 90% margin by which a rival must beat that. More caution gives fewer false switches, more regret."""
_CATCH_UP_CAUTION = 1.3
"""The standard errors by which a rival must be expected to stay behind: it then does, nine times in ten."""
_FAR_BEHIND = math.log(1.2)
_FEWEST_ROWS = 200
"""Below this, boosting can hardly split, and its place says nothing of where it will end."""


def choose(curves: Mapping[str, Curve], given: str | None, size: int) -> str:
    """The given model unless another is clearly better; else the first, or simplest, that is as good as the best."""
    best = min(curves.values(), key=lambda curve: curve.last_risk)
    fit = list(curves)
    if given is not None and given in curves:
        fit = [name for name in fit if name != given and is_clear(gain_over(curves[given], curves[name], size))]
        best = min((curves[name] for name in fit), key=lambda curve: curve.last_risk, default=best)
    return next((name for name in fit if log_gap(curves[name], best, size)[0] < AS_GOOD), str(given))


def is_clear(gain: Gain) -> bool:
    return (1 - gain.share) ** (1 - _SWITCH_CAUTION) * (1 - gain.low) ** _SWITCH_CAUTION < 1 - AS_GOOD


def is_ahead(rival: Curve, leader: Curve) -> bool:
    gap, error = log_gap(rival, leader, min(rival.last_size, leader.last_size))
    return gap + (error if math.isfinite(error) else 0) < -AS_GOOD


def is_far_behind(rival: Curve, leader: Curve) -> bool:
    size = min(rival.last_size, leader.last_size)
    return size >= _FEWEST_ROWS and log_gap(rival, leader, size)[0] > _FAR_BEHIND


def can_catch_up(rival: Curve, leader: Curve) -> bool:
    """False only if `rival` is clearly behind, and at the pace of its last doubling would be so where `leader` ends."""
    size = min(rival.last_size, leader.last_size)
    if size < _FEWEST_ROWS:
        return bool(rival.last_size)
    (gap, error), (earlier, _) = (log_gap(rival, leader, rows) for rows in (size, size // 2))
    # A gap closes ever more slowly, so the doublings still to come count half.
    closing = max(earlier - gap, 0) * math.log2(leader.last_size / size) / 2
    return not gap - closing - _CATCH_UP_CAUTION * error > AS_GOOD
