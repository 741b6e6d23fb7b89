"""What the imputer, the scaler and the model's own centring make of the design at each size."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.paths.linear.design import DesignMatrix
from samplewise.paths.steps import inverse_deviations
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
    """The imputer's and scaler's statistics, which ignore weights, and the model's weighted means."""

    def __init__(self, design: DesignMatrix) -> None:
        self._design = design
        self._sums = RunningSums(partial(_with_squares, design), design.width + design.count)
        self._weighted_sums = RunningSums(design.train, design.width, design.weights)

    def at(self, sizes: Ints) -> PrefixView:
        design, preparation = self._design, self._design.recipe.preparation
        flags = slice(design.features.stop, design.inputs)
        sums, squares = np.hsplit(self._sums.at(sizes)[:, 0], [design.width])
        observed = np.repeat(sums[:, :1], design.count, axis=1)
        observed[:, design.gapped] -= sums[:, flags]
        mean = sums[:, design.features] / np.maximum(observed, 1)
        fill = mean[:, design.gapped]
        gain: Array = (
            inverse_deviations(sizes, mean, squares, observed, design.origin) if preparation.scale else observed > 0
        )
        centre, target_centre = mean * preparation.centre, np.zeros((len(sizes), design.targets))
        if design.recipe.intercept:
            weighted = sums if design.weights is None else self._weighted_sums.at(sizes)[:, 0]
            weighted = weighted / weighted[:, :1]
            centre, target_centre = weighted[:, design.features], weighted[:, design.inputs :]
            centre[:, design.gapped] += weighted[:, flags] * fill
        usable = (observed.min(axis=1) > 0) | preparation.keep_empty
        return PrefixView(design, fill[:, None], centre[:, None], gain[:, None], target_centre[:, None], usable)


def _with_squares(design: DesignMatrix, part: slice) -> Floats:
    rows = design.train(part)
    return np.hstack([rows, rows[:, design.features] ** 2])
