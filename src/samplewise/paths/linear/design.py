"""One fixed table from which every prefix's imputed, scaled and centred features follow by a linear map."""

from dataclasses import dataclass

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.rows import Rows
from samplewise.paths.base import Job
from samplewise.paths.inputs import read_pieces, require_ordinary, width_of
from samplewise.paths.linear.recipe import EPSILON, Recipe
from samplewise.paths.sums import RunningSums


class Design:
    """The columns are: 1, the features with 0 for a gap, a flag for each feature that has gaps, the targets.

    Where a shift does not matter, values are measured from the first row that counts. That keeps sums from
    cancelling, and makes a constant column exactly zero. `test` has no target columns.
    """

    def __init__(self, recipe: Recipe, job: Job) -> None:
        self.recipe, self.count = recipe, width_of(job)
        self.weights = None if job.train.weights is None else job.train.weights[: job.largest]
        self.roots = np.ones(job.largest) if self.weights is None else np.sqrt(self.weights)
        self.first_counted = int(np.argmax(self.roots > 0)) if self.roots.any() else job.largest
        self.origin, self.gapped = self._survey(job)
        self.features = slice(1, 1 + self.count)
        self.inputs = 1 + self.count + len(self.gapped)

        y = job.train.y[: job.largest]
        self.targets = 1 if job.classes is None or len(job.classes) == 2 else len(job.classes)
        self.test = self._table(job.test, len(job.test), self.inputs)
        self.train = self._table(job.train, job.largest, self.inputs + self.targets)
        targets = self.train[:, self.inputs :]
        if job.classes is None:
            require_ordinary(y)
            targets[:, 0] = y
        else:
            targets[:] = 2 * (y[:, None] == np.arange(len(job.classes))[-self.targets :]) - 1
        self.target_origin = targets[self.first_counted % job.largest] * recipe.intercept
        targets -= self.target_origin

    def weighted(self, part: slice) -> Floats:
        return self.train[part] if self.weights is None else self.train[part] * self.roots[part, None]

    def _survey(self, job: Job) -> tuple[Floats, Ints]:
        """Each feature's first value, and the features with gaps."""
        origin, gapped = np.full(self.count, np.nan), np.zeros(self.count, dtype=bool)
        impute = self.recipe.preparation.impute
        if impute:
            for rows, stop in ((job.train, job.largest), (job.test, len(job.test))):
                for _, values in read_pieces(rows, stop, gaps=True):
                    gapped |= np.isnan(values).any(axis=0)
        if self.recipe.is_shift_invariant:
            counted = job.train.select(np.flatnonzero(self.roots)[: None if gapped.any() else 1])
            for _, values in read_pieces(counted, len(counted), gaps=impute):
                first = values[np.isnan(values).argmin(axis=0), np.arange(self.count)]
                origin = np.where(np.isnan(origin), first, origin)
        return np.nan_to_num(origin), np.flatnonzero(gapped)

    def _table(self, rows: Rows, stop: int, width: int) -> Floats:
        table = np.empty((stop, width))
        for part, values in read_pieces(rows, stop, gaps=len(self.gapped) > 0):
            values = values - self.origin
            if len(self.gapped):
                gaps = np.isnan(values)
                table[part, self.features.stop : self.inputs] = gaps[:, self.gapped]
                values[gaps] = 0
            table[part, 0] = 1
            table[part, self.features] = values
        return table


@dataclass(frozen=True, eq=False)
class View:
    """How one prefix sees the design: feature = (value + flag·fill − centre)·gain."""

    design: Design
    fill: Floats
    centre: Floats
    gain: Floats
    target_centre: Floats

    def features(self, rows: Floats) -> Floats:
        design = self.design
        features = rows[:, design.features] - rows[:, :1] * self.centre
        if len(self.fill):
            features[:, design.gapped] += rows[:, design.features.stop : design.inputs] * self.fill
        features *= self.gain
        return features

    def targets(self, rows: Floats) -> Floats:
        return rows[:, self.design.inputs :] - rows[:, :1] * self.target_centre

    def coefficients(self, slopes: Floats) -> Floats:
        """(features, targets) slopes as (targets, inputs) coefficients on the design's own columns."""
        slopes = slopes.T * self.gain
        intercept = self.target_centre - slopes @ self.centre
        return np.concatenate([intercept[:, None], slopes, slopes[:, self.design.gapped] * self.fill], axis=1)


class Views:
    """The imputer's and scaler's statistics, which ignore weights, and the model's weighted means."""

    def __init__(self, design: Design) -> None:
        self._design = design
        width = design.train.shape[1]
        self._sums = RunningSums(design.train.__getitem__, width)
        self._weighted_sums = RunningSums(design.train.__getitem__, width, design.weights)
        self._squares = RunningSums(lambda part: design.train[part, design.features] ** 2, design.count)

    def at(self, sizes: Ints) -> list[View | None]:
        """None where the imputer would drop a column, which it warns of."""
        design, preparation = self._design, self._design.recipe.preparation
        flags = slice(design.features.stop, design.inputs)
        sums = self._sums.at(sizes)[:, 0]
        observed = np.repeat(sums[:, :1], design.count, axis=1)
        observed[:, design.gapped] -= sums[:, flags]
        mean = sums[:, design.features] / np.maximum(observed, 1)
        fill = mean[:, design.gapped]
        gain = (self._gain(sizes, mean, observed) if preparation.scale else 1.0) * (observed > 0)
        centre, target_centre = mean * preparation.centre, np.zeros((len(sizes), design.targets))
        if design.recipe.intercept:
            weighted = sums if design.weights is None else self._weighted_sums.at(sizes)[:, 0]
            weighted = weighted / weighted[:, :1]
            centre, target_centre = weighted[:, design.features], weighted[:, design.inputs :]
            centre[:, design.gapped] += weighted[:, flags] * fill
        usable = observed.all(axis=1) | preparation.keep_empty
        return [
            View(design, fill[i], centre[i], gain[i], target_centre[i]) if usable[i] else None
            for i in range(len(sizes))
        ]

    def _gain(self, sizes: Ints, mean: Floats, observed: Floats) -> Array:
        """One over the standard deviation, and 0 for a column that the scaler takes for constant."""
        squares, rows = self._squares.at(sizes)[:, 0], sizes[:, None]
        variance = (squares - observed * mean**2) / rows
        rounding = 4 * EPSILON * squares / rows + (rows * EPSILON * (mean + self._design.origin)) ** 2
        return np.where(variance > rounding, 1 / np.sqrt(variance), 0.0)
