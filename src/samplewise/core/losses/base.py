"""The interface of a loss. Predictions always come in blocks: one leading row per fitted model."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.task import Output

_TILE = 2**16


@dataclass(frozen=True, eq=False)
class Buckets:
    """A partition of test rows that are sorted by bucket: bucket `labels[i]` begins at row `starts[i]`."""

    labels: Ints
    starts: Ints
    count: int

    def total(self, values: Floats) -> Floats:
        """Sums of (models, rows) values, as (models, buckets)."""
        return self.adder(np.ones(values.shape[1]))(values)

    def adder(self, shares: Floats) -> Callable[[Floats], Floats]:
        """Like `total`, with each row's values multiplied by its share."""
        ends = np.zeros(self.count + 1, dtype=np.int64)
        ends[self.labels + 1] = np.diff(self.starts, append=len(shares))
        matrix = csr_array((shares, np.arange(len(shares)), ends.cumsum()), shape=(self.count, len(shares)))
        return lambda values: (matrix @ values.T).T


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
        """Each model's risk on rows whose weights `shares` sum to 1, and each bucket's influence on that risk."""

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
        losses = (self.per_row(y, predictions[models]).astype(float, copy=False) for models in _tiles(predictions))
        if buckets is None:
            return np.concatenate([tile @ shares for tile in losses]), None
        total = buckets.adder(shares)
        influence = np.concatenate([total(tile) for tile in losses], out=np.empty((len(predictions), buckets.count)))
        risk = influence.sum(axis=1)
        influence -= risk[:, None] * total(np.ones((1, len(shares))))
        return risk, influence

    def score_prefixes(self, y: Array, predictions: Array, weights: Floats | None, sizes: Ints) -> Floats:
        sums = np.empty(len(sizes))
        for models in _tiles(predictions):
            width = sizes[models][-1]
            losses = self.per_row(y[:width], predictions[models, :width])
            sums[models] = _prefix_sums(losses if weights is None else losses * weights[:width], sizes[models])
        return sums / (sizes if weights is None else np.cumsum(weights[: sizes[-1]])[sizes - 1])

    def disagreement(self, first: Array, second: Array, shares: Floats) -> Floats:
        """The mean of `between` over the rows, for each pair of models."""
        assert self.between is not None
        return np.concatenate([self.between(first[part], second[part]) @ shares for part in _tiles(first)])

    @property
    def has_split(self) -> bool:
        return self.between is not None


def _tiles(predictions: Array) -> list[slice]:
    """Runs of models whose losses stay in the cache."""
    step = max(_TILE // max(predictions[0].size, 1), 1)
    return [slice(start, start + step) for start in range(0, len(predictions), step)]


def _prefix_sums(values: Array, sizes: Ints) -> Floats:
    """The sum of the first `sizes[i]` entries of row i, without building a mask."""
    starts = np.arange(len(sizes)) * values.shape[1]
    edges = np.column_stack([starts, starts + sizes]).ravel()
    inside = edges[:-1] if edges[-1] == values.size else edges
    return np.add.reduceat(values.ravel(), inside, dtype=float)[::2]
