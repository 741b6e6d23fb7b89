"""With rows in order of time, how much history is worth keeping."""

from dataclasses import dataclass

import numpy as np

from samplewise.core.curve import Curve
from samplewise.insight import moves
from samplewise.insight.shape import diagnose

_LONGEST_SHARE = 0.5
"""A lowest point nearer to the end than this is taken for noise, unless the rise after it is shown."""


@dataclass(frozen=True)
class Window:
    """With `time`: the number of newest rows on which the advised model did best.

    Attributes
    ----------
    since
        The time of the oldest of them, counting back from the table's last row.
    older_rows_hurt
        Whether all the rows are shown to be worse.
    """

    rows: int
    since: str | float | None
    older_rows_hurt: bool


def best_history(curve: Curve) -> tuple[int, bool]:
    """The number of newest rows to train on, and whether all the rows are shown to be worse."""
    best, last = int(np.nanargmin(curve.risk)), int(np.searchsorted(curve.sizes, curve.last_size))
    hurt = best < last and bool(moves.growth(curve, best, last)[1] > 0 or diagnose(curve).last_move == "rise")
    rows = int(curve.sizes[best])
    return rows if hurt or rows <= _LONGEST_SHARE * curve.last_size else curve.last_size, hurt
