"""Rolling origins: one test block per repeat, and training sets that grow back from its start."""

from dataclasses import replace

import numpy as np
import pandas as pd

from samplewise.core.arrays import Ints
from samplewise.core.losses import Loss
from samplewise.core.rows import Rows
from samplewise.sources.base import Draw, Request
from samplewise.sources.nesting import encoded, nest


def first_tested(time: Ints, test_rows: int) -> int:
    """The moment from which on there are about so many rows."""
    rows_from = np.bincount(time)[::-1].cumsum()[::-1]
    return 1 + int(np.argmin(np.abs(rows_from[1:] - test_rows)))


class RollingOrigins:
    """Blocks begin where the time changes, so that no moment is on both sides of a split."""

    units = None

    def __init__(self, rows: Rows, own_test: Rows | None, test_rows: int, groups: Ints | None, time: Ints) -> None:
        self.rows, self.own_test, self.groups, self.time = rows, own_test, groups, time
        if own_test is not None:
            self.pool, self.moments = len(rows), len(own_test)
            return
        if not time.any():
            raise ValueError("time has one value for all rows, so no row precedes another.")
        self.first_tested = first_tested(time, test_rows)
        self.moments = int(time.max()) + 1 - self.first_tested
        self.pool = len(self._before(self.first_tested, time >= self.first_tested))
        if self.pool < 2:
            raise ValueError(
                f"Too few rows: only {self.pool} precede the test period"
                + (" without sharing a group with it. Use time or groups alone." if groups is not None else ".")
            )

    def draw(self, request: Request, number: int) -> Draw:
        block = np.array_split(np.arange(self.moments), request.repeats)[number]
        if self.own_test is not None:
            test, earlier = self.own_test.select(block), np.arange(len(self.rows))
        else:
            tested = np.isin(self.time, self.first_tested + block)
            test = self.rows.select(np.flatnonzero(tested))
            earlier = self._before(self.first_tested + int(block[0]), tested)
        earlier = request.generator(number, 0).permutation(earlier)  # rows of one moment come in random order
        latest_first = earlier[np.argsort(-self.time[earlier], kind="stable")]
        training = nest(encoded(self.rows.select(latest_first), request.task), request)
        time = self.time[np.searchsorted(self.rows.index, training.rows.index)]
        if training.time is not None:
            time = time * len(earlier) + training.time
        return Draw((replace(training, time=time),), encoded(test, request.task))

    def naive_risk(self, loss: Loss, series: Ints) -> float | None:
        """Of the last earlier target of each test row's series. So sure a guess has no fair score under log loss."""
        if self.own_test is not None or not (loss.output == "prediction" or loss.scale.bounded):
            return None
        y = loss.task.encode(self.rows.y)
        latest = pd.Series(y).groupby([series, self.time]).last().groupby(level=0).shift()
        last = latest.reindex(pd.MultiIndex.from_arrays([series, self.time])).to_numpy(float)
        scored = np.isfinite(last) & (self.time >= self.first_tested)
        mass, guess = (np.ones(len(y)) if self.rows.weights is None else self.rows.weights)[scored], last[scored]
        guess = loss.task.sure_of(guess.astype(int), loss.output) if loss.task.classifier else guess
        risk = loss.risk(y[scored], guess, mass / mass.sum()) if mass.any() else np.nan
        return risk if np.isfinite(risk) else None

    def _before(self, moment: int, tested: np.ndarray) -> Ints:
        allowed = self.time < moment
        if self.groups is not None:
            allowed &= ~np.isin(self.groups, self.groups[tested])
        return np.flatnonzero(allowed)
