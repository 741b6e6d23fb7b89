"""The interface of a loss. Predictions always come in blocks: one leading row per fitted model."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.task import Output


@dataclass(frozen=True, eq=False)
class Buckets:
    """A partition of test rows that are sorted by bucket: bucket `labels[i]` begins at row `starts[i]`."""

    labels: Ints
    starts: Ints
    count: int

    def total(self, values: Floats) -> Floats:
        """Sums of (models, rows) values, as (models, buckets)."""
        sums = np.zeros((len(values), self.count))
        alone = len(self.starts) == values.shape[1]
        sums[:, self.labels] = values if alone else np.add.reduceat(values, self.starts, axis=1)
        return sums


@dataclass(frozen=True, eq=False)
class Loss(ABC):
    name: str
    output: Output
    ceiling: float

    most_buckets: ClassVar[int] = 200

    @abstractmethod
    def score(
        self, y: Array, predictions: Array, shares: Floats, buckets: Buckets | None = None
    ) -> tuple[Floats, Floats | None]:
        """Each model's risk on rows whose weights `shares` sum to 1, and each bucket's pull on that risk."""

    def score_prefixes(self, y: Array, predictions: Array, weights: Floats | None, sizes: Ints) -> Floats:
        """The risk of model i on the first `sizes[i]` rows."""
        risks = np.full(len(sizes), np.nan)
        for i, size in enumerate(sizes):
            mass = np.ones(size) if weights is None else weights[:size]
            if mass.any():
                risks[i] = self.score(y[:size], predictions[i : i + 1, :size], mass / mass.sum())[0][0]
        return risks

    @property
    def has_split(self) -> bool:
        return False


@dataclass(frozen=True, eq=False)
class RowLoss(Loss):
    """A loss that is a mean over rows. `between` is the same loss between two models' predictions."""

    per_row: Callable[[Array, Array], Array]
    between: Callable[[Array, Array], Array] | None = None

    def score(
        self, y: Array, predictions: Array, shares: Floats, buckets: Buckets | None = None
    ) -> tuple[Floats, Floats | None]:
        losses = self.per_row(y, predictions).astype(float, copy=False)
        risk = losses @ shares
        if buckets is None:
            return risk, None
        losses -= risk[:, None]
        losses *= shares
        return risk, buckets.total(losses)

    def score_prefixes(self, y: Array, predictions: Array, weights: Floats | None, sizes: Ints) -> Floats:
        width = predictions.shape[1]
        losses = self.per_row(y[:width], predictions)
        if weights is None:
            return _prefix_sums(losses, sizes) / sizes
        return _prefix_sums(losses * weights[:width], sizes) / np.cumsum(weights[:width])[sizes - 1]

    @property
    def has_split(self) -> bool:
        return self.between is not None


def _prefix_sums(values: Array, sizes: Ints) -> Floats:
    """The sum of the first `sizes[i]` entries of row i, without building a mask."""
    starts = np.arange(len(sizes)) * values.shape[1]
    edges = np.column_stack([starts, starts + sizes]).ravel()
    inside = edges[:-1] if edges[-1] == values.size else edges
    return np.add.reduceat(values.ravel(), inside, dtype=float)[::2]
