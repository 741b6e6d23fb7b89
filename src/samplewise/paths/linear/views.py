"""What the imputer, the scaler and the model's own centring make of the design at each size."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.paths.linear.design import DesignMatrix
from samplewise.paths.steps import RunningColumns
from samplewise.paths.sums import RunningSums


@dataclass(frozen=True, eq=False)
class PrefixView:
    """How a prefix sees the design: feature = (value + flag·fill − centre)·gain.

    The arrays are (1, columns), after a leading axis if the view is of several prefixes at once.

    Attributes:
        usable: False where the imputer would drop a column, which it warns of.
    """

    design: DesignMatrix
    fill: Floats
    centre: Floats
    gain: Floats
    target_centre: Floats
    usable: Array

    def __getitem__(self, prefixes: int | slice) -> "PrefixView":
        parts = self.fill, self.centre, self.gain, self.target_centre, self.usable
        return PrefixView(self.design, *(part[prefixes] for part in parts))

    def features(self, rows: Floats) -> Floats:
        design = self.design
        features = rows[..., design.features] - rows[..., :1] * self.centre
        if len(design.gapped):
            features[..., design.gapped] += rows[..., design.features.stop : design.inputs] * self.fill
        features *= self.gain
        return features

    def targets(self, rows: Floats) -> Floats:
        return rows[..., self.design.inputs :] - rows[..., :1] * self.target_centre

    def coefficients(self, slopes: Array) -> Floats:
        """(features, targets) slopes as (targets, inputs) coefficients on the design's own columns."""
        slopes = slopes.mT * self.gain
        intercept = self.target_centre.mT - slopes @ self.centre.mT
        return np.concatenate([intercept, slopes, slopes[..., self.design.gapped] * self.fill], axis=-1)


class PrefixViews:
    """The imputer's and scaler's statistics, and the model's weighted means."""

    def __init__(self, design: DesignMatrix) -> None:
        self._design = design
        self._columns = RunningColumns(partial(_terms, design), design.gapped, design.weights, design.origin)
        self._targets = RunningSums(
            lambda part: design.train(part)[:, [0, *range(design.inputs, design.width)]],
            1 + design.targets,
            design.weights,
        )

    def at(self, sizes: Ints) -> PrefixView:
        design, recipe = self._design, self._design.recipe
        observed, fill, _, mean, scaled = self._columns.at(sizes)
        gain: Array = scaled if recipe.preparation.scale else observed > 0
        centre, target_centre = mean * recipe.is_shift_invariant, np.zeros((len(sizes), design.targets))
        if recipe.intercept:
            sums = self._targets.at(sizes)[:, 0]
            target_centre = sums[:, 1:] / sums[:, :1]
        usable = (observed.min(axis=1) > 0) | recipe.preparation.keep_empty
        return PrefixView(
            design, fill[:, None, design.gapped], centre[:, None], gain[:, None], target_centre[:, None], usable
        )


def _terms(design: DesignMatrix, part: slice) -> Floats:
    rows = design.train(part)
    values = rows[:, design.features]
    return np.hstack([values, values**2, rows[:, design.features.stop : design.inputs]])
