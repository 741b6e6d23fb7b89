"""Fits the model to the table's rows in one mix of segments after another, always on the same draws."""

import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from samplewise.core.arrays import Floats
from samplewise.core.curve import Curve
from samplewise.core.sizes import halvings
from samplewise.insight.forecast.history import FEWEST_POINTS
from samplewise.measure.engine import Measurement
from samplewise.measure.options import Options
from samplewise.measure.prepare import prepare, replanned
from samplewise.measure.running.budget import Budget, OutOfBudget
from samplewise.measure.running.workers import count_workers
from samplewise.measure.threads import one_thread
from samplewise.questions.allocate.remixed import Remixed
from samplewise.sources.base import Source

_NEEDED_FITS = 6
"""Per repeat, in fits at the largest size: today's rows, the weights, and the plan's curve beside its control."""
_FEWEST_REPEATS = 4
"""Two pairs are the fewest that show a spread."""
_QUIET_SECONDS = 2  # a line for each quick trial would fill a log


class Untestable(Exception):
    """The table has too few rows of a mix to fit the model, or a trial too few to score every segment."""


class Trials:
    """Counts are one number of rows per measured segment. No trial fits more rows than `curve` did.

    Every trial must score the segments that are `needed`.
    """

    def __init__(
        self,
        estimator: Any,
        table: Source,
        curve: Curve,
        needed: Iterable[Any],
        loss: Any,
        options: Options,
        budget: Budget,
    ) -> None:
        assert table.segments and table.pool and curve.setup.repeats and curve.fit_time is not None
        self.size, self._budget = curve.last_size, budget
        self._in_pool = table.segments.counts * table.pool / table.segments.counts.sum()
        per_repeat = float(curve.fit_time[curve.sizes == self.size][0]) / count_workers(options.n_jobs)
        affordable = budget.seconds_left / (_NEEDED_FITS * per_repeat) if per_repeat else np.inf
        repeats = curve.setup.repeats
        if affordable < repeats:
            repeats = min(max(int(affordable) // 2 * 2, _FEWEST_REPEATS), repeats)
        self._seconds_per_size = per_repeat * repeats
        self._options = replace(options, repeats=repeats, random_state=curve.setup.seed, checkpoint=None, budget=None)
        with one_thread():
            self._run = prepare([estimator], table, [self.size], [loss], self._options)
        self._needed = set(needed)
        self._done: dict[tuple[Any, ...], Curve] = {}

    def reach(self, *plans: Floats) -> float:
        """The largest factor by which the table can supply the counts of every one of these plans."""
        held = self._in_pool > 0  # a label that is set aside may be among the test rows alone
        return min(min(self.size / each.sum(), float(np.min(self._in_pool[held] / each[held]))) for each in plans)

    def today(self, size: float | None = None) -> Curve:
        """In the table's own proportions."""
        return self._curve([round(size or self.size)])

    def mixed(self, counts: Floats) -> Curve:
        return self._curve([round(counts.sum())], mix=counts / counts.sum())

    def growing(self, counts: Floats) -> Curve:
        """Up to these counts, at enough sizes for a forecast."""
        return self._curve(sorted(halvings(1, round(counts.sum())))[-FEWEST_POINTS:], mix=counts / counts.sum())

    def weighted(self, weights: Floats) -> Curve:
        return self._curve([self.size], weights=weights)

    def _curve(self, sizes: list[int], mix: Floats | None = None, weights: Floats | None = None) -> Curve:
        key = (sizes[-1], *(None if each is None else tuple(each.round(9)) for each in (mix, weights)))
        if key in self._done and len(self._done[key].sizes) >= len(sizes):
            return self._done[key]
        if min(len(sizes), 2) * self._seconds_per_size > self._budget.seconds_left:  # halvings cost as much again
            raise OutOfBudget
        options, started = self._options, time.time()
        run = replace(self._run, source=Remixed(self._run.source, mix, weights))  # its rows are encoded
        shown = options.progress and self._seconds_per_size > _QUIET_SECONDS
        label = shown and f"Trying another mix of rows ({len(self._done) + 1})"
        try:
            with one_thread():
                run = replanned(run, np.maximum(sizes, 1), run.request.repeats, fast=options.fast)
            curve = Measurement(run, replace(options, progress=label), Budget()).take()[0][0]
        except ValueError as error:
            raise Untestable from error
        if curve.last_size < sizes[-1] or self._needed - curve.segments.keys():
            raise Untestable
        self._seconds_per_size = (time.time() - started) / len(sizes)
        self._done[key] = curve
        return curve
