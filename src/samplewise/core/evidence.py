"""The paired draws behind a measured curve, from which any difference gets its uncertainty."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from samplewise.core.arrays import Floats

MATRICES = ("repeat_risks", "row_effects", "relative_row_effects", "training_effects")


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
        return Evidence.of([self], lambda matrix: matrix[:, index])

    @staticmethod
    def of(parts: Sequence["Evidence"], join: Callable[..., Floats]) -> "Evidence":
        """For curves that were measured on the same draws. `join` makes each matrix from the same one of each part."""
        matrices: dict[str, Any] = {name: join(*(getattr(part, name) for part in parts)) for name in MATRICES}
        weights = parts[0].repeat_weights[: len(matrices["repeat_risks"])]
        shared = min(part.shared_row_variance for part in parts)
        return replace(parts[0], **matrices, second_look=None, repeat_weights=weights, shared_row_variance=shared)

    @staticmethod
    def side_by_side(parts: Sequence["Evidence"]) -> "Evidence":
        """Their columns, with as many repeats as all have."""
        return Evidence.of(parts, lambda *matrices: np.hstack([each[: min(map(len, matrices))] for each in matrices]))
