"""The interface of a loss. Predictions always come in blocks: one leading row per fitted model."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csc_array
from sklearn.metrics import get_scorer

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.findings import Finding
from samplewise.core.losses.scale import Scale
from samplewise.core.task import Output, Task

_TILE = 2**16
_CONSTANTS = 50
"""The most that are tried for a baseline. A risk is flat around the best, so the nearest of these all but ties."""


@dataclass(frozen=True, eq=False)
class Buckets:
    """A partition of test rows: each row's bucket, out of `count`."""

    labels: Ints
    count: int

    def total(self, values: Floats) -> Floats:
        """Sums of (models, rows) values, as (models, buckets)."""
        return (_adder(self.labels, self.count, np.ones(len(self.labels))) @ values.T).T


@dataclass(frozen=True, eq=False)
class Cells:
    """Each test row's segment and bucket, and its share of its segment. `shape` counts the segments and buckets."""

    segments: Ints
    buckets: Ints
    shares: Floats
    shape: tuple[int, int]

    def total(self, values: Array) -> Floats:
        """Sums of (models, rows) values times their shares, as (segments, buckets, models)."""
        return (self._matrix @ values.T).reshape(*self.shape, -1)

    @cached_property
    def bucket_shares(self) -> Floats:
        return self.total(np.ones((1, len(self.shares))))[..., 0]

    @cached_property
    def segment_shares(self) -> Floats:
        """(rows, segments)."""
        return np.eye(self.shape[0])[self.segments] * self.shares[:, None]

    @cached_property
    def _matrix(self) -> csc_array:
        return _adder(self.segments * self.shape[1] + self.buckets, self.shape[0] * self.shape[1], self.shares)


def _adder(labels: Ints, count: int, shares: Floats) -> csc_array:
    """The matrix that adds up rows by their labels, each row times its share."""
    return csc_array((shares, labels, np.arange(len(labels) + 1)), shape=(count, len(labels)))


class Loss(ABC):
    """A loss on one task. A subclass sets the attributes that apply, and checks the task in `__init__`."""

    scale: Scale
    output: Output = "prediction"
    on_labels: ClassVar[bool] = False
    scorers: ClassVar[tuple[str, ...]] = ()
    """scikit-learn's names for the same loss."""
    by_row: ClassVar[bool] = False
    """Whether it is a mean over rows. Any other loss needs both classes among the test rows, and many rows."""
    needs_probabilities: ClassVar[bool] = False
    has_setting: ClassVar[bool] = False
    """Whether its name may end in a number, which `__init__` then gets."""
    has_split: ClassVar[bool] = False
    most_buckets: ClassVar[int] = 200
    largest_value: ClassVar[float] = np.inf
    """Where an unbounded loss is clipped."""
    positive: int | None = None
    """The position of the class that it treats as positive, if it has one."""
    is_total: bool = False
    """Whether it grows with the number of test rows, as a total profit does."""
    pools: bool = False
    """Whether it is biased on few rows, and keeps its meaning on the predictions of several models together."""

    def __init__(self, task: Task) -> None:
        self.task = task

    @classmethod
    def twins(cls) -> list[Any]:
        """scikit-learn's scorer objects for the same loss."""
        return [get_scorer(name) for name in cls.scorers]

    def as_asked_by(self, twin: Any) -> "Loss":
        """This loss, in so far as it can differ, as that scorer would compute it."""
        return self

    @property
    def name(self) -> str:
        return self.scale.name

    @property
    def compares_fits(self) -> bool:
        """Whether it says how far two fits are apart."""
        return self.has_split

    @abstractmethod
    def score(
        self, y: Array, predictions: Array, shares: Floats, buckets: Buckets | None = None
    ) -> tuple[Floats, Floats | None]:
        """Each model's risk on rows whose weights `shares` sum to 1, and each bucket's influence on that risk."""

    def score_segments(self, y: Array, predictions: Array, cells: Cells) -> tuple[Floats, Floats]:
        """As `score` on each segment's rows: (segments, models), and (segments, buckets, models)."""
        risk, influence = np.zeros((cells.shape[0], len(predictions))), np.zeros((*cells.shape, len(predictions)))
        for segment in np.unique(cells.segments[cells.shares > 0]):
            rows = np.flatnonzero(cells.segments == segment)
            buckets = Buckets(cells.buckets[rows], cells.shape[1])
            risk[segment], found = self.score(y[rows], predictions[:, rows], cells.shares[rows], buckets)
            influence[segment] = 0 if found is None else found.T
        return risk, influence

    def score_prefixes(self, y: Array, predictions: Array, weights: Floats | None, sizes: Ints) -> Floats:
        """The risk of model i on the first `sizes[i]` rows."""
        risks = np.full(len(sizes), np.nan)
        for i, size in enumerate(sizes):
            mass = np.ones(size) if weights is None else weights[:size]
            if mass.any():
                risks[i] = self.risk(y[:size], predictions[i, :size], mass / mass.sum())
        return risks

    def baseline(self, y: Array, weights: Floats | None) -> float | None:
        """The risk of the best constant on these encoded targets, if any constant has one."""
        values, which = np.unique(y, return_inverse=True) if self.by_row else (y, np.arange(len(y)))
        mass = np.bincount(which, weights)
        risk = self.constant_risk(values, mass / mass.sum())
        return risk if np.isfinite(risk) else None

    def constant_risk(self, values: Array, shares: Floats) -> float:
        """For a loss by row the values are distinct and sorted. One that knows its best constant need not search."""
        if self.task.classifier and self.task.classes is not None:
            frequencies = np.bincount(values, shares, len(self.task.classes))
            sure = self.task.sure_of(np.argsort(-frequencies)[:_CONSTANTS], self.output)
            constants = [*sure] if self.output == "prediction" else [frequencies, *sure]
        else:
            levels = np.linspace(0, 1, _CONSTANTS)
            constants = [
                values @ shares,
                *np.unique(np.quantile(values, levels, weights=shares, method="inverted_cdf")),
            ]
        return float(
            np.fmin.reduce([self.risk(values, np.array([each]).repeat(len(values), 0), shares) for each in constants])
        )

    def risk(self, y: Array, predictions: Array, shares: Floats) -> float:
        """That of one model."""
        with np.errstate(all="ignore"):
            return float(self.score(y, predictions[None], shares)[0][0])

    def typical_risk(self, y: Array, shares: Floats) -> float | None:
        """The size of a risk on these encoded targets: that of the best constant, or of 0 if they are all alike."""
        varies = self.task.classifier or np.ptp(y)
        risk = self.baseline(y, shares) if varies else self.risk(y, (y == 0).astype(float), shares)
        return abs(risk) if risk is not None and np.isfinite(risk) else None

    def findings(self) -> Iterator[Finding]:
        """What was assumed for this loss."""
        return iter(())

    def between(self, first: Array, second: Array) -> Array:
        """The loss between two models' outputs, row by row. Only a loss that compares fits has it."""
        raise NotImplementedError

    def between_labels(self, first: Array, second: Array) -> Array:
        """The loss of a model that is sure of one label where the other is true."""
        return (first != second) * self.scale.ceiling if self.on_labels else self.between(first, second)

    def disagreement(self, first: Array, second: Array, shares: Floats) -> Floats:
        """The mean of `between` over the rows, for each pair of models."""
        return np.concatenate([self.between(first[part], second[part]) @ shares for part in tiles(first)])


class RowLoss(Loss):
    """A loss that is a mean over rows."""

    by_row = True

    @abstractmethod
    def per_row(self, y: Array, predictions: Array) -> Array: ...

    def between(self, first: Array, second: Array) -> Array:
        return self.per_row(first, second)

    def score(
        self, y: Array, predictions: Array, shares: Floats, buckets: Buckets | None = None
    ) -> tuple[Floats, Floats | None]:
        if buckets is None:
            return np.concatenate(
                [self.per_row(y, predictions[models]) @ shares for models in tiles(predictions)]
            ), None
        risk = (losses := self.per_row(y, predictions)) @ shares
        return risk, buckets.total((losses - risk[:, None]) * shares)

    def score_segments(self, y: Array, predictions: Array, cells: Cells) -> tuple[Floats, Floats]:
        sums = np.dstack([cells.total(self.per_row(y, predictions[models])) for models in tiles(predictions)])
        risk = np.ones(cells.shape[1]) @ sums
        sums -= cells.bucket_shares[..., None] * risk[:, None]
        return risk, sums

    def score_prefixes(self, y: Array, predictions: Array, weights: Floats | None, sizes: Ints) -> Floats:
        sums = np.empty(len(sizes))
        for models in tiles(predictions):
            width = sizes[models][-1]
            losses = self.per_row(y[:width], predictions[models, :width])
            sums[models] = _prefix_sums(losses if weights is None else losses * weights[:width], sizes[models])
        return sums / (sizes if weights is None else np.cumsum(weights[: sizes[-1]])[sizes - 1])


def tiles(predictions: Array) -> list[slice]:
    """Runs of models whose losses stay in the cache."""
    step = max(_TILE // max(predictions[0].size, 1), 1)
    return [slice(start, start + step) for start in range(0, len(predictions), step)]


def _prefix_sums(values: Array, sizes: Ints) -> Floats:
    """The sum of the first `sizes[i]` entries of row i, without building a mask."""
    starts = np.arange(len(sizes)) * values.shape[1]
    edges = np.column_stack([starts, starts + sizes]).ravel()
    inside = edges[:-1] if edges[-1] == values.size else edges
    return np.add.reduceat(values.ravel(), inside, dtype=float)[::2]
