"""One fixed table from which every prefix's imputed, scaled and centred features follow by a linear map."""

from collections.abc import Callable

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.rows import Rows
from samplewise.paths.base import Job
from samplewise.paths.inputs import WORKSPACE, first_counted, read_pieces, require_ordinary, width_of
from samplewise.paths.linear.recipe import Recipe

LARGEST_KEPT = 3 * WORKSPACE


class DesignMatrix:
    """The columns are: 1, the features with 0 for a gap, a flag for each feature that has gaps, the targets.

    Where a shift does not matter, values are measured from the first row that counts. That keeps sums from
    cancelling, and makes a constant column exactly zero. A large table is never copied: its rows are read
    again when they are needed.
    """

    def __init__(self, recipe: Recipe, job: Job) -> None:
        self.recipe, self.count, self._job = recipe, width_of(job), job
        self.weights = None if job.train.weights is None else job.train.weights[: job.largest]
        self.first_counted = first_counted(job)
        self.origin, self.gapped = self._survey(job)
        self.features = slice(1, 1 + self.count)
        self.inputs = 1 + self.count + len(self.gapped)
        self.targets = 1 if job.classes is None or len(job.classes) == 2 else len(job.classes)
        self.width = self.inputs + self.targets
        require_ordinary(job.train.y.astype(float, copy=False))
        self.target_origin = self._targets(job.train.y[[self.first_counted % job.largest]])[0] * recipe.intercept
        self.train = self._reader(job.train, job.largest)
        self.test = self._reader(job.test, len(job.test))
        self.tested = len(job.test)

    def weighted(self, part: slice) -> Floats:
        rows = self.train(part)
        return rows if self.weights is None else rows * np.sqrt(self.weights[part, None])

    def _survey(self, job: Job) -> tuple[Floats, Ints]:
        """Each feature's first value, and the features with gaps."""
        origin, gapped = np.full(self.count, np.nan), np.zeros(self.count, dtype=bool)
        impute = self.recipe.preparation.impute
        if impute:
            for rows, stop in ((job.train, job.largest), (job.test, len(job.test))):
                for _, values in read_pieces(rows, stop, gaps=True):
                    gapped |= np.isnan(values).any(axis=0)
        if self.recipe.is_shift_invariant:
            counted = job.train if self.weights is None else job.train.select(np.flatnonzero(self.weights))
            for _, values in read_pieces(counted, min(len(counted), job.largest if impute else 1), gaps=impute):
                first = values[np.isnan(values).argmin(axis=0), np.arange(self.count)]
                origin = np.where(np.isnan(origin), first, origin)
                if not np.isnan(origin).any():
                    break
        return np.nan_to_num(origin), np.flatnonzero(gapped)

    def _reader(self, rows: Rows, stop: int) -> Callable[[slice], Floats]:
        # Every block reads all the test rows, so they are kept unless they are many beside the training rows.
        if stop * self.width <= LARGEST_KEPT or stop <= self._job.largest // 2:
            return self._table(rows.select(slice(stop))).__getitem__
        return lambda part: self._table(rows.select(part))

    def _table(self, rows: Rows) -> Floats:
        table = np.empty((len(rows), self.width))
        for part, values in read_pieces(rows, len(rows), gaps=len(self.gapped) > 0):
            features = np.subtract(values, self.origin, out=table[part, self.features])
            if len(self.gapped):
                gaps = np.isnan(values)
                table[part, self.features.stop : self.inputs] = gaps[:, self.gapped]
                features[gaps] = 0
        table[:, 0] = 1
        table[:, self.inputs :] = self._targets(rows.y) - self.target_origin
        return table

    def _targets(self, y: Array) -> Floats:
        """For a classifier, +1 for the row's class and −1 for the others."""
        classes = self._job.classes
        return y[:, None] if classes is None else 2.0 * (y[:, None] == np.arange(len(classes))[-self.targets :]) - 1
