"""The paired draws behind a measured curve, from which any difference gets its uncertainty."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samplewise.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Evidence:
    """Every array has one column per point of the curve, and rows that match across columns.

    The three `*_effects` arrays are scaled so that the sum of squares down a column is that source's share
    of the squared standard error. The same holds for a difference of two columns, and of two curves measured
    on the same draws. A source that does not apply has no rows.
    """

    repeat_risks: Floats
    """Test risk of each repeat, times its weight."""
    repeats_per_draw: int
    """Consecutive repeats that share their test rows: 2, or 1 for rolling origins."""
    row_effects: Floats
    """How each bucket of the table's rows moves the risk when it is tested on."""
    relative_row_effects: Floats
    """The same as a share of each repeat's own risk, so that one wild fit cannot dominate it."""
    training_effects: Floats
    """How the risk moves with the rows that the table happens to offer for training."""
    second_look: "Evidence | None" = None
    """Fresh draws for the points that were measured again, with NaN in the other columns."""
    repeat_weights: tuple[float, ...] = ()
    """Each repeat's test rows, or their weight, over the mean of that; empty where all are equal."""
    shared_row_variance: float = 0.0
    """The share of the rows' variance that the spread over draws holds too, and that must not count twice."""

    def columns(self, index: Sequence[int] | np.ndarray | slice) -> "Evidence":
        return Evidence(
            self.repeat_risks[:, index],
            self.repeats_per_draw,
            self.row_effects[:, index],
            self.relative_row_effects[:, index],
            self.training_effects[:, index],
            repeat_weights=self.repeat_weights,
            shared_row_variance=self.shared_row_variance,
        )

    @staticmethod
    def side_by_side(parts: Sequence["Evidence"]) -> "Evidence":
        """Join the columns of curves that were measured on the same draws, as far as all have them."""
        repeats, trainings = (
            min(len(getattr(part, name)) for part in parts) for name in ("repeat_risks", "training_effects")
        )
        return Evidence(
            np.hstack([part.repeat_risks[:repeats] for part in parts]),
            parts[0].repeats_per_draw,
            np.hstack([part.row_effects for part in parts]),
            np.hstack([part.relative_row_effects for part in parts]),
            np.hstack([part.training_effects[:trainings] for part in parts]),
            repeat_weights=parts[0].repeat_weights[:repeats],
            shared_row_variance=min(part.shared_row_variance for part in parts),
        )
