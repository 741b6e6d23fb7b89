"""The rows as a model sees them at each size, behind the imputer and scaler fitted to that prefix."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import hstack, issparse

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.learners.sparse import filled_means, shifted
from samplewise.paths.base import Job
from samplewise.paths.inputs import read, read_sparse
from samplewise.paths.steps import RunningColumns, densifies, unwrap


@dataclass(frozen=True, eq=False)
class Scaling:
    """One prefix's feature = (value − centre)·gain, with `mean` in the gaps.

    Attributes:
        varying: The columns that are not constant in the prefix.
        complete: False if the imputer would drop a column, which it warns of.
    """

    mean: Floats
    centre: Floats
    gain: Floats
    varying: Array
    complete: bool


class PreparedRows:
    """Holds one copy of the rows. Sparse rows stay sparse unless the estimator makes them dense.

    Args:
        shift: Whether the model is blind to a shift of the columns, so that sparse rows may be partly centred.
    """

    def __init__(self, estimator: Any, job: Job, *, shift: bool) -> None:
        self._preparation = unwrap(estimator)[0]
        self.sparse = issparse(job.train.X) and not densifies(estimator)
        reader = partial(read_sparse if self.sparse else read, gaps=self._preparation.impute)
        train, test = reader(job.train, job.largest), reader(job.test, len(job.test))
        if self.sparse and shift:
            centre = filled_means(train)
            train, test = shifted(train, centre), shifted(test, centre)
        self.train, self.test = _Gapped(train), _Gapped(test)
        self.width = self.train.values.shape[1]
        self._origin = np.zeros(self.width) if self.sparse else self.train.first_values()
        weights = job.train.weights if self._preparation.centre or self._preparation.scale else None
        self._columns = RunningColumns(self._powers, np.arange(self.width), weights, self._origin)

    def scalings(self, sizes: Ints) -> Iterator[Scaling]:
        """Sizes must not fall from call to call."""
        preparation = self._preparation
        observed, fill, _, average, gain = self._columns.at(sizes)
        varying, mean = gain > 0, (fill + self._origin) * (observed > 0)
        gain = np.where(varying & preparation.scale, gain, 1.0)
        centre = (average + self._origin) * (observed > 0) * (preparation.centre and not self.sparse)
        complete = (observed.min(axis=1) > 0) | preparation.keep_empty
        return map(Scaling, mean, centre, gain, varying, complete)

    def dense_features(self, size: int, scaling: Scaling) -> Iterator[Floats]:
        """The test rows, and then the training rows."""
        for rows, stop in ((self.test, len(self.test.values)), (self.train, size)):
            yield (rows.filled(scaling.mean, stop) - scaling.centre) * scaling.gain

    def _powers(self, part: slice) -> Any:
        rows = self.train.filled(self._origin, part.stop, part.start)
        if self.sparse:
            return hstack([rows, rows * rows, self.train.gaps[part]], format="csr")
        rows = rows - self._origin
        return np.hstack([rows, rows * rows, self.train.gaps[part]])


class _Gapped:
    """Rows whose gaps are filled in place."""

    def __init__(self, values: Any) -> None:
        self.values = values
        if issparse(values):
            values.sum_duplicates()  # or a later operation would move the cells
            self._cells, self.gaps = values.data, values.astype(bool)
            self.gaps.data = np.isnan(values.data)
            self._places = np.flatnonzero(self.gaps.data)
            self._rows = np.searchsorted(values.indptr, self._places, side="right") - 1
            self._columns = values.indices[self._places]
        else:
            self._cells, self.gaps = values.reshape(-1), np.isnan(values)
            self._places = np.flatnonzero(self.gaps)
            self._rows, self._columns = np.divmod(self._places, values.shape[1])

    def first_values(self) -> Floats:
        """Sums measured from these do not cancel, and are exactly zero in a constant column."""
        return np.nan_to_num(self.values[self.gaps.argmin(axis=0), np.arange(self.values.shape[1])])

    def filled(self, fill: Floats, stop: int, start: int = 0) -> Any:
        if len(self._places):
            inside = slice(*self._rows.searchsorted([start, stop]))
            self._cells[self._places[inside]] = fill[self._columns[inside]]
        return self.values[start:stop]
