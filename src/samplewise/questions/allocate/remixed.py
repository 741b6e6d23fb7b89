"""A table's own draws with the segments in other proportions, by leaving rows out or by weighting them."""

from dataclasses import replace

import numpy as np

from samplewise.core.arrays import Floats
from samplewise.measure.plans import View
from samplewise.sources.base import Draw, Request, Source, Training


class Remixed(View):
    """Each training set has the segments in the shares `mix`, and rows count `weights` times, by their own label.

    The test rows are the table's, so any two of these are paired. A segment gives its rows in the order of the draw:
    group by group, or the newest first. Once it has run out, the others make up the size.
    """

    def __init__(self, table: Source, mix: Floats | None = None, weights: Floats | None = None) -> None:
        super().__init__(table)
        self.units, self.folds, self.most_repeats = table.units, table.folds, table.most_repeats
        self.segments, self._mix, self._weights = table.segments, mix, weights
        if weights is not None:
            self._facts = replace(self._facts, weights=True)

    def draw(self, request: Request, number: int) -> Draw:
        drawn = request if self._mix is None else replace(request, sizes=np.array([self.pool]))
        draw = self._source.draw(drawn, number)
        return replace(draw, trainings=tuple(self._weighted(self._mixed(each, request)) for each in draw.trainings))

    def _mixed(self, training: Training, request: Request) -> Training:
        if self._mix is None or self.segments is None:
            return training
        codes = self.segments.codes[training.rows.index]
        counts = np.bincount(codes, minlength=len(self._mix))
        places = np.argsort(np.argsort(codes, kind="stable")) - (counts.cumsum() - counts)[codes]
        due = (places + 0.5) / self._mix[codes]
        if request.task.classifier:  # as on a curve, no class goes missing
            due[np.unique(training.rows.y, return_index=True)[1]] = 0
        order = np.argsort(due, kind="stable")[: request.sizes[-1]]
        time = None if training.time is None else training.time[order]
        return Training(training.rows.select(order), np.minimum(request.sizes, len(order)), time=time)

    def _weighted(self, training: Training) -> Training:
        if self._weights is None or self.segments is None:
            return training
        rows = training.rows
        before = np.ones(len(rows)) if rows.weights is None else rows.weights
        after = before * self._weights[self.segments.original_codes[rows.index]]
        # The total stays, or a penalty would weigh differently.
        return replace(training, rows=replace(rows, weights=after * (before.sum() / after.sum() if after.any() else 1)))
